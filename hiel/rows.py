"""Token sequences as bit masks: one row of 64-bit words for each candidate pair, one bit for each position."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ontology.document import Symbols

Bits = NDArray[np.uint64]
Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]

_CACHE_BYTES = 48_000_000
_LOW_BITS = np.array([(1 << count) - 1 for count in range(65)], dtype=np.uint64)


def _ranks(counts: Indexes) -> Indexes:
    """0, 1, 2 ... within each run of these lengths."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)


class Lines:
    """For each symbol, the positions in each sequence at which it is true."""

    def __init__(self, lines: Sequence[Sequence[Symbols]]) -> None:
        self.lengths = np.fromiter(map(len, lines), np.intp, len(lines))
        # One spare bit at least, so that no shift or carry passes from one row into the next.
        self.widths = self.lengths // 64 + 1
        self.offsets = np.cumsum(self.widths) - self.widths
        self.size = int(self.widths.sum())
        kinds: dict[Symbols, int] = {}
        kind_of = [kinds.setdefault(token, len(kinds)) for token in chain.from_iterable(lines)]
        self.columns: dict[str, int] = {}
        symbols = [self.columns.setdefault(symbol, len(self.columns)) for symbol in chain.from_iterable(kinds)]
        positions = _ranks(self.lengths)
        words = np.repeat(self.offsets, self.lengths) + positions // 64
        bits = np.uint64(1) << (positions % 64).astype(np.uint64)
        # Distinct bits add up to their union, so one sparse product gives every mask.
        where = csr_array((bits, (words, np.array(kind_of, np.intp))), shape=(self.size, len(kinds)))
        starts = np.cumsum([0, *map(len, kinds)])
        what = csr_array((np.ones(len(symbols), np.uint64), symbols, starts), shape=(len(kinds), len(self.columns)))
        self._table = (where @ what).tocsc()
        self._masks: dict[str, Bits] = {}

    def mask(self, symbol: str) -> Bits:
        if (mask := self._masks.get(symbol)) is None:
            if len(self._masks) * self.size * 8 > _CACHE_BYTES:
                self._masks.clear()
            mask = self._masks[symbol] = np.zeros(self.size, np.uint64)
            if (column := self.columns.get(symbol)) is not None:
                held = slice(*self._table.indptr[column : column + 2])
                mask[self._table.indices[held]] = self._table.data[held]
        return mask


@dataclass(slots=True)
class Block:
    """Some rows, laid end to end: those of one word first, then from `tail` on the longer ones."""

    pairs: Indexes
    """The pair that each word belongs to."""
    source: Indexes
    """Where each word is in the masks of the lines."""
    tail: int
    rows: "Rows"
    chosen: Indexes | None = None
    _marks: dict[str, Bits] = field(default_factory=dict)

    def mark(self, name: str) -> Bits:
        if (bits := self._marks.get(name)) is None:
            bits = self._marks[name] = (
                self.rows.mark(name) if self.chosen is None else self.rows.mark(name)[self.chosen]
            )
        return bits


class Rows:
    """One view of many pairs: the line that each pair sees, and where its arguments stand in it.

    `places` maps a label to three columns: its position, and the first and last of its list; -1 where it is absent.
    """

    def __init__(self, lines: Lines, line_of: Indexes, places: dict[str, Indexes]) -> None:
        self.lines, self.line_of, self.places = lines, line_of, places
        self._marks: dict[str, Bits] = {}
        self._blocks: dict[tuple[str, ...], Block] = {}
        self._cached = 0

    def take(self, pairs: Indexes) -> "Rows":
        return Rows(self.lines, self.line_of[pairs], {name: place[pairs] for name, place in self.places.items()})

    @cached_property
    def whole(self) -> Block:
        widths = self.lines.widths[self.line_of]
        order = np.argsort(widths > 1, kind="stable")
        pairs = np.repeat(order, widths[order])
        source = self.lines.offsets[self.line_of[pairs]] + _ranks(widths[order])
        return Block(pairs, source, int((widths == 1).sum()), self)

    def holding(self, symbols: tuple[str, ...]) -> Block:
        """The rows whose line has one of these symbols."""
        if (block := self._blocks.get(symbols)) is None:
            whole = self.whole
            held = np.zeros(len(self.line_of), bool)
            for symbol in symbols:
                if symbol in self.lines.columns:
                    held[whole.pairs[self.lines.mask(symbol)[whole.source] != 0]] = True
            chosen = np.flatnonzero(held[whole.pairs])
            block = whole
            if len(chosen) * 1.3 < len(whole.pairs):
                block = Block(
                    whole.pairs[chosen], whole.source[chosen], int(chosen.searchsorted(whole.tail)), self, chosen
                )
                self._cached += len(chosen) * 64 + 500
            if self._cached > _CACHE_BYTES:
                self._blocks.clear()
                self._cached = 0
            self._blocks[symbols] = block
        return block

    def mark(self, name: str) -> Bits:
        """A mask that depends on the pair and not on its words: "tokens", "end", "sub", "obj list" and so on."""
        if name not in self._marks:
            lengths = self.lines.lengths[self.line_of]
            zeros = np.zeros_like(lengths)
            ranges = {"tokens": (zeros, lengths), "everywhere": (zeros, lengths + 1), "start": (zeros, zeros + 1)}
            ranges["end"] = lengths, lengths + 1
            for label, (at, first, last) in ((label, place.T) for label, place in self.places.items()):
                ranges |= {
                    label: (at, at + 1),
                    f"{label} first": (first, first + 1),
                    f"{label} list": (first, last + 1),
                }
            pairs = self.whole.pairs
            skipped = (self.whole.source - self.lines.offsets[self.line_of[pairs]]) * 64
            low, high = (np.clip(bound[pairs] - skipped, 0, 64) for bound in ranges[name])
            self._marks[name] = _LOW_BITS[high] & ~_LOW_BITS[low]
        return self._marks[name]
