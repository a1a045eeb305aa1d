"""An annotated corpus that is cheap to hand to workers."""

import gc
import pickle
import threading
import uuid
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from learners.corpus import Labelled
from learners.examples import Annotated
from ontology.document import Symbols

_last: dict[str, "Packed"] = {}
_receiving = threading.Lock()


def _share_tokens(corpus: Iterable[Annotated], seen: dict[Symbols, Symbols]) -> None:
    """Most tokens equal an earlier one, and their sets are most of a corpus's memory."""
    for sentence in (sentence for one in corpus for sentence in one.document.sentences):
        for line in (sentence.symbols, sentence.syntax.symbols if sentence.syntax else []):
            line[:] = [seen.setdefault(token, token) for token in line]


def pack(corpus: Sequence[Annotated]) -> bytes:
    _share_tokens(corpus, {})
    return pickle.dumps(list(corpus))


class Packed(Sequence[Annotated]):
    """It travels as bytes, and only a process that reads it unpacks it: once, however many jobs bring it."""

    def __init__(self, articles: Sequence[Labelled], chunks: Sequence[bytes], key: str | None = None) -> None:
        self.articles, self._chunks, self._key = articles, chunks, key or uuid.uuid4().hex

    def __len__(self) -> int:
        return len(self.articles)

    def __getitem__(self, at: Any) -> Any:
        return self._unpacked[at]

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self.articles, self._chunks, self._key)

    @cached_property
    def _unpacked(self) -> list[Annotated]:
        corpus: list[Annotated] = []
        seen: dict[Symbols, Symbols] = {}
        for chunk in self._chunks:
            corpus += (some := pickle.loads(chunk))
            _share_tokens(some, seen)
            gc.freeze()  # it has no cycles, and the collector would spend much of the learning on looking for them
        return corpus


def _received(articles: Sequence[Labelled], chunks: Sequence[bytes], key: str) -> Packed:
    with _receiving:
        if key not in _last:
            _last.clear()
            _last[key] = Packed(articles, chunks, key)
        return _last[key]
