"""Invented articles whose labels follow a known rule."""

import json
from random import Random

from tests.learners.lessons import GIVEN, STEMS, TAILS

WORDINGS = {
    "{a} CEO {p} spoke {tail}.": [("hasCEO", "a", "p")],
    "{a} CEO {p} met analysts from {b} {tail}.": [("hasCEO", "a", "p")],
    "{b} was praised by {a} CEO {p} {tail}.": [("hasCEO", "a", "p")],
    "{a} sued {p} {tail}.": [],
    "{a} analyst {p} met the CEO {tail}.": [],
    "{p} wrote to {a} {tail}.": [],
    "{a} supplies {b} {tail}.": [("supplies", "a", "b")],
    "{a} sued {b} {tail}.": [],
}


def lines(count=48, first=0):
    """In the corpus format, with spans given by their text."""
    for number in range(first, first + count):
        rng = Random(number)
        a, b, surname = (stem + rng.choice(("ex", "ora", "wick")) for stem in rng.sample(STEMS, 3))
        names = {"a": f"{a} Corp", "b": f"{b} Inc", "p": f"{rng.choice(GIVEN)} {surname}"}
        wording, facts = list(WORDINGS.items())[number % len(WORDINGS)]
        yield {
            "id": str(number),
            "text": f"In brief, part {number}\n\n" + wording.format(**names, tail=rng.choice(TAILS)),
            "facts": [{"relation": name, "subject": names[s], "object": names[o]} for name, s, o in facts],
        }


def write(file, some):
    file.write_text("".join(json.dumps(line) + "\n" for line in some))
    return file
