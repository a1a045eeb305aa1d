"""Tell what kind of thing an unknown name is, from weighted cues in its spelling and around its mentions."""

import csv
import math
from collections.abc import Iterable, Sequence

from ontology.entities import Entity
from ontology.lexicon import Lexicon, Word, shape
from ontology.lines import Line
from ontology.model import SHIPPED
from ontology.names import Span

CUES = SHIPPED / "name-cues.tsv"
KINDS = ("Company", "Person", "Product", "Institution", "Place", "Topic")
SURE, POSSIBLE = 0.55, 0.12
MENTIONS_READ = 6
# The cues are learned on all names, and the ontology lists most places and topics: an unlisted name is seldom one.
_UNLISTED = (0.0, 0.0, 0.0, 0.0, -1.5, -0.5)


def spelling_cues(lexicon: Lexicon, entity: Entity) -> set[str]:
    words = [lexicon.word(word) for word in entity.key]
    first, last, size = words[0], words[-1], min(len(words), 4)
    cues = {"any name", f"words {size}", f"shape {shape(last.text)} {min(size, 2)}", f"ends -{last.plain[-3:]}"}
    cues |= {f"holds {word.plain}" for word in words if word.common or word.function}
    cues.add(f"ordinary words {''.join('y' if word.common else 'n' for word in words[:3])}")
    if last.common:
        cues |= {f"last word {last.plain}", f"last word describes {last.describes}"}
    if first.given:
        cues.add(f"given name, {size} words, last ordinary {last.common}")
    if size > 1 and "kb:Trade" in last.symbols:
        cues.add("ends with a trade")
    if any(char.isdigit() for word in words for char in word.text):
        cues.add("digit")
    for where, word in (("starts with", first), ("ends with", last)):
        if size > 1 and (known := lexicon.names.get((word.text,))):
            cues.add(f"{where} {lexicon.broad(known[1].kind)}")
    flags = {"legal form": entity.incorporated, "ticker": entity.ticker, "surname alone": entity.by_surname}
    return cues | {cue for cue, holds in flags.items() if holds}


def context_cues(lexicon: Lexicon, places: Iterable[tuple[Line, Span]]) -> set[str]:
    def seen(word: Word) -> str:
        if word.capital and not (word.title or word.function):
            known = lexicon.names.get((word.text,))
            return "LEGAL" if word.legal else lexicon.broad(known[1].kind).upper() if known else "NAME"
        return "0" if word.text[-1].isdigit() or word.text[0].isdigit() else word.plain

    cues = set()
    for line, span in places:
        left, right = line.words[max(0, span.start - 3) : span.start], line.words[span.end : span.end + 4]
        before, after = ["^", "^", *map(seen, left)], [*map(seen, right), "$", "$"]
        cues |= {f"after {before[-1]}", f"after {before[-2]} {before[-1]}", f"between {before[-1]} {after[0]}"}
        cues |= {f"before {after[0]}", f"before {after[0]} {after[1]}"}
        if left and left[-1].describes:
            cues.add(f"after a word for {left[-1].describes}")
        for word in right:
            if word.describes:
                cues.add(
                    f"before {after[0] if after[0] in (',', chr(39) + 's') else 'just'} a word for {word.describes}"
                )
            if word.describes or (word.function and word.plain not in ("a", "an", "the")):
                break
    return cues


class Typer:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        with CUES.open(encoding="utf-8", newline="") as file:
            _, *rows = csv.reader(file, delimiter="\t")
        self._weights = {cue: tuple(map(float, weights)) for cue, *weights in rows}

    def kinds(self, entity: Entity) -> tuple[str, Sequence[str]]:
        """Its class (Name when in doubt), and the classes that it could be."""
        if entity.sense:
            return entity.sense, ("Institution" if entity.sense == "Name" else entity.sense,)
        if entity.instance:
            kind = entity.instance.kind
            if " ".join(entity.key) in self._lexicon.brands:
                return kind, ("Company", "Product")
            exchange = ("Company",) if kind == "Exchange" else ()
            return kind, (self._lexicon.broad(kind), *exchange)
        given = next((span.kind for _, span in entity.places if span.kind in ("Person", "Organisation", "Product")), "")
        if given in ("Person", "Product") or entity.incorporated:
            kind = "Company" if entity.incorporated else given
            return kind, (kind,)
        cues = spelling_cues(self._lexicon, entity) | context_cues(self._lexicon, entity.places[:MENTIONS_READ])
        rows = [_UNLISTED, *(self._weights[cue] for cue in cues if cue in self._weights)]
        odds = {kind: math.exp(math.fsum(column)) for kind, column in zip(KINDS, zip(*rows, strict=True), strict=True)}
        if given:
            odds = {kind: odds[kind] for kind in ("Company", "Institution")}
        total, best = sum(odds.values()), max(odds, key=odds.__getitem__)
        lone_word = len(entity.key) == 1 and entity.rare and self._lexicon.word(entity.key[0]).common
        sure = odds[best] > SURE * total and not (lone_word and best == "Company" and not entity.ticker)
        return best if sure else "Name", [kind for kind in odds if odds[kind] > POSSIBLE * total]
