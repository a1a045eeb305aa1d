"""More lexical forms for a concept, from WordNet's synonyms and hyponyms."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rdflib import SKOS, Graph, Literal, URIRef

from ontology.errors import InputError
from ontology.model import SHIPPED, Ontology
from ontology.text import read_text
from ontology.turtle import KB, local_name


@dataclass(frozen=True, slots=True)
class Synset:
    words: tuple[str, ...]
    hyponyms: tuple[int, ...]
    meaning: str


class Lexicon:
    """One part of speech, read from its index and data files (`man 5 wndb`)."""

    def __init__(self, folder: Path, part: str) -> None:
        self.part = part
        self._folder = folder
        try:
            index = (folder / f"index.{part}").read_text("utf-8", "replace")
            self._data = (folder / f"data.{part}").read_bytes()
        except OSError as error:
            raise InputError(
                f"cannot read {error.filename}: {error.strerror}. Give the folder that holds WordNet's index.noun"
            ) from error
        self._entries = dict(line.partition(" ")[::2] for line in index.splitlines() if not line.startswith(" "))

    def look_up(self, form: str) -> tuple[int, list[int]]:
        """How many of a form's senses were met in WordNet's corpus, and the offsets of all, commonest first."""
        fields = self._entries.get("_".join(form.lower().split()), "").split()
        if not fields:
            return 0, []
        try:
            attested, *offsets = map(int, fields[4 + int(fields[2]) :])
        except (ValueError, IndexError) as error:
            raise InputError(f"{self._folder / f'index.{self.part}'} is damaged at {form!r}") from error
        return attested, offsets

    def synset(self, offset: int) -> Synset:
        line = self._data[offset : self._data.find(b"\n", offset)].decode("utf-8", "replace")
        head, _, gloss = line.partition("|")
        fields = head.split()
        try:
            if int(fields[0]) != offset:
                raise ValueError(offset)
            end = 4 + 2 * int(fields[3], 16)
            pointers = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
            # "~i" is left out: it points at individuals, whose names are no words for the class.
            hyponyms = tuple(int(fields[at + 1]) for at in pointers if fields[at] == "~")
        except (ValueError, IndexError) as error:
            raise InputError(
                f"{self._folder / f'data.{self.part}'} has no entry at byte {offset}: "
                "it is damaged, or its line ends were changed"
            ) from error
        words = tuple(word.replace("_", " ") for word in fields[4:end:2])
        return Synset(words, hyponyms, " ".join(gloss.partition(";")[0].split()))

    def words_under(self, offset: int, depth: int) -> Iterator[str]:
        """The words of a synset, then those of its hyponyms, `depth` levels down."""
        seen: set[int] = set()
        level = {offset}
        while level and depth >= 0:
            seen |= level
            synsets = [self.synset(at) for at in sorted(level)]
            yield from (word for synset in synsets for word in synset.words)
            level = {below for synset in synsets for below in synset.hyponyms} - seen
            depth -= 1


def extend_forms(folder: Path, ontology: Ontology, concepts: Sequence[str], depth: int = 1, senses: int = 1) -> str:
    """Turtle that gives classes and relations more forms: one statement a sense, so that it is easy to prune."""
    names = dict.fromkeys(_concept(ontology, concept) for concept in concepts)
    nouns, verbs = Lexicon(folder, "noun"), Lexicon(folder, "verb")
    blocks = [f"@prefix kb: <{KB}> .\n@prefix skos: <{SKOS}> ."]
    iris = _own_iris(ontology.files)
    for name in names:
        iri = iris.get(name, KB[name])
        subject = f"kb:{name}" if iri == KB[name] and name.isalnum() else iri.n3()
        # The forms of other classes describe things, so they are nouns.
        lexicons = (nouns, verbs) if name in ontology.relations or ontology.is_a(name, "Term") else (nouns,)
        found = [
            f"# {source}\n{subject} skos:altLabel {', '.join(Literal(word).n3() for word in words)} ."
            for source, words in _new_forms(lexicons, ontology.forms[name], depth, senses)
        ]
        blocks += found or [f"# WordNet adds nothing to {name}."]
    return "\n\n".join(blocks) + "\n"


def _new_forms(
    lexicons: Sequence[Lexicon], forms: Sequence[str], depth: int, senses: int
) -> Iterator[tuple[str, list[str]]]:
    known = set(forms)
    # Where a word is as common as a noun as it is as a verb ("ship"), the concept's other words decide.
    lexicons = sorted(lexicons, key=lambda each: -sum(each.look_up(form)[0] for form in forms))
    for form in forms:
        entries = {lexicon: entry for lexicon in lexicons if (entry := lexicon.look_up(form))[1]}
        if not entries:
            continue
        # The commoner part of speech stands, or "launch" would be a boat.
        lexicon = max(entries, key=lambda each: entries[each][0])
        for offset in entries[lexicon][1][:senses]:
            words = [word for word in dict.fromkeys(lexicon.words_under(offset, depth)) if word not in known]
            known.update(words)
            if words:
                yield f"{' '.join(form.split())} ({lexicon.part}): {lexicon.synset(offset).meaning}", words


def _concept(ontology: Ontology, given: str) -> str:
    name = given.removeprefix("kb:")
    if name in ontology.forms:
        return name
    if name in ontology.instances:
        raise InputError(f"{name} is a name, which WordNet would confuse with its namesakes: give a class or relation")
    spelling = {known.lower(): known for known in ontology.forms}
    close = difflib.get_close_matches(name.lower(), spelling, n=1)
    hint = f": did you mean {spelling[close[0]]}?" if close else ""
    raise InputError(f"the ontology has no class or relation {name!r}{hint}")


def _own_iris(files: Sequence[Path]) -> dict[str, URIRef]:
    """An Ontology keeps local names only, and users may declare their concepts in a namespace of their own."""
    graph = Graph()
    for file in files:
        if file.parent != SHIPPED:
            graph.parse(data=read_text(file), format="turtle")
    return {local_name(node): node for node in graph.subjects() if isinstance(node, URIRef)}
