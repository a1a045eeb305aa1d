"""Each form of the language, on English text, through the extractor."""

import pytest

from hiel.groups import ASSERTED

CEO = "($sub, kb:hasCEO, $obj) :- "
PARTNER = "($sub, kb:hasPartner, $obj) :- "
PROFIT = "($sub, kb:hasProfit, $obj) :- "
NEWS = "Microsoft’s new Chief Executive, Dana Whitlock, has praised IBM and eBay for their $3.5 million gift."


@pytest.mark.parametrize(
    ("hit", "miss"),
    [
        ("$sub:=Company % $obj:=Person", "$sub:=Person % $obj"),
        ("$sub:=NASDAQCompany % $obj", "$sub:=NYSECompany % $obj"),
        ("$sub: kb:Organisation % $obj: kb:Name", "$sub: Institution % $obj"),
        ("$sub:=Microsoft % $obj % IBM", "$sub % $obj % Microsoft"),
        ('$sub _ _ hasCEO "," $obj', '$sub _ _ hasPresident "," $obj'),
        ('$sub % $obj % "their" CurrencyValue "gift"', '$sub % $obj % "their" _ _ "gift"'),
        ("$sub:=NNP POS JJ % $obj:=NNP _ VBZ VBN % PRP$ CD NN", "$sub POS VBN % $obj"),
        ("$sub:=PROPN PART ADJ % $obj PUNCT AUX VERB % CCONJ", "$sub % $obj PUNCT NOUN"),
        ("$sub:=upperInitial _ lowerCase % $obj % allCaps _ mixedCaps", "$sub:=allCaps % $obj"),
        ('$sub "\'S" "NEW" "chief" % $obj', '$sub "new" % $obj'),
        ('$sub % "chief executive," $obj:="dana whitlock"', '$sub % $obj:="Dana"'),
        ('$sub % $obj AND "Microsoft\'s" "new"', '$sub % $obj AND "IBM\'s"'),
        ('$sub % $obj _ ~"have" ~"praise"', '$sub % $obj _ "have"'),
        ('$sub _ ("old" | "new" "chief") % $obj', '$sub _ ("old" | "new" "boss") % $obj'),
        ("$sub _ lowerCase & !FunctionWord % $obj", "$sub _ lowerCase & FunctionWord % $obj"),
        ("$sub !Name+ $obj", "$sub !hasCEO+ $obj"),
        ('$sub "old"? _ "very"* _ upperInitial+ _ $obj', '$sub _ "very"+ % $obj'),
        ("$sub _{5} $obj", "$sub _{4} $obj"),
        ("$sub _{5,} $obj", "$sub _{6,} $obj"),
        ("$sub _{2,5} $obj", "$sub _{2,4} $obj"),
        ('$sub _ $age:="new" % $obj', '$sub $age:="new" % $obj'),
        ('START $sub % $obj % "." END', "$sub % $obj END"),
        ('$sub % $obj AND "gift"', '$sub % $obj UNLESS "gift"'),
        ("PATH $sub <poss hasCEO % $obj", "PATH $sub <nsubj % $obj"),
        ('$sub % $obj AND HEADS $obj % < ~"praise"', '$sub % $obj AND HEADS $obj % < "gift"'),
        ("$sub:=WITH(Possessive) % $obj", "$sub % $obj:=WITH(Possessive)"),
        ("$sub:=KNOWN & MAYBE(Company) % $obj:=ONCE", "$sub % $obj:=KNOWN"),
    ],
)
def test_a_form_matches_what_it_describes_and_nothing_else(pairs, hit, miss):
    assert pairs(f"{CEO}{hit} ;", NEWS) == [("Microsoft", "Dana Whitlock")]
    assert pairs(f"{CEO}{miss} ;", NEWS) == []


def test_a_rule_yields_every_pair_that_it_matches(pairs):
    found = pairs("($a, kb:bidsFor, $b) :- $a:=Company % $b:=Company ;", NEWS)
    assert sorted(found) == [("IBM", "eBay"), ("Microsoft", "IBM"), ("Microsoft", "eBay")]


def test_the_pattern_of_the_papers_finds_a_product(pairs):
    rule = "($subject, kb:hasProduct, $object) :- $subject: NASDAQCompany (!Subsidiary) + $object: Product ;"
    assert pairs(rule, "Apple has cut the price of the iPhone.") == [("Apple", "iPhone")]
    assert pairs(rule, "Apple said a subsidiary would repair the iPhone.") == []


def test_a_rule_reads_one_sentence_unless_it_asks_for_the_article(pairs):
    text = "Orlo Corp is based in Leeds. It makes pumps. Its boss is Dana Whitlock."
    assert pairs(f'{CEO}$sub % "boss" "is" $obj ;', text) == []
    assert pairs(f'{CEO}ARTICLE $sub % "boss" "is" $obj ;', text) == [("Orlo Corp", "Dana Whitlock")]
    assert pairs(f"{CEO}ARTICLE $obj % NNS % $sub ;", "Dana Whitlock spoke. She likes pumps. Orlo Corp hired her.") == [
        ("Orlo Corp", "Dana Whitlock")
    ]


def test_the_subject_can_be_the_company_being_discussed(pairs):
    text = "Orlo Corp beat Brantix Inc last year. The company made a profit of $4 million."
    rule = f'{PROFIT}$sub:=%s AND "profit" "of" $obj ;'
    assert pairs(rule % "TOPIC", text) == [("Orlo Corp", "$4 million")]
    assert pairs(rule % "LATEST", text) == [("Brantix Inc", "$4 million")]
    assert pairs(rule % "!EARLIER", text) == []


