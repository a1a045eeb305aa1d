"""Questions that an analyst would ask. The SPARQL page offers them, and docs/queries.md shows them."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Example:
    question: str
    query: str


def _read() -> tuple[Example, ...]:
    _, *parts = re.split(r"^## (.*)\n", (Path(__file__).parent / "examples.rq").read_text("utf-8"), flags=re.MULTILINE)
    return tuple(Example(question, query.strip()) for question, query in zip(parts[::2], parts[1::2], strict=True))


EXAMPLES = _read()
