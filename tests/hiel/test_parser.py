from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiel import tree
from hiel.groups import Group
from hiel.parser import MAX_DEPTH, MAX_PROBLEMS, MAX_TEXT, HielError, parse_body, parse_groups
from hiel.printer import print_body, print_group
from hiel.tree import Clause, Rule
from ontology.document import literal
from tests.hiel import reference

HEAD = "($sub, kb:hasCEO, $obj) :- "
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def problems(text, ontology):
    with pytest.raises(HielError) as caught:
        parse_groups(text, ontology, "mine.hiel")
    return str(caught.value).splitlines()


@quick
@given(st.integers(0, 2**32).map(Random))
def test_a_printed_group_parses_back_to_itself(ontology, rng):
    rules = tuple(
        Rule("hasCEO", body, round(rng.uniform(-9, 9), rng.choice((0, 2, 5))), rng.choice(("", "a note", "two\nlines")))
        for body in (reference.random_body(rng) for _ in range(3))
        if body[0] != Clause(tree.ANYTHING)  # which says nothing, and may be left out
    )
    screen = rng.choice((None, -4.5))
    group = Group("hasCEO", rules, ("Company", "Institution"), (), -7.25, screen, 0.1, round(rng.random(), 3), 1.0)
    assert parse_groups(print_group(group), ontology) == [group]


@quick
@given(st.text(st.sampled_from('"\\#;“”’$%|) aÉİß\n') | st.characters(), min_size=1).filter(str.split))
def test_any_word_stays_one_literal(ontology, word):
    body = (Clause(tree.test(literal(" ".join(word.split())))),)
    assert parse_body(print_body(body), ontology) == body


def test_every_concept_of_the_ontology_can_be_written(ontology):
    names = sorted(ontology.concepts())
    for start in range(0, len(names), 2_000):
        body = (Clause(tree.either(*(tree.test("kb:" + name) for name in names[start : start + 2_000]))),)
        assert parse_body(print_body(body), ontology) == body


@quick
@given(
    st.lists(st.sampled_from([HEAD, '"a"', "$sub", "$obj", ":=", "{2}", "GROUP", "PATH", "AND", *':()[]|&!*;"#\n1=_']))
)
def test_any_text_is_parsed_or_refused_with_a_place(ontology, parts):
    text, places = " ".join(parts), []
    try:
        parse_groups(text, ontology)
    except HielError as error:
        places = [problem.line for problem in error.problems]
    assert all(1 <= line <= text.count("\n") + 1 for line in places)


def test_the_pattern_of_the_papers_parses_as_it_stands(ontology):
    body = parse_body("$subject: NASDAQCompany (!Subsidiary) + $object: Product", ontology)
    assert print_body(body) == "$sub:=NASDAQCompany !Subsidiary+ $obj:=Product"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("!NN*", "(!NN)*"),
        ("NN & !VB NNP", "(NN & (!VB)) NNP"),
        ("NN VB | NNP JJ", "(NN VB) | (NNP JJ)"),
        ("NN VB+", "NN (VB+)"),
        ("$sub:=NNP & allCaps NN", "$sub:=(NNP & allCaps) NN"),
        ("$sub: kb:Company", "$subject:=Company"),
        ("$sub:Company", "$sub := Company"),
        ("NN? VB* JJ+ NNP{2}", "NN{0,1} VB{0,} JJ{ 1 , } NNP{2,2}"),
        ("%", "_*"),
        ('“Chief”  "’S"', '"chief" "\'s"'),
        ("PRP$ $obj", "(PRP$) $obj ; # the end"),
    ],
)
def test_two_spellings_give_one_tree(ontology, written, meant):
    assert parse_body(written, ontology) == parse_body(meant, ontology)


