"""People's verdicts and labelled articles: a file in training/review/ for each, and their effect on the graph."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from daemon.home import Home, write_private
from daemon.spelling import respelt, spelt
from feeds.article import Article
from learners.corpus import Fact, Labelled, Span, as_json, read_corpora
from ontology.amounts import Money
from ontology.errors import InputError
from ontology.text import read_text
from store.records import Evidence

if TYPE_CHECKING:
    from daemon.jobs.service import Service

Kind = Literal["verdict", "article"]
Decide = Callable[[], int]
SUFFIXES = (".jsonl", ".ndjson", ".json")
MAX_FACTS = 500
_labelling = threading.RLock()


@dataclass(frozen=True)
class Label:
    id: str
    made: float
    kind: Kind
    article_id: str
    title: str
    labelled: Labelled
    decisions: Sequence[int]


@dataclass(frozen=True)
class Training:
    articles: list[Labelled]
    problems: list[str]
    """One for each file that was left out."""


def _review(home: Home) -> Path:
    return home.training / "review"


def training_files(home: Home) -> list[Path]:
    """The review's come last, so that where labels disagree, they stand."""
    files = (file for file in home.training.rglob("*") if file.suffix.lower() in SUFFIXES and file.is_file())
    shown = (file for file in files if not any(part[0] == "." for part in file.relative_to(home.training).parts))
    return sorted(shown, key=lambda file: (file.parent == _review(home), file))


def read_training(home: Home, relations: Iterable[str] = ()) -> Training:
    files, relations, problems = training_files(home), list(relations), []
    with suppress(InputError):
        return Training(read_corpora(files, relations), [])
    for file in list(files):
        try:
            read_corpora([file])
        except InputError as error:
            files.remove(file)
            problems.append(f"{error}\n{file.name} is left out until it is mended, or its copying is finished")
    return Training(read_corpora(files, relations), problems)


def _read_label(file: Path) -> Label | None:
    """None for a file that is not ours. If it is broken, `read_training` reports it."""
    with suppress(InputError, ValueError, KeyError, TypeError):
        line, [labelled] = json.loads(read_text(file)), read_corpora([file])
        made = int(file.stem.partition("-")[0]) / 1e9
        return Label(file.stem, made, line["kind"], labelled.id, line["title"], labelled, line["decisions"])
    return None


def _tag(article_id: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "", article_id)[:32]


def recent(home: Home, limit: int = 50, article_id: str | None = None) -> list[Label]:
    """Newest first."""
    files = sorted(_review(home).glob(f"*-{_tag(article_id) if article_id else '*'}.jsonl"), reverse=True)
    labels = filter(None, map(_read_label, files))
    return list(islice((label for label in labels if article_id in (None, label.article_id)), limit))


def _record(service: "Service", kind: Kind, article: Article, labelled: Labelled, steps: Iterable[Decide]) -> str:
    """The file comes first: after a crash the graph then still asks for the verdict, and no label is missing."""
    file = _review(service.home) / f"{time.time_ns()}-{_tag(article.id)}.jsonl"
    decisions: list[int] = []
    line = as_json(labelled) | {"kind": kind, "title": article.title, "decisions": decisions}
    with _labelling:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_private(file, json.dumps(line) + "\n")
        try:
            decisions.extend(step() for step in steps)
            write_private(file, json.dumps(line) + "\n")
        except Exception:
            file.unlink()
            for decision in decisions:
                service.store.undo(decision)
            raise
    return file.stem


def undo(service: "Service", label_id: str) -> None:
    with _labelling:
        file = _review(service.home) / f"{label_id}.jsonl"
        if not re.fullmatch(r"\d{1,20}-\w{0,32}", label_id) or (label := _read_label(file)) is None:
            raise InputError(f"there is no label {label_id}: it may have been undone already")
        for decision in label.decisions:
            with suppress(InputError):  # it was undone by its own number
                service.store.undo(decision)
        file.unlink()


def _article(service: "Service", article_id: str) -> Article:
    if (article := service.store.archive.article(article_id)) is None:
        raise InputError(f"there is no article {article_id}")
    return article


def _labelled(
    article: Article, facts: Iterable[Fact] = (), rejected: Iterable[Fact] = (), complete: Iterable[str] = ()
) -> Labelled:
    published = article.published.date().isoformat() if article.published else ""
    return Labelled(article.id, article.text, tuple(facts), frozenset(complete), tuple(rejected), (), published)


