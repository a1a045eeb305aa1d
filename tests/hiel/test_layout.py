"""The quick ways to lay out and parse give what the plain ways do."""

import spacy
from spacy.tokens import Doc

from hiel.extractor import pairs_of
from hiel.matcher import Table
from hiel.tree import OBJ, SUB
from hiel.views import sentence_view
from ontology import tagging
from ontology.annotate import Annotator
from ontology.language import DEFAULT_MODEL, locate_model
from ontology.records import Source

TEXTS = (
    "Orlo Corp, Brantix Inc and Velmar Ltd sued Quorra Inc. Tessel Corp will not help Orlo Corp.",
    "Apple's iPhone sold well. Microsoft rose. Buyers like the iPhone more than Apple's iPad. Google fell.",
)


def test_a_table_shows_each_pair_its_own_sentence_and_places(ontology):
    documents = [Annotator(ontology).annotate(Source(text)) for text in TEXTS]
    pairs = pairs_of(documents, ["Company"], ["Company", "Product"], whole=False)
    rows = Table(pairs, parsed=False).rows("SENTENCE")
    laid_out = [
        (rows.lines.tokens[line], tuple(subject), tuple(object_))
        for line, subject, object_ in zip(rows.line_of, rows.places[SUB], rows.places[OBJ], strict=True)
    ]
    assert laid_out == [sentence_view(pair, False) for pair in pairs]
    assert {pair.apart for pair in pairs} == {False, True}


def test_what_an_article_says_of_an_object_holds_for_its_other_mentions(ontology):
    documents = [Annotator(ontology).annotate(Source(text)) for text in TEXTS]
    roles = {
        (pair.subject.mention.text, pair.object.mention.text, pair.object_roles)
        for pair in pairs_of(documents, ["Company"], ["Product"], whole=False)
        if pair.sentence is documents[1].sentences[2]
    }
    assert roles == {
        ("Apple", "iPhone", frozenset({"PAIRED", "INTRODUCED"})),
        ("Microsoft", "iPhone", frozenset({"CLAIMED"})),
        ("Apple", "iPad", frozenset()),
        ("Microsoft", "iPad", frozenset({"CLAIMED"})),
    }


def test_the_trimmed_model_analyses_as_the_whole_one_does():
    whole, sentences = spacy.load(locate_model(DEFAULT_MODEL)), [text.split() for text in (*TEXTS, "Yes")]
    docs = [whole(Doc(whole.vocab, words, sent_starts=[True] + [False] * (len(words) - 1))) for words in sentences]
    expected = [([t.tag_ for t in doc], [t.head.i for t in doc], [t.dep_ for t in doc]) for doc in docs]
    assert list(tagging.analyse(tagging.load(DEFAULT_MODEL), sentences)) == expected
