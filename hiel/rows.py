"""Token sequences as bit masks: one row of 64-bit words for each candidate pair, one bit for each position."""

import weakref
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ontology.document import Symbols

Bits = NDArray[np.uint64]
Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]
Mask = Any
"""The bits of a block: an array of words or one integer, which have the same operators."""

TOKENS, EVERYWHERE = "$tokens", "$everywhere"
FEW_WORDS = 256
"""Up to this size one Python integer is quicker than a call to NumPy."""

_Item = TypeVar("_Item")
_CACHE_BYTES = 48_000_000
_LOW_BITS = np.array([(1 << width) - 1 for width in range(65)], dtype="<u8")


def runs(starts: Indexes, counts: Indexes) -> Indexes:
    """For each start, that many consecutive numbers."""
    return np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts)


def _numbered(items: Iterable[_Item]) -> tuple[dict[_Item, int], Indexes]:
    """The distinct items with a number for each, and the number of every item."""
    numbers: defaultdict[_Item, int] = defaultdict(count().__next__)
    found = np.fromiter(map(numbers.__getitem__, items), np.intp)
    numbers.default_factory = None
    return numbers, found


class Lines:
    """For each symbol, the positions in each sequence at which it is true."""

    def __init__(self, lines: Sequence[Sequence[Symbols]]) -> None:
        self.tokens = lines
        self.lengths = np.fromiter(map(len, lines), np.intp, len(lines))
        # One spare bit at least, so that no shift or carry passes from one row into the next.
        self.widths = self.lengths // 64 + 1
        self.offsets = np.cumsum(self.widths) - self.widths
        self.size = int(self.widths.sum())
        kinds, kind_of = _numbered(chain.from_iterable(lines))
        self.columns, column_of = _numbered(chain.from_iterable(kinds))
        sizes = np.fromiter(map(len, kinds), np.intp, len(kinds))
        # Number the bits of all the masks in turn. Sorted, those that are set fall into masks, and those into words.
        keys = (column_of * self.size * 64)[runs((np.cumsum(sizes) - sizes)[kind_of], sizes[kind_of])]
        keys += np.repeat(runs(self.offsets * 64, self.lengths), sizes[kind_of])
        keys.sort()
        firsts = np.flatnonzero(np.diff(keys >> 6, prepend=-1))
        self._bits = np.add.reduceat(1 << (keys & 63).view(np.uint64), firsts)
        columns, self._words = np.divmod(keys[firsts] >> 6, self.size)
        self._starts: list[int] = columns.searchsorted(np.arange(len(self.columns) + 1)).tolist()

    def mask(self, symbol: str) -> Bits:
        mask = np.zeros(self.size, "<u8")
        if (column := self.columns.get(symbol)) is not None:
            held = slice(self._starts[column], self._starts[column + 1])
            mask[self._words[held]] = self._bits[held]
        return mask

    def frequency(self, symbols: Sequence[str]) -> int:
        """About how many lines hold one of these symbols."""
        total = 0
        for symbol in symbols:
            if (column := self.columns.get(symbol)) is not None:
                total += self._starts[column + 1] - self._starts[column]
        return total


class Block(dict[str | int, Mask]):
    """Some rows, and their masks, each made when it is first asked for.

    A key is a symbol, one of `Rows.marks`, or a number: the positions that have so many tokens ahead of them.
    Joined, the rows lie end to end in one integer, whose shifts and carries cross from word to word. Otherwise each
    row is one word of an array.
    """

    def __init__(self, rows: "Rows", words: Indexes, joined: bool) -> None:
        self._rows: Rows = weakref.proxy(rows)  # a cycle would keep the masks until the next garbage collection
        self.lines, self.joined = rows.lines, joined
        self._words = words
        self._pairs = rows.pairs[words]
        self._source = rows.source[words]

    def __missing__(self, key: str | int) -> Mask:
        if isinstance(key, int):
            half = key // 2
            mask = self[half] & (self[key - half] >> half) if half else self[TOKENS]
        elif key[0] == "$":
            mask = self._pack(self._rows.marks[key].take(self._words))
        elif self.joined and key not in self.lines.columns:
            return 0
        else:
            mask = self._pack(self.lines.mask(key).take(self._source))
        self._rows.spend(len(self._words))
        self[key] = mask
        return mask

    def _pack(self, bits: Bits) -> Mask:
        return int.from_bytes(bits.tobytes(), "little") if self.joined else bits

    def holds(self, mask: Mask) -> bool:
        """Whether any bit is set."""
        return bool(mask if self.joined else mask.any())

    def hits(self, mask: Mask) -> Indexes:
        """The pair of each word that has a bit set."""
        words: Bits = np.frombuffer(mask.to_bytes(len(self._words) * 8, "little"), "<u8") if self.joined else mask
        return self._pairs.compress(words.astype(bool))


