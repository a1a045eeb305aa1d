"""What the evidence for a fact adds up to, and whether the fact still holds. Pure functions."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ontology.model import Relation
from store import figures
from store.claims import ACCEPTED, LIKELY
from store.database import UNDATED
from store.records import Status

_DATELINE = re.compile(r"^.{0,80}?\([A-Z][\w ]+\)\s*[-–—]+\s*")
_WORD = re.compile(r"[^\W_]+")
_MARK_WORDS = 10
_CERTAINTY_OF_RULES = 0.999


class Report(NamedTuple):
    """One piece of evidence."""

    article: int
    published: int
    seen: int
    confidence: float
    grade: int
    verdict: int
    """The number of the decision, or 0 for what the rules found."""
    title: str
    quote: str
    measure: str
    period: str


class Belief(NamedTuple):
    believed: bool
    listed: bool
    """Likely enough to be in the graph, if only as a candidate."""
    verdict: bool | None
    confidence: float
    reports: int
    first: int
    last: int
    accepted_at: int | None
    measure: str
    period: str
    doubt: float
    """What a verdict would teach: most for an even chance that is often reported."""


class Confirmation(NamedTuple):
    """An accepted report of one of several facts that contend for the same place."""

    published: int
    article: int
    fact: str
    shared: bool
    """It speaks of a place held jointly."""


def weigh(reports: Sequence[Report]) -> Belief:
    latest = max(reports, key=lambda report: report.verdict)
    verdict = latest.grade == ACCEPTED if latest.verdict else None
    firm = [report for report in reports if report.grade == ACCEPTED]
    likely = [report for report in reports if report.grade >= LIKELY]
    strengths = _independent(likely or reports)
    # Weak guesses share their causes, so they do not add up.
    confidence = 1 - math.prod(1 - strength for strength in strengths) if likely else max(strengths)
    confidence = float(verdict) if verdict is not None else round(min(confidence, _CERTAINTY_OF_RULES), 4)
    basis = firm or likely or reports
    dates = [report.published for report in basis if report.published != UNDATED] or [UNDATED]
    return Belief(
        believed=bool(firm) and verdict is not False,
        listed=bool(likely) or verdict is not None,
        verdict=verdict,
        confidence=confidence,
        reports=len(strengths),
        first=min(dates),
        last=max(dates),
        accepted_at=min((report.seen for report in firm), default=None),
        measure=_commonest(report.measure for report in basis),
        period=_commonest(report.period for report in basis),
        doubt=round(4 * confidence * (1 - confidence) * (1 + math.log(len(strengths))), 4),
    )


def _commonest(values: Iterable[str]) -> str:
    votes = Counter(values)
    return min(votes, key=lambda value: (value in ("", figures.UNKNOWN), value == "quarter", -votes[value], value))


def _independent(reports: Sequence[Report]) -> list[float]:
    """The best confidence in each story. Articles that share a headline, or either end of a sentence, are one story."""
    if len(reports) == 1:
        return [reports[0].confidence]
    parent: dict[object, object] = {}

    def root(node: object) -> object:
        while (above := parent.setdefault(node, node)) != node:
            parent[node] = parent[above]
            node = above
        return node

    for report in reports:
        words = _WORD.findall(_DATELINE.sub("", report.quote).lower())
        for mark in (words[:_MARK_WORDS], words[-_MARK_WORDS:], _WORD.findall(report.title.lower())):
            if mark:
                parent[root(" ".join(mark))] = root(report.article)
    best: dict[object, float] = {}
    for report in reports:
        story = root(report.article)
        best[story] = max(best.get(story, 0.0), report.confidence)
    return sorted(best.values())


def joint_cue(relation: Relation) -> re.Pattern[str]:
    """Matches "co-" or "joint" before the relation's noun or a title: the last word of its label, or "chief"."""
    noun = re.escape(relation.label.split()[-1] if relation.label.strip() else relation.name)
    return re.compile(rf"\b(?:co-?|joint )(?:{noun}|chief|head|own|ventur)", re.IGNORECASE)


class Contest:
    """The confirmations of all the facts that contend for one place, such as the head of one company."""

    def __init__(self, confirmations: Iterable[Confirmation]) -> None:
        self._all = sorted(confirmations)
        self._dates = [confirmation.published for confirmation in self._all]
        self._named: dict[int, set[str]] = {}
        self._joint: dict[str, set[int]] = {}
        for confirmation in self._all:
            self._named.setdefault(confirmation.article, set()).add(confirmation.fact)
            if confirmation.shared:
                self._joint.setdefault(confirmation.fact, set()).add(confirmation.article)

    def superseded(self, fact: str, last: int) -> int | None:
        """When a rival was first confirmed after `last`. Those who hold the place jointly are not rivals."""
        joint = self._joint.get(fact, set())
        for index in range(bisect_right(self._dates, last), len(self._all)):
            rival = self._all[index]
            named_together = joint & self._joint.get(rival.fact, set())
            the_other_half = joint and rival.shared and len(self._named[rival.article]) == 1
            if not named_together and not the_other_half:
                return rival.published
        return None


def standing(superseded: int | None, ended: int | None, expires: int | None, clock: int) -> tuple[Status, int | None]:
    """The status of an accepted fact, and when it stopped holding."""
    if ended is not None and (superseded is None or ended <= superseded):
        return Status.ENDED, ended
    if superseded is not None:
        return Status.SUPERSEDED, superseded
    return (Status.STALE if expires is not None and expires < clock else Status.CURRENT), None