def test_an_argument_in_square_brackets_stands_for_each_name_of_its_list(pairs):
    text = "Orlo Corp works with Brantix Inc, Velmar Ltd and Quillon Plc on pumps."
    assert [name for _, name in pairs(f'{PARTNER}$sub "works with" $obj ;', text)] == ["Brantix Inc"]
    listed = pairs(f'{PARTNER}$sub "works with" [$obj] "on" ;', text)
    assert [name for _, name in listed] == ["Brantix Inc", "Velmar Ltd", "Quillon Plc"]


WEIGHTED = f"""
GROUP kb:hasCEO bias = -2 review = 0.2 likely = 0.5 accept = 0.9 ;
+1 {CEO}$sub % $obj ;
+2 {CEO}hasCEO ;
+3 {CEO}$sub hasCEO $obj ;
-9 {CEO}"former" ;
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dana Whitlock visited Orlo Corp.", []),
        ("Orlo Corp hired Dana Whitlock.", [(0.2689, False, False, 1)]),
        ("Orlo Corp hired Dana Whitlock as CEO.", [(0.7311, True, False, 2)]),
        ("Orlo Corp chief executive Dana Whitlock spoke.", [(0.982, True, True, 3)]),
        ("The former Orlo Corp chief executive Dana Whitlock spoke.", []),
    ],
)
def test_weights_add_up_to_a_confidence_and_a_negative_one_vetoes(extract, text, expected):
    assert [(f.confidence, f.likely, f.accepted, len(f.rules)) for f in extract(WEIGHTED, text)] == expected


def test_a_rule_without_a_weight_asserts_its_fact_whatever_the_weights_say(extract):
    rules = WEIGHTED.replace("bias = -2", "bias = -2 screen = 0") + f'{CEO}$sub "hired" $obj ;'
    (fact,) = extract(rules, "The former Orlo Corp hired Dana Whitlock.")
    assert (fact.confidence, fact.accepted, fact.rules[0]) == (ASSERTED, True, f'{CEO}$sub "hired" $obj ;')


def test_an_object_with_one_owner_goes_to_the_likeliest_subject_or_else_the_nearest(pairs):
    text = "Orlo Corp said that Brantix Inc had hired Dana Whitlock as CEO."
    assert pairs(WEIGHTED, text) == [("Brantix Inc", "Dana Whitlock")]
    assert pairs(f'{WEIGHTED} +0.1 {CEO}$sub "said" ;', text) == [("Orlo Corp", "Dana Whitlock")]


def test_a_symmetric_fact_is_given_once(pairs):
    assert len(pairs(f"{PARTNER}$sub AND $obj ;", "Orlo Corp works with Brantix Inc on pumps.")) == 1


def test_a_group_can_widen_the_classes_of_a_relation_or_declare_a_new_one(pairs):
    text = "Orlo Corp is based in Germany."
    pattern = '$sub "is based in" $obj ;'
    assert pairs(CEO + pattern, text) == []
    assert pairs(f"GROUP hasCEO objects = Person | Place ; {CEO}{pattern}", text) == [("Orlo Corp", "Germany")]
    declared = f"GROUP basedIn subjects = Company objects = Country ; ($sub, basedIn, $obj) :- {pattern}"
    assert pairs(declared, text) == [("Orlo Corp", "Germany")]


FAR = (
    "Orlo Corp hired Ravi Okafor. Orlo Corp grew. Brantix Inc fell. Velmar Ltd fell. Quorra Inc fell. "
    "Tessel Corp fell. Its boss is Dana Whitlock. Lumet Inc rose."
)


@pytest.mark.parametrize(
    "written",
    [
        f'{CEO}ARTICLE $sub "never" $obj ;',
        f'{CEO}ARTICLE $sub VERB "never" $obj ;',
        f'+1.00 {CEO}ARTICLE $sub "never" $obj ;',
        f'+0.00 {CEO}ARTICLE "grew" ;',
    ],
)
def test_an_article_rule_does_not_change_what_the_other_rules_find(extract, written):
    group = f"""GROUP kb:hasCEO bias = -3 screen = -2 ;
        +5.00 {CEO}"boss" "is" $obj ;  -9.00 {CEO}$sub:=EARLIER ;  +6.00 {CEO}PATH $sub <nsubj ~"hire" >dobj $obj ;
        +4.00 {CEO}$sub % $obj UNLESS "hired" ;"""
    text = FAR + " Lumet Inc praised Mira Solvay."
    alone = [(fact.subject, fact.object, fact.confidence) for fact in extract(group, text)]
    assert [object_.text for _, object_, _ in alone] == ["Mira Solvay"]
    assert [(fact.subject, fact.object, fact.confidence) for fact in extract(group + written, text)] == alone


def test_an_article_rule_reaches_distant_subjects_and_those_before_are_earlier(pairs):
    rule = f'{CEO}ARTICLE $sub:=("Brantix Inc" | "Lumet Inc") AND "boss" "is" $obj'
    assert pairs(f"{rule} AND $sub:=EARLIER ;", FAR) == [("Brantix Inc", "Dana Whitlock")]
    assert pairs(f"{rule} UNLESS $sub:=EARLIER ;", FAR) == [("Lumet Inc", "Dana Whitlock")]


def test_pairs_give_the_same_facts_however_few_are_held_at_once(extract, monkeypatch):
    rules = f'{CEO}ARTICLE $sub % "boss" "is" $obj ; {PARTNER}$sub:=TOPIC AND PATH ~"fall" >nsubj $obj ;'
    together = extract(rules, FAR)
    assert {fact.relation for fact in together} == {"hasCEO", "hasPartner"}
    monkeypatch.setattr("hiel.candidates.AT_ONCE", 1)
    assert extract(rules, FAR) == together
