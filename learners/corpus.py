"""Labelled articles, read from JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ontology.errors import InputError
from ontology.text import read_text

MAX_TEXT = 500_000
_PROBLEMS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Fact:
    relation: str
    subject: Span
    object: Span


@dataclass(frozen=True, slots=True)
class Labelled:
    id: str
    text: str
    facts: tuple[Fact, ...] = ()
    complete: frozenset[str] = frozenset()
    """The relations for which every other pair is known to be false."""
    rejected: tuple[Fact, ...] = ()
    """Facts that were judged false."""
    sentences: tuple[tuple[int, int], ...] = ()
    """For scoring alone; where they are missing, our own are used."""
    published: str = ""

    def speaks_of(self, relation: str) -> bool:
        return relation in self.complete or any(fact.relation == relation for fact in self.facts + self.rejected)


def read_corpora(paths: Iterable[Path], relations: Iterable[str] = ()) -> list[Labelled]:
    """Read files and folders of them. Labels for one text are joined, and `relations` settle how names are spelt."""
    spelling = {relation.lower(): relation for relation in relations}
    by_text: dict[str, Labelled] = {}
    for path in paths:
        for file in sorted(path.rglob("*.[jJ][sS][oO][nN][lL]")) if path.is_dir() else [path]:
            for article in _read_file(file, spelling):
                known = by_text.setdefault(article.text, article)
                if known is not article:
                    by_text[article.text] = _joined(known, article)
    return list(by_text.values())


def relations_in(articles: Iterable[Labelled]) -> list[str]:
    return sorted({fact.relation for article in articles for fact in article.facts})


def as_json(article: Labelled) -> dict[str, Any]:
    """The line that `read_corpora` reads back as this article."""

    def span(at: Span) -> dict[str, Any]:
        return {"start": at.start, "end": at.end, "text": article.text[at.start : at.end]}

    def facts(some: Sequence[Fact]) -> list[dict[str, Any]]:
        return [
            {"relation": fact.relation, "subject": span(fact.subject), "object": span(fact.object)} for fact in some
        ]

    optional = {"published": article.published, "rejected": facts(article.rejected), "sentences": article.sentences}
    line = {"id": article.id, "text": article.text, "complete": sorted(article.complete), "facts": facts(article.facts)}
    return line | {key: value for key, value in optional.items() if value}


def _joined(earlier: Labelled, later: Labelled) -> Labelled:
    """Where two lines disagree about a fact, the later stands."""
    facts = [fact for fact in earlier.facts if fact not in later.rejected] + list(later.facts)
    rejected = [fact for fact in earlier.rejected if fact not in later.facts] + list(later.rejected)
    return replace(
        earlier,
        facts=tuple(dict.fromkeys(facts)),
        rejected=tuple(dict.fromkeys(rejected)),
        complete=earlier.complete | later.complete,
    )


def _read_file(file: Path, spelling: dict[str, str]) -> Iterator[Labelled]:
    articles, problems = [], []
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(file)), 1):
        if line.strip():
            try:
                articles.append(_article(json.loads(line), f"{file.name}:{number}", spelling))
            except json.JSONDecodeError as error:
                problems.append(
                    f"{file}:{number}: not JSON ({error.msg}, column {error.colno}); write one article a line"
                )
            except (ValueError, RecursionError) as error:
                problems.append(f"{file}:{number}: {error}")
    if problems:
        more = [f"... and {len(problems) - _PROBLEMS_SHOWN} more"] if len(problems) > _PROBLEMS_SHOWN else []
        raise InputError("\n".join(problems[:_PROBLEMS_SHOWN] + more))
    # A line that does not say what it is complete for is complete for every relation in its file.
    in_file = frozenset(relations_in(article for article, _ in articles))
    return (article if stated else replace(article, complete=in_file) for article, stated in articles)


def _article(line: Any, default_id: str, spelling: dict[str, str]) -> tuple[Labelled, bool]:
    if not isinstance(line, dict) or not isinstance(text := line.get("text"), str):
        raise ValueError('an article must be an object with a "text"')
    if len(text) > MAX_TEXT:
        raise ValueError(f"the text has {len(text):,} characters, and the limit is {MAX_TEXT:,}")
    if line.get("facts") is None and line.get("rejected") is None:
        raise ValueError('"facts" is missing; write "facts": [] for an article that states none')
    lists = {key: line.get(key) or [] for key in ("facts", "rejected", "complete", "sentences")}
    for key, value in lists.items():
        if not isinstance(value, list):
            raise ValueError(f'"{key}" must be a list')
    if not all(isinstance(pair, list) and [type(end) for end in pair] == [int, int] for pair in lists["sentences"]):
        raise ValueError('"sentences" must be pairs of offsets; it may be left out')
    article = Labelled(
        id=str(line.get("id", default_id)),
        text=text,
        facts=tuple(_fact(fact, text, spelling) for fact in lists["facts"]),
        rejected=tuple(_fact(fact, text, spelling) for fact in lists["rejected"]),
        complete=frozenset(_relation(name, spelling) for name in lists["complete"]),
        sentences=tuple((start, end) for start, end in lists["sentences"]),
        published=str(line.get("published") or ""),
    )
    return article, line.get("complete") is not None or line.get("rejected") is not None


def _relation(name: Any, spelling: dict[str, str]) -> str:
    bare = name.strip().removeprefix("kb:") if isinstance(name, str) else ""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,79}", bare):
        raise ValueError(f"{name!r} cannot name a relation: use letters, digits and _, as in foundedBy")
    return spelling.setdefault(bare.lower(), bare)


def _fact(fact: Any, text: str, spelling: dict[str, str]) -> Fact:
    if not isinstance(fact, dict) or not {"relation", "subject", "object"} <= fact.keys():
        raise ValueError('a fact must be an object with "relation", "subject" and "object"')
    subjects, objects = _places(fact["subject"], text, "subject"), _places(fact["object"], text, "object")

    def distance(pair: tuple[Span, Span]) -> tuple[int, bool, int]:
        first, second = sorted(pair, key=lambda span: span.start)
        breaks = len(re.findall(r"\n+|[a-z]{3}[.?!] [A-Z]", text[first.end : second.start + 1]))
        return breaks, breaks > 0 and first is pair[1], second.start - first.end

    # A span given by its text alone is taken where the two stand closest.
    pairs = [(s, o) for s in subjects[:50] for o in objects[:50] if not s.overlaps(o) or len(subjects + objects) == 2]
    if not pairs:
        raise ValueError("the subject and the object are the same words")
    return Fact(_relation(fact["relation"], spelling), *min(pairs, key=distance))


def _places(span: Any, text: str, role: str) -> list[Span]:
    given = span if isinstance(span, dict) else {"text": span}
    start, end, words = given.get("start"), given.get("end"), given.get("text")
    if start is None and end is None:
        if not isinstance(words, str) or not words.strip():
            raise ValueError(f'the {role} needs a "text", or a "start" and an "end"')
        pattern = r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in words.split())
        if places := [Span(*found.span()) for found in re.finditer(rf"(?<!\w){pattern}(?!\w)", text)]:
            return places
        raise ValueError(f"the {role} {words!r} is not in the text")
    if type(start) is not int or type(end) is not int:
        raise ValueError(f"the {role}'s offsets must be whole numbers without quotes, not {start!r} and {end!r}")
    if not 0 <= start < end <= len(text):
        raise ValueError(f"the {role}'s offsets {start!r} to {end!r} are not within the text's {len(text)} characters")
    if words is not None and text[start:end] != words:
        raise ValueError(f"the {role} is {words!r}, but the text at {start} to {end} is {text[start:end][:80]!r}")
    return [Span(start, end)]
