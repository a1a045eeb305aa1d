"""Invented articles that say one thing in many ways, with their labels."""

import json
from random import Random

from learners.corpus import Fact, Labelled, Span, as_json

STEMS = ("Bram", "Cald", "Dorr", "Elv", "Fenn", "Garr", "Holm", "Jarv", "Kest", "Lorn", "Marl", "Pell", "Rask", "Torv")
GIVEN = ["Alice", "Brian", "Clara", "David", "Emma", "Frank", "Helen", "Peter", "Laura", "Simon"]
TAILS = ("last week", "on Monday", "in the spring", "for years", "since the merger", "according to a filing", "again")

SUPPLIES = (
    "{a} supplies parts to {b} {tail}.",
    "{a} supplies steel to {b} {tail}.",
    "{a} supplies chips to {b} {tail}.",
)
SUES = ("{a} sued {b} {tail}.", "{a} wrote a letter to {b} {tail}.", "{a} hired staff from {b} {tail}.")
CHIEF = ("{a} Chief Executive {p} said that demand was firm {tail}.", "{a} Chief Executive {p} spoke {tail}.")
MOCK_CHIEF = ("{a} Chief Executive {p} is a character in a novel {tail}.", "{a} Chief Executive {p} is a novel's hero.")
STEERS = ("{a} is steered by {p} {tail}.", "{a} has been steered by {p} {tail}.")
SUED_BY = ("{a} is sued by {p} {tail}.", "{a} has been praised by {p} {tail}.")

CEO_RULES = """
GROUP kb:hasCEO subjects = Company objects = Person bias = -4 likely = 0.4 accept = 0.9 ;
+7.00 ($sub, kb:hasCEO, $obj) :- $sub _{0,2} hasCEO _{0,2} $obj ;
+0.50 ($sub, kb:hasCEO, $obj) :- $obj "," hasCEO "of" $sub ;
"""


def article(number, wordings, relation, verdict=None, states=True):
    """With `verdict`, only its one pair is judged. Otherwise it is labelled in full."""
    rng = Random(number)
    first, second, third = (stem + rng.choice(("ex", "ora", "wick", "ton")) for stem in rng.sample(STEMS, 3))
    names = {"a": f"{first} Corp", "b": f"{second} Inc", "p": f"{rng.choice(GIVEN)} {third}"}
    wording = rng.choice(wordings)
    text = f"News in brief, part {number}\n\n" + wording.format(**names, tail=rng.choice(TAILS))
    spans = (
        Span(at := text.index(names[key]), at + len(names[key])) for key in ("a", "b" if "{b}" in wording else "p")
    )
    fact = (Fact(relation, *spans),)
    if verdict is None:
        return Labelled(str(number), text, fact if states else (), frozenset({relation}))
    return Labelled(str(number), text, fact if verdict else (), rejected=() if verdict else fact)


def lesson(relation, true, false, count=36, *, shuffled=False, verdicts=False):
    """Half of the articles are worded as `true`. Shuffled, the labels have nothing to do with the wording."""
    labels = [number % 2 == 0 for number in range(count)]
    if shuffled:  # within each wording, so that no luck in the shuffle leaves something to learn
        for first in (0, 1):
            labels[first::2] = Random(first).sample([at % 2 == 0 for at in range(count // 2)], count // 2)
    return [
        article(number, false if number % 2 else true, relation, label if verdicts else None, label)
        for number, label in enumerate(labels)
    ]


def write(file, articles):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(as_json(one)) + "\n" for one in articles))
    return file