class Rows:
    """One view of many pairs: the line that each pair sees, and where its arguments stand in it.

    `places` maps a label to three columns: its position, and the first and last of its list; -1 where it is absent.
    """

    def __init__(self, lines: Lines, line_of: Indexes, places: dict[str, Indexes]) -> None:
        self.lines, self.line_of, self.places = lines, line_of, places
        widths = lines.widths[line_of]
        self.pairs = np.repeat(np.arange(len(line_of)), widths)
        """The pair that each word belongs to."""
        self.source = runs(lines.offsets[line_of], widths)
        """Where each word is in the masks of the lines."""
        self._long = (widths > 1)[self.pairs]
        self._blocks: dict[tuple[str, ...], list[Block]] = {}
        self._distinct: dict[tuple[str, ...], tuple[Rows, Indexes]] = {}
        self._cached = 0

    def take(self, pairs: Indexes) -> "Rows":
        return Rows(self.lines, self.line_of[pairs], {name: place[pairs] for name, place in self.places.items()})

    def distinct(self, labels: tuple[str, ...]) -> "tuple[Rows, Indexes]":
        """The rows that a pattern with these labels can tell apart, and which of them each pair has.

        A pair that lacks one of the labels gets the number after the last.
        """
        if labels not in self._distinct:
            kind_of, present = self.line_of, np.ones(len(self.line_of), bool)
            for label in labels:
                at, first, last = self.places[label].T
                present &= at >= 0
                # An argument stands either for itself or for its one list.
                keys = (kind_of * (self.lines.lengths.max() + 1) + at + 1) * 2 + (first < last)
                kind_of = np.unique(keys, return_inverse=True)[1]
            pairs = np.flatnonzero(present)
            _, firsts, numbers = np.unique(kind_of[pairs], return_index=True, return_inverse=True)
            row_of = np.full(len(present), len(firsts))
            row_of[pairs] = numbers
            self._distinct[labels] = self.take(pairs[firsts]), row_of
        return self._distinct[labels]

    def blocks(self, required: Sequence[tuple[str, ...]], narrow: bool) -> list[Block]:
        """The rows worth a look, if a line must hold one symbol out of each of these sets.

        Picking out the rows that hold the rarest set pays only when many patterns will ask for it.
        """
        rarest: tuple[str, ...] = ()
        if any(map(self.lines.columns.keys().isdisjoint, required)):
            return []
        if narrow and len(self.pairs) > FEW_WORDS:
            least = self.lines.size // 2
            for symbols in required:
                if (frequency := self.lines.frequency(symbols)) < least:
                    rarest, least = symbols, frequency
        if (blocks := self._blocks.get(rarest)) is None:
            words = self._holding(rarest) if rarest else np.arange(len(self.pairs))
            if len(words) <= FEW_WORDS:
                blocks = [Block(self, words, joined=True)]
            else:
                long = self._long[words]
                parts = (words[~long], False), (words[long], True)
                blocks = [Block(self, some, joined) for some, joined in parts if len(some)]
            self.spend(3 * len(words))
            self._blocks[rarest] = blocks
        return blocks

    def _holding(self, symbols: tuple[str, ...]) -> Indexes:
        somewhere = np.bitwise_or.reduce([self.lines.mask(symbol) for symbol in symbols]).astype(bool)
        held = np.zeros(len(self.line_of), bool)
        held[self.pairs[somewhere.take(self.source)]] = True
        return np.flatnonzero(held.take(self.pairs))

    def spend(self, words: int) -> None:
        """Count what the blocks keep, and let go of them when it is too much."""
        self._cached += 8 * words + 200
        if self._cached > _CACHE_BYTES:
            self._blocks, self._cached = {}, 0

    @cached_property
    def marks(self) -> dict[str, Bits]:
        """The masks that depend on the pair and not on its words."""
        lengths = self.lines.lengths[self.line_of]
        zeros = np.zeros_like(lengths)
        spans = {TOKENS: (zeros, lengths - 1), EVERYWHERE: (zeros, lengths)}
        spans |= {"$start": (zeros, zeros), "$end": (lengths, lengths)}
        for label, (at, first, last) in ((label, place.T) for label, place in self.places.items()):
            spans |= {f"${label}": (at, at), f"${label} first": (first, first), f"${label} list": (first, last)}
        skipped = (self.source - self.lines.offsets[self.line_of[self.pairs]]) * 64
        bounds = np.array(list(spans.values())).take(self.pairs, axis=2) - skipped
        masks = _LOW_BITS.take(bounds[:, 1] + 1, mode="clip") & ~_LOW_BITS.take(bounds[:, 0], mode="clip")
        return dict(zip(spans, masks, strict=True))