def as_fact(relation: str, evidence: Evidence) -> Fact:
    return Fact(relation, *(Span(at.start, at.end) for at in (evidence.subject, evidence.object)))


def _shown(service: "Service", fact_id: str, article_id: str | None) -> tuple[Article, Fact]:
    """The sentence that the person was shown: the fact's best evidence."""
    fact = service.store.read.fact(fact_id)
    evidence = next((e for e in (fact.evidence if fact else ()) if article_id in (None, e.article.id)), None)
    if fact is None or evidence is None:
        raise InputError(f"there is no fact {fact_id}: new rules or a merge may have replaced it, so look it up again")
    article = _article(service, evidence.article.id)
    if not article.text.startswith(evidence.quote, evidence.sentence[0]):
        raise InputError(f"{article.title!r} has been edited since this sentence was read: label the article instead")
    return article, as_fact(fact.relation, evidence)


def _named(facts: Iterable[Fact], known: Iterable[str]) -> list[Fact]:
    """With their relations spelt as the known ones are."""
    names, named = set(known), []
    for fact in facts:
        names.add(name := respelt(fact.relation, names))
        named.append(Fact(name, fact.subject, fact.object))
    return list(dict.fromkeys(named))


def _stating(service: "Service", article: Article, fact: Fact) -> Decide:
    subject, target = ((span.start, span.end) for span in (fact.subject, fact.object))
    for start, end in (subject, target):
        if not 0 <= start < end <= len(article.text):
            raise InputError(f"characters {start} to {end} are not words of the article")
    if fact.subject.overlaps(fact.object):
        raise InputError("the subject and the object overlap: choose two different names")
    money = Money(service.store.ontology.currencies)
    sums = re.finditer(rf"(?<![\w.,])(?:{money.pattern})", article.text)
    # A selection that misses the sign or the scale still means the whole amount.
    amount = next((money.read(found[0]) for found in sums if Span(*found.span()).overlaps(fact.object)), None)
    return partial(service.store.state_fact, article.id, fact.relation, subject, target, amount)


def judge(service: "Service", fact_id: str, accept: bool, article_id: str | None = None) -> str:
    article, fact = _shown(service, fact_id, article_id)
    labelled = _labelled(article, [fact]) if accept else _labelled(article, rejected=[fact])
    return _record(service, "verdict", article, labelled, [partial(service.store.judge, fact_id, accept, article.id)])


def correct(service: "Service", fact_id: str, article_id: str, fact: Fact) -> str:
    article, wrong = _shown(service, fact_id, article_id)
    [right] = _named([fact], service.store.ontology.relations)
    steps: list[Decide] = [partial(service.store.judge, fact_id, False, article.id), _stating(service, article, right)]
    return _record(service, "verdict", article, _labelled(article, [right], {wrong} - {right}), steps)


def label_article(
    service: "Service", article_id: str, facts: Sequence[Fact], complete: Iterable[str] | None = None
) -> str:
    """`facts` are all that the article states of the `complete` relations: by default, of every relation."""
    if len(facts) > MAX_FACTS:
        raise InputError(f"an article can have {MAX_FACTS} labelled facts, and this one has {len(facts):,}")
    if (story := service.store.read.story(article_id)) is None:
        raise InputError(f"there is no article {article_id}")
    known = [*service.store.ontology.relations, *(fact.relation for fact in story.facts)]
    facts = _named(facts, known)
    known += (fact.relation for fact in facts)
    relations = {spelt(name, known) for name in (known if complete is None else complete)}
    rejected: list[Fact] = []
    steps: list[Decide] = []
    for found in (fact for fact in story.facts if fact.relation in relations):
        shown = [as_fact(found.relation, e) for e in found.evidence if e.likely or e.accepted or e.verdict]
        rejected += (fact for fact in shown if fact not in facts)
        # That this article does not state a fact says nothing against others that do.
        whole = service.store.read.fact(found.id) or found
        elsewhere = any(e.article.id != article_id and (e.likely or e.verdict) for e in whole.evidence)
        if shown and not elsewhere and not set(shown) & set(facts):
            steps.append(partial(service.store.judge, found.id, False, article_id))
    steps += (_stating(service, story.article, fact) for fact in facts)
    with _labelling:
        earlier = [label for label in recent(service.home, MAX_FACTS, article_id) if label.kind == "article"]
        labelled = _labelled(story.article, facts, dict.fromkeys(rejected), relations)
        label_id = _record(service, "article", story.article, labelled, steps)
        for label in earlier:
            if label.labelled.complete <= relations:
                undo(service, label.id)
    return label_id