def test_the_head_names_the_arguments_and_a_declared_prefix_is_as_good_as_kb(ontology):
    mine = "PREFIX my: <https://example.org/kb#>\n($firm, my:hasCEO, $boss) :- $boss:=my:Person $firm:=Company ;"
    assert parse_groups(mine, ontology) == parse_groups(HEAD + "$obj:=Person $sub:=Company ;", ontology)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "$sub:=Compnay $obj ;", "1:34: unknown concept Compnay: did you mean Company?"),
        (HEAD + "$sub nnp $obj ;", "did you mean NNP?"),
        (HEAD + "$sub heads $obj ;", 'write a word as "heads"'),
        (HEAD + "$sub ex:Company $obj ;", "unknown prefix ex: declare it with PREFIX, or write kb:Company"),
        (HEAD + "PATH $sub <nsubject $obj ;", "unknown dependency nsubject: did you mean nsubj?"),
        (HEAD + "$sub 'of' $obj ;", "between two double quotes"),
        (HEAD + '$sub "of $obj ;', "between two double quotes"),
        (HEAD + '$sub "" $obj ;', "an empty literal"),
        (HEAD + "$sub , $obj ;", 'write it as a literal, ","'),
        (HEAD + "$sub _{,3} $obj ;", "a count reads"),
        (HEAD + "$sub _{3,1} $obj ;", "the smaller count comes first: {1,3}"),
        (HEAD + "$sub = Company $obj ;", "a label reads $name:=element"),
        (HEAD + "$sub (NN | VB $obj ;", 'expected ")"'),
        (HEAD + "$sub !(NN VB) $obj ;", "test one token"),
        (HEAD + "$sub NN* & VB $obj ;", "test one token"),
        (HEAD + "$sub ($obj NN)? ;", "a label goes on a first-level element"),
        (HEAD + "$sub $obj $sub ;", "a label is used twice"),
        (HEAD + "$sub $obj [$other:=NN] ;", "only the subject or the object can stand in [ ]"),
        (HEAD + "$sub PATH $obj ;", "it opens a clause"),
        (HEAD + "$sub:=Company ;", "$obj is not in the pattern"),
        (HEAD + "$sub $obj", 'expected ";"'),
        (HEAD + "$sub $obj\n" + HEAD + "$sub $obj ;", 'is the ";" missing'),
        ("+1 " + HEAD + "$subject NN ;", "$subject is not in the rule's head"),
        ("($a, kb:hasCEO, $a) :- $a ;", "different labels"),
        ("($a, kb:hasCeo, $b) :- $a $b ;", "unknown relation hasCeo: did you mean hasCEO?"),
        ("($a, kb:employs, $b) :- $a $b ;", "declare it: GROUP kb:employs subjects ="),
        ("GROUP kb:hasCEO accept = 90 ;", "between 0 and 1"),
        ("GROUP kb:hasCEO threshold = 1 ;", "a group sets"),
        ("GROUP kb:hasCEO subjects = Compny ;", "unknown class Compny: did you mean Company?"),
        ("GROUP kb:hasCEO ; GROUP kb:hasCEO ;", "a second GROUP"),
    ],
)
def test_a_mistake_is_told_with_its_likely_fix(ontology, text, message):
    assert message in "\n".join(problems(text, ontology))


def test_all_mistakes_are_told_at_once_each_at_its_line_and_column(ontology):
    lines = [
        '# a comment; with a " in it',
        HEAD + '$sub:=Compnay ";" $obj:=Persn ; ' + HEAD + "$sub ) $obj ;",
        HEAD,
        "    $sub 'of' $obj ;",
        HEAD + "$sub VREB $obj ;",
    ]
    wrong = ((2, "Compnay"), (2, "Persn"), (2, ") $obj"), (4, "'of"), (5, "VREB"))
    expected = [f"mine.hiel:{line}:{lines[line - 1].index(word) + 1}" for line, word in wrong]
    assert [problem.partition(": ")[0] for problem in problems("\n".join(lines), ontology)] == expected


def test_a_file_that_holds_something_else_gets_a_bounded_report(ontology):
    assert len(problems("x = 1;\n" * 1_000, ontology)) == MAX_PROBLEMS


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("(NN " * 3_000 + ")*" * 3_000, f"nested more than {MAX_DEPTH} deep"),
        ("!" * 3_000 + "NN", f"nested more than {MAX_DEPTH} deep"),
        ("((NN{100}){100}){100}", "use * or +"),
        ("NN{999999999}", "use * or +"),
        ("NN " * (MAX_TEXT // 3), "split it into several files"),
        ('\\"' * 200_000, "unexpected"),
    ],
    ids=["brackets", "negations", "nested counts", "one count", "length", "open quotes"],
)
def test_input_past_a_limit_is_refused(ontology, pattern, message):
    assert message in problems(f"{HEAD} $sub $obj {pattern} ;", ontology)[0]
