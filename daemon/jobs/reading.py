"""Reading articles in a worker, which may be on another machine and so is sent all that it needs."""

import gc
import json
import pickle
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from daemon.home import Home
from daemon.jobs.rules import active_rules
from feeds.article import Article
from hiel.ruleset import RuleSet, load_rules
from ontology.errors import InputError
from ontology.model import Ontology, load_ontology
from ontology.records import Extraction, Mention, Reading, Source

if TYPE_CHECKING:
    from hiel.extractor import Extractor

BATCH = 64
MAX_CHARACTERS = 300_000
ARTICLES_PER_EXTRACTOR = 20_000
"""What was worked out about each word is kept, so an extractor that lived for ever would grow for ever."""
YOUNG_OBJECTS = 200_000
"""Between searches for cycles. A batch makes none, and at the usual 700 they take a fifth of its time."""

_thread = threading.local()


@dataclass(frozen=True)
class Recipe:
    """All that decides what is read from an article. It is packed once, and a worker unpacks it once."""

    version: str
    model: str
    packed: bytes

    @cached_property
    def _parts(self) -> tuple[Ontology, RuleSet]:
        parts: tuple[Ontology, RuleSet] = pickle.loads(self.packed)
        return parts

    @property
    def ontology(self) -> Ontology:
        """With the relations that only the rules declare."""
        return self._parts[0]

    @property
    def ruleset(self) -> RuleSet:
        return self._parts[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Recipe, (self.version, self.model, self.packed)


def load_recipe(home: Home, model: str, rules: Path | None = None) -> Recipe:
    ontology = load_ontology(home.ontology)
    ruleset = load_rules(rules or active_rules(home), ontology)
    parts = (ontology.with_relations(ruleset.relations), ruleset)
    recipe = Recipe(f"{ruleset.digest[:12]}-{ontology.digest[:8]}", model, pickle.dumps(parts))
    vars(recipe)["_parts"] = parts
    return recipe


def extractor_for(recipe: Recipe) -> "Extractor":
    from daemon.jobs.rereading import Rereader
    from hiel.extractor import Extractor

    key = (recipe.version, recipe.model)
    if getattr(_thread, "key", None) != key or _thread.articles > ARTICLES_PER_EXTRACTOR:
        gc.set_threshold(YOUNG_OBJECTS)
        _thread.extractor = Extractor(recipe.ontology, recipe.ruleset, model=recipe.model)
        _thread.rereader = Rereader(_thread.extractor, recipe.model)
        _thread.key, _thread.articles = key, 0
    extractor: Extractor = _thread.extractor
    return extractor


def warm_up(recipe: Recipe) -> None:
    """Load spaCy, which is otherwise left until a sentence needs it."""
    extractor = extractor_for(recipe)
    extractor.parser.parse(extractor.annotator.annotate(Source("Ready.")).sentences)


def read(recipe: Recipe, sources: Sequence[Source], to_keep: bool = True) -> list[Reading | str]:
    """For each source its reading, or why it has none."""
    extractor = extractor_for(recipe)
    _thread.articles += len(sources)
    if any(len(source.text) > MAX_CHARACTERS for source in sources):
        problem = f"it is longer than {MAX_CHARACTERS:,} characters: split it into articles"
    else:
        try:
            return [*(_thread.rereader if to_keep else extractor).read(sources)]
        except InputError:
            raise  # such as a missing model, which is no fault of the article
        except Exception as error:  # noqa: BLE001 - whatever one article does, the others must be read
            problem = f"{type(error).__name__}: {error}"
    return (
        [problem] if len(sources) == 1 else [result for source in sources for result in read(recipe, [source], to_keep)]
    )


def extract(recipe: Recipe, everything: bool, articles: Sequence[Article]) -> list[tuple[str, str]]:
    """For each article a line of JSON, and what went wrong if anything did. Written here, to spare the parent."""
    lines = []
    sources = [Source(article.text, article.tags) for article in articles]
    for article, result in zip(articles, read(recipe, sources, to_keep=False), strict=True):
        found, problem = ((), result) if isinstance(result, str) else (result.extractions, "")
        record = {
            "id": article.label,
            "url": article.url,
            "published": article.published and article.published.isoformat().removesuffix("T00:00:00+00:00"),
            "title": article.title or None,
            "text": article.text,
            "facts": [_fact(fact) for fact in found if everything or fact.likely or fact.accepted],
            "error": problem or None,
        }
        lines.append((json.dumps({key: value for key, value in record.items() if value is not None}), problem))
    return lines


def _fact(fact: Extraction) -> dict[str, object]:
    return {
        "relation": fact.relation,
        "subject": _span(fact.subject),
        "object": _span(fact.object),
        "confidence": round(fact.confidence, 4),
        "accepted": fact.accepted,
        "rules": fact.rules,
    }


def _span(mention: Mention) -> dict[str, object]:
    span = {"start": mention.start, "end": mention.end, "text": mention.text}
    if mention.amount:
        return span | {"value": f"{mention.amount.value:f}", "currency": mention.amount.currency}
    return span | {"name": mention.name}
