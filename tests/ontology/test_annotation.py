from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology.annotate import Annotator
from ontology.model import load_ontology
from ontology.records import Source
from ontology.tokens import MAX_SENTENCE


@pytest.fixture(scope="module")
def annotate():
    annotator = Annotator(load_ontology())
    return lambda text, known=(): annotator.annotate(Source(text, known))


def mentions(document):
    return [argument.mention for sentence in document.sentences for argument in sentence.arguments]


def kinds(document):
    return {mention.text: mention.kind for mention in mentions(document)}


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        ("$1.2 billion", "1200000000", "USD"),
        ("£1.4bn", "1400000000", "GBP"),
        ("412 pence", "4.12", "GBP"),
        ("412p", "4.12", "GBP"),
        ("819-1/2 pence", "8.195", "GBP"),
        ("31.5 billion yen", "31500000000", "JPY"),
        ("10.5 million euros", "10500000", "EUR"),
        ("C$1,250,000", "1250000", "CAD"),
        ("45 cents", "0.45", "USD"),
    ],
)
def test_an_amount_is_one_token_with_a_value(annotate, text, value, currency):
    [mention] = mentions(annotate(f"It paid {text} for them."))
    assert (mention.text, mention.kind) == (text, "CurrencyValue")
    assert (mention.amount.value, mention.amount.currency) == (Decimal(value), currency)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Shares of Quorvex Mills Ltd fell.", {"Quorvex Mills Ltd": "Company"}),
        ("Its chief, Marta Olszewik, said so.", {"Marta Olszewik": "Person"}),
        ("Chief Executive Piet van der Hoorn said so.", {"Piet van der Hoorn": "Person"}),
        ("It owns Sam's Club outright.", {"Sam's Club": "Company"}),
        ("They flew the Boeing 737 home.", {"Boeing": "Company", "737": "Product"}),
        ("The Renault-Nissan alliance grew.", {"Renault": "Company", "Nissan": "Company"}),
        ("Sales at Toyota Canada Inc fell.", {"Toyota Canada Inc": "Company"}),
        ("LONDON (Reuters) - Tesco grew. (Reporting by Ann Lee)", {"Tesco": "Company"}),
        ("Pfizer Warns of Weaker Demand\n\nIt cut its outlook.", {"Pfizer": "Company"}),
    ],
)
def test_names_are_found_whole_and_typed(annotate, text, expected):
    assert kinds(annotate(text)) == expected


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Sales rose. CASH PILE Toyota may buy more.", ["Toyota"]),
        ("Sales rose. WHAT NEXT A Toyota spokesman declined.", ["Toyota"]),
        ("Sales rose.\nToyota Strategy\nIt plans more.", ["Toyota"]),
        ("UPDATE 2-Toyota raises its outlook", ["Toyota"]),
        ("Shares of Toyota and of Ford\nMotor Co rose.", ["Toyota", "Ford\nMotor Co"]),
        ("It sold non-Toyota parts in April-June.", ["Toyota"]),
        ("It quoted Toyota Finance Director Marta Olszewik.", ["Toyota", "Marta Olszewik"]),
        ("It quoted Attorney General Marta Olszewik.", ["Marta Olszewik"]),
        ("It met Quorvex & Co of Boston.", ["Quorvex & Co", "Boston"]),
        ("It will cut jobs elsewhereToyota will not.", ["Toyota"]),
        ("Prices fell. (Reporting By Marta Olszewik)", []),
    ],
)
def test_the_words_around_a_name_stay_out_of_it(annotate, text, names):
    assert [mention.text for mention in mentions(annotate(text)) if mention.kind != "Number"] == names


@pytest.mark.parametrize(
    ("text", "doubted"),
    [
        ("Analysts at Quorvex Mills said so.", []),
        ("Quorvex Buys Hamper Foods\n\nIt paid cash.", []),
        ("Toyota fell, according to Quorvex Toyota also cut jobs.", ["Quorvex Toyota"]),
        ("The Quorvex Housing index fell.", ["Quorvex Housing"]),
        ("It told the Tribunal that it would.", ["Tribunal"]),
        ("Toyota said that Toyata will grow.", ["Toyata"]),
        ("Toyota Market capitalization: large.", ["Toyota Market"]),
        ("The Quorvex Gazette said so. It told the Gazette that it would.", []),
    ],
)
def test_words_that_may_be_no_whole_name_are_doubtful(annotate, text, doubted):
    assert [mention.text for mention in mentions(annotate(text)) if mention.doubtful] == doubted


