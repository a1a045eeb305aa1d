"""What rules that are being edited find in the stored news, a few articles at a time."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from daemon.jobs.drafts import annotator_for, parser_for, read_draft, trying
from daemon.jobs.reading import Recipe
from daemon.jobs.service import Service
from feeds.article import Article
from hiel.extractor import apply_rules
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
    pairs = read_draft(service, recipe, text)
    end = min(start + STEP, MOST)
    articles = service.store.archive.latest(end + 1, [containing] if containing else ())
    with trying:
        batch = _batches(recipe)(tuple(articles[start:end]))
        matches = [match for active, draft in pairs for match in batch.compare(active, draft)]
    changed = any(active != draft for active, draft in pairs)
    return Preview(matches, changed, min(end, len(articles)), end < min(len(articles), MOST))


class _Batch:
    """Articles that stay annotated while the person types."""

    def __init__(self, recipe: Recipe, articles: Sequence[Queued]) -> None:
        self._recipe, self._articles = recipe, articles
        self._documents = [annotator_for(recipe).annotate(queued.source) for queued in articles]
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
        found = apply_rules(rule_set([group]), self._recipe.ontology, self._documents, self._parse)
        return {
            (at, one.object.start, one.subject.start): one
            for at, document in enumerate(self._documents)
            for one in found[document]
        }

    def _parse(self, sentences: Iterable[Sentence]) -> None:
        parser_for(self._recipe.model).parse([one for one in sentences if one.syntax is None], self._parses)


@lru_cache(maxsize=1)
def _batches(recipe: Recipe) -> Callable[[tuple[Queued, ...]], _Batch]:
    return lru_cache(maxsize=MOST // STEP)(partial(_Batch, recipe))
