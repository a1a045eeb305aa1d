"""Merge several people's labels for the same articles by vote, and measure how far they agree."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from learners.corpus import Fact, Labelled
from learners.scoring import agrees


@dataclass(slots=True)
class Agreement:
    proposed: int = 0
    kept: int = 0
    votes: int = 0
    possible: int = 0
    """The votes that there would be if all who labelled an article had proposed each of its facts."""

    @property
    def figure(self) -> float:
        return self.votes / max(1, self.possible)


@dataclass(frozen=True)
class Merged:
    articles: list[Labelled]
    agreement: dict[str, Agreement]
    total: Agreement
    left_out: int
    """Articles that too few people labelled for any fact to win."""


def merge_labels(people: Sequence[Sequence[Labelled]], votes: int, symmetric: Collection[str]) -> Merged:
    """Articles are the same if their text is, and facts if the scorer would take one for the other."""
    versions = defaultdict(list)
    for article in (article for articles in people for article in articles):
        versions[article.text].append(article)
    merged, total = [], Agreement()
    agreement: dict[str, Agreement] = defaultdict(Agreement)
    for text, own in versions.items():
        if len(own) < votes:
            continue
        proposals = _ballots(text, [article.facts for article in own], symmetric)
        for ballot in proposals:
            for tally in (agreement[ballot[0].relation], total):
                tally.proposed += 1
                tally.kept += len(ballot) >= votes
                tally.votes += len(ballot)
                tally.possible += len(own)
        complete = Counter(name for article in own for name in article.complete)
        merged.append(
            replace(
                own[0],
                facts=_winners(proposals, votes),
                rejected=_winners(_ballots(text, [article.rejected for article in own], symmetric), votes),
                complete=frozenset(name for name, count in complete.items() if count >= votes),
            )
        )
    return Merged(merged, dict(sorted(agreement.items())), total, len(versions) - len(merged))


def _ballots(text: str, lists: Sequence[Sequence[Fact]], symmetric: Collection[str]) -> list[list[Fact]]:
    """For each distinct fact, the way that each person who proposed it marked it."""

    def same(one: Fact, other: Fact) -> bool:
        return any(agrees(text, *order, one.relation in symmetric) for order in ((one, other), (other, one)))

    ballots: list[dict[int, Fact]] = []
    for person, facts in enumerate(lists):
        for fact in dict.fromkeys(facts):
            alike = [b for b in ballots if person not in b and any(same(fact, other) for other in b.values())]
            if alike:
                next((ballot for ballot in alike if fact in ballot.values()), alike[0])[person] = fact
            else:
                ballots.append({person: fact})
    return [list(ballot.values()) for ballot in ballots]


def _winners(ballots: Sequence[Sequence[Fact]], votes: int) -> tuple[Fact, ...]:
    return tuple(max(ballot, key=ballot.count) for ballot in ballots if len(ballot) >= votes)
