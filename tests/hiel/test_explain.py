import pytest

from hiel.explain import MAX_TEXT, explain, render
from hiel.ruleset import SHIPPED_RULES, load_rules
from ontology.errors import InputError
from ontology.records import Source

CEO = "($sub, kb:hasCEO, $obj) :- "
TEXT = "Orlo Corp said its chief executive, Dana Whitlock, would stay."
GROUP = f"GROUP kb:hasCEO bias = -2 ; +1.5 {CEO}$sub % $obj ; +1 {CEO}hasCEO ; -3 {CEO}Former ;"


def only_pair(explanation):
    ((pair,),) = (group.pairs for group in explanation.groups)
    return pair


def test_a_pair_shows_the_rules_that_matched_their_sum_and_the_threshold(extractor_of):
    explanation = explain(extractor_of(GROUP), TEXT)
    pair = only_pair(explanation)
    assert (pair.score, pair.confidence, pair.outcome) == (0.5, 0.6225, "likely")
    assert [rule.weight for rule in pair.rules if not rule.miss] == [1.5, 1]
    assert "Orlo Corp → Dana Whitlock: likely, confidence 0.623 (at or above likely = 0.5" in render(explanation)
    assert "Former" not in render(explanation)
    assert "nothing matches Former" in render(explanation, misses=True)


@pytest.mark.parametrize(
    ("pattern", "kind", "message"),
    [
        (
            '$sub "said" "its" hasCEO $obj',
            "pattern",
            'after $sub "said" "its" hasCEO it needs $obj, and finds “executive ,”',
        ),
        ('$sub "\'s" % $obj', "pattern", 'after $sub it needs "\'s", and finds “said”'),
        ("$obj % $sub", "pattern", "it needs $sub, which stands earlier"),
        ('$sub % $obj % "." _', "pattern", "it needs _, and finds the end"),
        ("PATH $sub <dobj % $obj", "pattern", "after $sub it needs <dobj, and finds “<nsubj”"),
        ("$sub:=NYSECompany % $obj", "argument", "“Orlo Corp” does not match NYSECompany; it is Company,"),
        ('$sub % $obj UNLESS "would" _', "unless", 'UNLESS "would" _ held, up to “stay”'),
        ("$sub % $obj UNLESS $sub:=INCORPORATED", "unless", "UNLESS $sub:=INCORPORATED held"),
    ],
)
def test_a_miss_names_the_clause_how_far_it_got_and_what_stopped_it(extractor_of, pattern, kind, message):
    explanation = explain(extractor_of(GROUP), TEXT, rule=f"{CEO}{pattern} ;")
    (miss,) = (rule.miss for rule in only_pair(explanation).rules if rule.miss)
    assert miss.kind == kind
    assert message in miss.message
    assert miss.message in render(explanation)


def test_a_pattern_cannot_reach_a_subject_in_an_earlier_sentence(extractor_of):
    text = "Orlo Corp makes pumps. Its boss is Dana Whitlock."
    pair = only_pair(explain(extractor_of(""), text, rule=f"{CEO}$sub % $obj ;", at=text.index("boss")))
    assert (pair.earlier, pair.sentence, pair.rules[0].miss.kind) == (True, "Its boss is Dana Whitlock.", "apart")


def test_a_rule_of_the_set_is_not_counted_twice(extractor_of):
    assert only_pair(explain(extractor_of(GROUP), TEXT, rule=f"+1 {CEO}hasCEO ;")).score == 0.5


def test_without_a_pair_it_tells_the_missing_class_and_how_each_name_was_typed(extractor_of):
    text = render(explain(extractor_of(GROUP), "Orlo Corp moved to Germany."))
    assert "Germany (Place)" in text
    assert "hasCEO: no candidate pair: nothing was typed as Person, which the object must be" in text


def test_a_pair_can_be_dropped_by_the_screen(extractor_of, extract):
    rules = f"GROUP kb:hasCEO bias = -2 screen = -1 ; +5 {CEO}PATH $sub % $obj ;"
    assert only_pair(explain(extractor_of(rules), TEXT)).outcome == "screened"
    assert not extract(rules, TEXT)


def test_a_pair_can_lose_to_another_owner(extractor_of):
    (group,) = explain(extractor_of(GROUP), "Brantix Inc heard that " + TEXT).groups
    assert [(pair.subject.text, pair.outcome) for pair in group.pairs] == [
        ("Orlo Corp", "likely"),
        ("Brantix Inc", "lost"),
    ]
    assert group.pairs[1].reason == "Dana Whitlock can have one subject, and that is Orlo Corp"


def test_it_tells_exactly_what_the_shipped_rules_extract(ontology, extractor_of):
    extractor = extractor_of("")
    extractor.rules = load_rules(SHIPPED_RULES, ontology)
    text = (
        "Orlo Corp chief executive Dana Whitlock said it would buy rival Brantix Inc for $2 billion. "
        "The company posted a net profit of $40 million on revenue of $900 million. Its shares rose to $12.50."
    )
    told = {
        (group.relation, pair.subject.start, pair.object.start, pair.confidence, pair.outcome)
        for group in explain(extractor, text).groups
        for pair in group.pairs
        if pair.outcome in ("accepted", "likely", "review")
    }
    outcomes = ("review", "likely", "accepted")
    assert told
    assert told == {
        (fact.relation, fact.subject.start, fact.object.start, fact.confidence, outcomes[fact.likely + fact.accepted])
        for fact in extractor.read([Source(text)])[0].extractions
    }


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (TEXT, {"relation": "hasCeo"}, "choose from hasCEO"),
        (TEXT, {"rule": GROUP}, "give one rule"),
        (TEXT, {"rule": f"{CEO}$sub:=Compny $obj ;"}, "did you mean Company"),
        ("a" * (MAX_TEXT + 1), {}, "explain a part"),
        (f"{TEXT} " * 1_001, {}, "explain one sentence"),
    ],
    ids=["relation", "several rules", "concept", "length", "pairs"],
)
def test_a_bad_request_is_refused_with_the_fix(extractor_of, text, options, message):
    with pytest.raises(InputError, match=message):
        explain(extractor_of(GROUP), text, **options)
