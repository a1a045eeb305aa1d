"""spaCy's tagger and parser, trimmed for speed. Importing this module takes most of a second."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps, use_ops

from ontology.language import locate_model

_UNUSED = ("tokenizer", "ner", "lemmatizer", "attribute_ruler", "senter")
_BATCH = 64
"""Sentences. The vectors of many more no longer fit the processor's cache."""


class _ForwardOps(NumpyOps):  # type: ignore[misc]  # it is compiled, and has no annotations
    def maxout(self, pieces: Any) -> tuple[Any, Any]:
        """Only training needs to know which piece is the largest, and finding that out is most of the work."""
        return reduce(np.maximum, np.moveaxis(pieces, -1, 0)), None


def _embed_once(model: Model[Any, Any], docs: Sequence[Doc], is_train: bool) -> tuple[list[Any], None]:
    """A word's first vector does not depend on its sentence, and most words of a batch are repeats."""
    numbers: dict[int, int] = {}
    rows = [[numbers.setdefault(word, len(numbers)) for word in doc.to_array("ORTH").tolist()] for doc in docs]
    vocab = docs[0].vocab
    (vectors,), _ = model.layers[0]([Doc(vocab, [vocab.strings[word] for word in numbers])], is_train)
    return [vectors[its] for its in rows], None


def load(name: str) -> Language:
    # NumPy's BLAS is much faster here than the one that spaCy brings.
    with use_ops("numpy", use_blis=False):
        nlp = spacy.load(locate_model(name), exclude=_UNUSED)
    for model in (pipe.model for _, pipe in nlp.pipeline if isinstance(pipe, Tok2Vec)):
        embed = model.get_ref("embed")
        model.replace_node(embed, Model("embed_once", _embed_once, layers=[embed]))
        for layer in model.walk():
            layer.ops = _ForwardOps(use_blis=False)
    return nlp


def analyse(nlp: Language, sentences: Sequence[list[str]]) -> Iterator[tuple[list[str], list[int], list[str]]]:
    """The tags, heads and arcs of each sentence."""

    def unbroken(words: list[str]) -> Doc:
        starts: Any = np.full(len(words), -1)
        starts[0] = 1
        return Doc(nlp.vocab, words).from_array(["SENT_START"], starts.view(np.uint64))

    name = cache(nlp.vocab.strings.as_string)
    for doc in nlp.pipe(map(unbroken, sentences), batch_size=_BATCH):
        tags, arcs, steps = doc.to_array(["TAG", "DEP", "HEAD"]).T
        heads = np.arange(len(doc)) + steps.astype(int)
        yield list(map(name, tags.tolist())), heads.tolist(), list(map(name, arcs.tolist()))
