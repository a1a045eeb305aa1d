"""Keep what each rule group found in an article, so that a change of rules applies only the groups that changed."""

import hashlib
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from decimal import Decimal
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from hiel.extractor import Extractor
from hiel.printer import print_group, print_rule
from hiel.ruleset import RuleSet
from ontology.records import Amount, Extraction, Mention, Reading, Source
from ontology.syntax import pack, unpack

_FOUND = "found"
"""Beside an article's parses: for each group's key, its extractions."""


@cache
def _code() -> str:
    """Another version of factwire may read differently."""
    found = (file for package in ("hiel", "ontology") for file in sorted(Path(str(files(package))).rglob("*.*")))
    return hashlib.sha256(b"".join(f.read_bytes() for f in found if f.suffix not in (".pyc", ".hiel"))).hexdigest()


class Rereader:
    """Reads as its extractor does. A group's key covers all that its extractions depend on, but the article."""

    def __init__(self, extractor: Extractor, model: str) -> None:
        self._extractor, groups = extractor, extractor.rules.groups
        basis = f"{_code()} {extractor.ontology.digest} {model}"
        self._keys = {
            name: hashlib.sha256(f"{basis} {print_group(group)}".encode()).hexdigest()[:16]
            for name, group in groups.items()
        }
        self._rules = {name: list(map(print_rule, group.rules)) for name, group in groups.items()}
        self._numbers = {name: {rule: at for at, rule in enumerate(rules)} for name, rules in self._rules.items()}

    def read(self, sources: Sequence[Source]) -> list[Reading]:
        earlier = [_kept(source.parses).get(_FOUND, {}) for source in sources]
        due = {name for name, key in self._keys.items() if any(key not in found for found in earlier)}
        narrowed = copy(self._extractor)
        narrowed.rules = RuleSet({name: group for name, group in narrowed.rules.groups.items() if name in due})
        return [self._completed(*pair, due) for pair in zip(narrowed.read(sources), earlier, strict=True)]

    def _completed(self, reading: Reading, earlier: dict[str, Any], due: set[str]) -> Reading:
        extractions, found = list(reading.extractions), {}
        for name, key in self._keys.items():
            if name in due:
                found[key] = [self._row(fact) for fact in reading.extractions if fact.relation == name]
            else:
                found[key] = earlier[key]
                extractions += (self._extraction(name, row) for row in earlier[key])
        extractions.sort(key=lambda fact: (fact.object.start, fact.subject.start, fact.relation))
        kept: dict[str, Any] = {**_kept(reading.parses), _FOUND: found} if due else {}
        parses = pack(kept) or reading.parses
        return replace(reading, extractions=tuple(extractions), parses=parses)

    def _row(self, fact: Extraction) -> list[Any]:
        rules = [self._numbers[fact.relation][rule] for rule in fact.rules]
        return [
            _flat(fact.subject),
            _flat(fact.object),
            fact.sentence,
            fact.confidence,
            fact.accepted,
            fact.likely,
            rules,
        ]

    def _extraction(self, name: str, row: list[Any]) -> Extraction:
        subject, target, (start, end), confidence, accepted, likely, numbers = row
        rules = tuple(self._rules[name][number] for number in numbers)
        return Extraction(name, _mention(subject), _mention(target), (start, end), confidence, accepted, likely, rules)


def _kept(parses: bytes) -> dict[str, Any]:
    return unpack(parses)


def _flat(it: Mention) -> list[Any]:
    amount = it.amount and (str(it.amount.value), it.amount.currency)
    return [it.start, it.end, it.text, it.kind, it.name, it.concept, it.ticker, amount, it.doubtful]


def _mention(flat: list[Any]) -> Mention:
    start, end, text, kind, name, concept, ticker, amount, doubtful = flat
    money = amount and Amount(Decimal(amount[0]), amount[1])
    return Mention(start, end, text, kind, name, concept, ticker, money, doubtful)
