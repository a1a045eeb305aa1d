"""Records in plain words, as template filters. Each returns text, which the templates escape."""

import re
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from jinja2 import pass_context
from jinja2.runtime import Context

from daemon.spelling import counted
from ontology.model import Relation
from ontology.records import Amount, Extraction
from store.records import Evidence, Fact

_SCALES = ((12, "trillion"), (9, "billion"), (6, "million"))
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))
_PERIODS = {"nine-months": "nine months", "half": "half-year", **{f"q{n}": f"Q{n}" for n in range(1, 5)}}
_RULE = re.compile(r"([+-][\d.]+(?:e[+-]?\d+)?)? ?\(\$sub, \S+ \$obj\) :- (.*) ;")
_RULE_PART = re.compile(r'(?P<word>~?"(?:[^"\\]|\\.)*")|(?P<argument>\$\w+)|\b(?P<key>AND|UNLESS|PATH|HEADS|ARTICLE)\b')


class Piece(NamedTuple):
    text: str
    role: str = ""


def sentence(message: str) -> str:
    """Messages are written to follow "error:". One that opens with a name in code keeps its case."""
    opens_with_word = re.match(r"[a-z]+( |$)", message)
    return message[0].upper() + message[1:] if opens_with_word else message


def spaced(name: str) -> str:
    """hasFounder is "has founder", and NASDAQCompany "NASDAQ company"."""
    words = re.findall(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z\d]+|[A-Z]", name)
    return " ".join(word if len(word) > 1 and word.isupper() else word.lower() for word in words) or name


def relation_label(relations: Mapping[str, Relation], name: str) -> str:
    label = relations[name].label if name in relations else name
    return spaced(label) if label == name else label


@pass_context
def _relation(context: Context, name: str) -> str:
    return relation_label(context["relations"], name)


def inverse(label: str) -> str:
    """The relation as its object sees it."""
    verb, _, rest = label.partition(" ")
    be = {"has": "is", "had": "was"}.get(verb)
    return f"{be} {rest} of" if be and rest else f"← {label}"


def money(amount: Amount) -> str:
    for power, word in _SCALES:
        if abs(amount.value) >= 10**power:
            return f"{amount.value.scaleb(-power).normalize():,f} {word} {amount.currency}"
    value = amount.value.normalize()
    exact = f"{value:,f}"
    return f"{f'{value:,.2f}' if exact[-2:-1] == '.' else exact} {amount.currency}"


def figure(fact: Fact) -> str:
    """Which figure an amount is: "net, Q3"."""
    known = (part for part in (fact.measure, fact.period) if part and part != "unknown")
    return ", ".join(_PERIODS.get(part, part) for part in known)


def percent(share: float) -> str:
    """Only certainty reads as 100%."""
    return f"{share:.0%}" if share >= 1 or share < 0.99 else "99%"


def day(moment: datetime | None) -> str:
    return f"{moment.day} {moment:%b %Y}" if moment else "undated"


def span(seconds: float) -> str:
    unit, size = next((it for it in _UNITS if seconds >= it[1]), _UNITS[-1])
    return counted(int(seconds // size), unit)


def ago(seconds: float | None) -> str:
    if seconds is None:
        return "never"
    passed = time.time() - seconds
    if passed > 14 * 86_400:
        return day(datetime.fromtimestamp(seconds, UTC))
    return f"{span(passed)} ago" if passed >= 60 else "just now"


def host(address: str | None) -> str:
    return urlsplit(address or "").netloc.removeprefix("www.")


def segment(name: str) -> str:
    return quote(name, safe="")


def marked(found: Evidence | Extraction, quoted: str | None = None) -> Iterator[Piece]:
    """The sentence in pieces. A subject from an earlier sentence leads it, as "Acme …"."""
    text, (base, end) = found.quote if isinstance(found, Evidence) else quoted or "", found.sentence
    at = 0
    if not base <= found.subject.start < end:
        yield from (Piece(found.subject.text, "subject"), Piece(" … "))
    for mention, role in sorted([(found.subject, "subject"), (found.object, "object")], key=lambda it: it[0].start):
        if base + at <= mention.start < end:
            yield Piece(text[at : mention.start - base])
            at = mention.end - base
            yield Piece(text[mention.start - base : at], role)
    yield Piece(text[at:])


def rule_parts(rule: str) -> tuple[float | None, str]:
    """The weight and the pattern of a printed rule."""
    whole = _RULE.fullmatch(rule)
    weight, body = whole.groups() if whole else (None, rule)
    return float(weight) if weight else None, body


def coloured(pattern: str) -> Iterator[Piece]:
    at = 0
    for part in _RULE_PART.finditer(pattern):
        yield from (Piece(pattern[at : part.start()]), Piece(part[0], part.lastgroup or ""))
        at = part.end()
    yield Piece(pattern[at:])


_PLAIN = (
    ago,
    coloured,
    counted,
    day,
    figure,
    host,
    marked,
    money,
    percent,
    rule_parts,
    segment,
    sentence,
    spaced,
    span,
)
FILTERS: dict[str, Any] = {"relation": _relation} | {it.__name__: it for it in _PLAIN}
