import json

import pytest

from learners.corpus import Fact, Span, as_json, read_corpora
from learners.scoring import agrees
from ontology.errors import InputError

TEXT = "Orlo grew. Orlo’s chief, Ana Ruiz, spoke."
LINE = {"text": TEXT, "facts": [{"relation": "hasCEO", "subject": "Orlo", "object": {"text": "Ana Ruiz"}}]}
FACT = Fact("hasCEO", Span(11, 15), Span(25, 33))


@pytest.fixture
def read(tmp_path):
    def read(*lines, encoding="utf-8", newline="\n"):
        file = tmp_path / "labels.jsonl"
        text = newline.join(line if isinstance(line, str) else json.dumps(line, ensure_ascii=False) for line in lines)
        file.write_bytes(text.encode(encoding))
        return read_corpora([file], ["hasCEO"])

    return read


def test_a_span_given_by_its_text_is_taken_nearest_the_other(read):
    assert read(LINE)[0].facts == (FACT,)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(read, encoding):
    assert read(LINE, "", encoding=encoding, newline="\r\n") == read(LINE)


def test_a_relation_is_known_in_any_case(read):
    assert read(LINE | {"facts": [LINE["facts"][0] | {"relation": "HASCEO"}]})[0].facts == (FACT,)


def test_a_file_is_complete_for_its_relations_unless_a_line_says_otherwise(read):
    articles = read(LINE, {"text": "a", "facts": []}, {"text": "b", "facts": [], "complete": []})
    assert [article.complete for article in articles] == [{"hasCEO"}, {"hasCEO"}, set()]


def test_a_later_verdict_on_the_same_text_stands(read):
    [article] = read(LINE, {"text": TEXT, "rejected": LINE["facts"]})
    assert (article.facts, article.rejected) == ((), (FACT,))


def test_an_article_survives_being_written_out(read):
    assert read(as_json(read(LINE)[0])) == read(LINE)


def test_every_bad_line_is_reported_with_its_file_line_and_cause(read):
    wrong_place = {"relation": "hasCEO", "subject": {"start": 0, "end": 3, "text": "Orlo"}, "object": "Ana Ruiz"}
    with pytest.raises(InputError) as raised:
        read(LINE, "{", {"text": "a"}, LINE | {"text": "Orlo grew."}, LINE | {"facts": [wrong_place]})
    causes = ["2: not JSON", '3: "facts" is missing', "4: the object 'Ana Ruiz' is not in", "5: the subject is 'Orlo'"]
    for message, cause in zip(str(raised.value).splitlines(), causes, strict=True):
        assert f"labels.jsonl:{cause}" in message


def test_a_fact_agrees_through_another_mention_of_its_subject_but_not_in_reverse():
    assert agrees(TEXT, FACT, Fact("hasCEO", Span(0, 4), FACT.object), symmetric=False)
    reverse = Fact("hasCEO", FACT.object, FACT.subject)
    assert [agrees(TEXT, FACT, reverse, symmetric) for symmetric in (False, True)] == [False, True]


def test_a_file_in_a_code_page_is_refused_with_the_line(read):
    with pytest.raises(InputError, match=r"labels\.jsonl:2: not UTF-8"):
        read("", LINE, encoding="cp1252")
