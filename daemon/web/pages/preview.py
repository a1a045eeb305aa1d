"""What rules that are being edited find in the stored news, a few articles at a time."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from daemon.jobs.reading import Recipe
from daemon.jobs.rules import edited, parse_text
from daemon.jobs.service import Service
from feeds.article import Article
from hiel.extractor import Extractor, apply_rules
from hiel.groups import Group
from hiel.ruleset import rule_set
from ontology.document import Sentence
from ontology.records import Extraction
from ontology.syntax import Analysis, unpack
from store.records import Queued

STEP, MOST = 25, 500
"""Articles for one request, and for one draft."""

Key = tuple[int, int, int]


@dataclass(frozen=True, slots=True)
class Match:
    article: Article
    found: Extraction
    before: Extraction | None
    after: Extraction | None
    """What the group in force makes of the pair, and what the draft does. None is less than a candidate."""


@dataclass(frozen=True, slots=True)
class Preview:
    matches: list[Match]
    changed: bool
    """If so, the matches are those of the new patterns, and the facts won and lost. Otherwise they are the facts."""
    searched: int
    more: bool


def preview(service: Service, text: str, containing: str, start: int) -> Preview:
    recipe = service.recipe
    drafts = edited(recipe.ruleset, parse_text(service, text))
    pairs = [(recipe.ruleset.groups.get(draft.relation) or Group(draft.relation), draft) for draft in drafts]
    end = min(start + STEP, MOST)
    articles = service.store.archive.latest(end + 1, [containing] if containing else ())
    with _lock:
        batch = _batch(recipe, tuple(articles[start:end]))
        matches = [match for active, draft in pairs for match in batch.compare(active, draft)]
    changed = any(active != draft for active, draft in pairs)
    return Preview(matches, changed, min(end, len(articles)), end < min(len(articles), MOST))


class _Batch:
    """Articles that stay annotated while the person types."""

    def __init__(self, extractor: Extractor, articles: Sequence[Queued]) -> None:
        self._extractor, self._articles = extractor, articles
        self._documents = [extractor.annotator.annotate(queued.source) for queued in articles]
        self._parses: dict[str, Analysis] = {k: v for queued in articles for k, v in unpack(queued.parses).items()}
        self._active: dict[str, dict[Key, Extraction]] = {}

    def compare(self, active: Group, draft: Group) -> list[Match]:
        if active.relation not in self._active:
            self._active[active.relation] = self._apply(active)
        before = after = self._active[active.relation]
        shown = {key: found for key, found in before.items() if found.accepted}
        if draft != active:
            after = self._apply(draft)
            now = {key: found for key, found in after.items() if found.accepted}
            known = {rule.body for rule in active.rules}
            new = tuple(rule._replace(weight=None) for rule in draft.rules if rule.body not in known)
            moved = {key: (shown | now)[key] for key in shown.keys() ^ now.keys()}
            shown = self._apply(Group(draft.relation, new, draft.subjects, draft.objects)) | moved
        return [
            Match(self._articles[key[0]].article, shown[key], before.get(key), after.get(key)) for key in sorted(shown)
        ]

    def _apply(self, group: Group) -> dict[Key, Extraction]:
        if not group.rules:
            return {}
        found = apply_rules(rule_set([group]), self._extractor.ontology, self._documents, self._parse)
        return {
            (at, one.object.start, one.subject.start): one
            for at, document in enumerate(self._documents)
            for one in found[document]
        }

    def _parse(self, sentences: Iterable[Sentence]) -> None:
        self._extractor.parser.parse([one for one in sentences if one.syntax is None], self._parses)


_lock = threading.Lock()


@lru_cache(maxsize=1)
def _extractor(recipe: Recipe) -> Extractor:
    return Extractor(recipe.ontology, recipe.ruleset, recipe.model)


@lru_cache(maxsize=MOST // STEP)
def _batch(recipe: Recipe, articles: tuple[Queued, ...]) -> _Batch:
    return _Batch(_extractor(recipe), articles)
