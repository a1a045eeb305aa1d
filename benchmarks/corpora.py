"""What the shipped rules are learned from, besides the labelled files in the data folder."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.harness import read_records
from learners.corpus import Fact, Labelled, Span
from ontology.model import Ontology

HERE = Path(__file__).parent
_PLACEHOLDER = re.compile(r"\{([A-Z]\d?)\}|\{([a-z]):([^}]*)\}")
_SYLLABLES = ("al", "bor", "cal", "den", "ex", "fin", "gra", "hel", "ko", "lum", "mar", "no", "or", "pra", "ri", "sen")
_ENDINGS = ("ta", "ton", "vex", "lia", "ro", "nix", "dale", "ber", "sky", "mont", "ware", "son")
_TRADES = ("", "", "", " Inc", " Corp", " Group", " Energy", " Bank", " Systems", " Foods", " Motors", " Labs", " Plc")


def archive(data: Path, ontology: Ontology) -> tuple[list[Labelled], list[Labelled]]:
    """The openings of the archive's articles that labels.jsonl has labels for, and its other articles."""
    texts = {record["id"]: record["text"] for record in read_records(data / "news/unlabelled.jsonl.xz")}
    labelled = []
    for line in map(json.loads, (HERE / "labels.jsonl").read_text().splitlines()):
        facts = tuple(Fact(relation, Span(*ends[:2]), Span(*ends[2:])) for relation, *ends in line["facts"])
        text = texts.pop(line["id"])[: line["length"]]
        labelled.append(Labelled(line["id"], text, facts, frozenset(ontology.relations)))
    return labelled, [Labelled(name, text) for name, text in texts.items()]


def written(ontology: Ontology) -> Iterator[Labelled]:
    """The invented items, each with names drawn for its placeholders: some known to the ontology, some made up."""
    known = {
        kind: sorted(
            min(one.names[:2], key=len) for one in ontology.instances.values() if ontology.is_a(one.kind, kind)
        )
        for kind in ("Company", "Product")
    }
    known["given"] = sorted(ontology.forms["GivenName"])
    for file in sorted((HERE / "written").glob("*.txt")):
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            template, _, labels = line.rpartition(" => ")
            text, spans = _fill(template.replace(" // ", "\n\n"), known, Random(line))
            triples = [label.split() for label in labels.split("; ") if label != "-"]
            facts = tuple(Fact(relation, spans[subject], spans[object_]) for relation, subject, object_ in triples)
            yield Labelled(f"{file.stem}:{number}", text, facts, frozenset(ontology.relations))


def _fill(template: str, known: dict[str, list[str]], rng: Random) -> tuple[str, dict[str, Span]]:
    names: dict[str, tuple[str, str]] = {}
    text, spans, done = "", {}, 0
    for found in _PLACEHOLDER.finditer(template):
        key, words = found[1] or found[2], found[3]
        if found[1]:
            words = names.setdefault(key[0], _names(key[0], known, rng))[len(key) - 1]
        text += template[done : found.start()] + words
        spans[key], done = Span(len(text) - len(words), len(text)), found.end()
    return text + template[done:], spans


def _names(letter: str, known: dict[str, list[str]], rng: Random) -> tuple[str, str]:
    """A name in full, and as it is given again."""
    word = ("".join(rng.sample(_SYLLABLES, rng.choice((1, 2)))) + rng.choice(_ENDINGS)).title()
    if letter in "PQR":
        return f"{rng.choice(known['given'])} {word}", word
    if rng.random() < 0.6:
        name = rng.choice(known["Product" if letter in "XYZ" else "Company"])
        return name, name
    return word + ("" if letter in "XYZ" else rng.choice(_TRADES)), word