def test_a_group_is_not_the_company_whose_nickname_it_shares(annotate):
    group, company = mentions(annotate("Samsung Group controls Samsung Electronics Co."))
    assert (group.concept, company.concept is None) == (None, False)


@pytest.mark.parametrize(
    ("text", "concept", "kind"),
    [
        ("The bill passed the Senate.", "Senate", "Institution"),
        ("The bill passed Italy's Senate.", None, "Name"),
        ("Brazil grew. Brazil taxes. Brazil will ask Congress.", None, "Name"),
        ("They left the International Space Station (ISS). The ISS is old.", "InternationalSpaceStation", "Topic"),
        ("The S&P 500 fell. S&P cut it to junk, a blow from the S&P.", "SPGlobal", "Company"),
        ("They sold Google's Home.", "GoogleHome", "Product"),
        ("It bought Amherst Mills Express Inc (Amex). They left Amex.", None, "Company"),
        ("The S&P 500 rose. It was a good day for the S&P.", "SP500", "Topic"),
        ("The S&P 500 rose after a downgrade by S&P.", "SPGlobal", "Company"),
        ("They bought shares in BlackBerry.", "BlackBerry", "Company"),
        ("Research In Motion makes the BlackBerry.", None, "Product"),
        ("Alibaba grew, and they bought BABA.", "Alibaba", "Company"),
    ],
)
def test_the_article_decides_what_a_known_name_means(annotate, text, concept, kind):
    *_, last = mentions(annotate(text))
    assert (last.concept and last.concept.rpartition("#")[2], last.kind) == (concept, kind)


def test_a_quoted_title_is_one_name(annotate):
    assert list(kinds(annotate('It makes the game "Race for the Moon," a hit.'))) == ["Race for the Moon"]


def test_a_ticker_is_kept_with_its_name_and_is_no_token(annotate):
    document = annotate("Quorvex Inc (QVX.N) rose.")
    assert document.sentences[0].words == ["Quorvex Inc", "rose", "."]
    assert mentions(document)[0].ticker == "QVX.N"


def test_a_short_name_takes_the_type_and_full_name_of_its_first_mention(annotate):
    *_, surname, company = mentions(annotate("Quorvex Mills Inc hired Marta Olszewik. Olszewik will run Quorvex."))
    assert (surname.kind, surname.name) == ("Person", "Marta Olszewik")
    assert (company.kind, company.name) == ("Company", "Quorvex Mills Inc")


def test_a_publishers_tag_types_a_name(annotate):
    assert kinds(annotate("We met Blue Ridge there.", (("Blue Ridge", "Person"),))) == {"Blue Ridge": "Person"}


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Quorvex Inc. said Mr. Olszewik left the U.S. in May.", 1),
        ("It bought Quorvex Inc. The price was low.", 2),
        ("Sales fell.Profit rose.", 2),
        ("Sales fell at the\ncompany last year.", 1),
        ("Sales fall\n\nThey fell a lot.", 2),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(annotate, text, count):
    assert len(annotate(text).sentences) == count


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ("It faces Ford, Germany's BMW and carmaker Honda.", ["Ford", "BMW", "Honda"]),
        ("It sells iPhone handsets and iPad tablets.", ["iPhone", "iPad"]),
        ("Ford fell and Honda rose.", []),
        ("Ford, which fell, and rival Honda did.", []),
    ],
)
def test_a_list_may_describe_its_members(annotate, text, listed):
    [sentence] = annotate(text).sentences
    assert [word for word, token in zip(sentence.words, sentence.symbols, strict=True) if "LISTED" in token] == listed


def test_a_run_on_is_cut_into_sentences_of_bounded_length(annotate):
    lengths = [len(sentence.words) for sentence in annotate("word " * 1_000).sentences]
    assert (sum(lengths), max(lengths)) == (1_000, MAX_SENTENCE)


PIECES = ["Ford", "Inc", "Inc.", "Boeing 737", "Ann", "van", "of", "and", "&", "'s", "’", "“", '"', "”", ".", ",", "-"]
PIECES += ["(F.N)", "$5", "bn", "3", "\n", "\n\n", "\r\n", " ", " ", " ", "U.S.", "Will", "The", "É", "\u00a0", "٣"]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=40))
def test_any_text_gives_mentions_in_order_at_their_offsets(annotate, text):
    found = mentions(annotate(text))
    assert all(text[mention.start : mention.end] == mention.text for mention in found)
    assert all(one.end <= other.start for one, other in pairwise(found))
