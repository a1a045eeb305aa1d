"""The ontology as plain data: classes, instances and relations, read from Turtle files."""

import hashlib
import pickle
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path

from platformdirs import user_cache_path

SHIPPED = Path(__file__).parent / "data"


@dataclass(frozen=True, slots=True)
class Relation:
    """A kind of fact. data/relations.ttl says what each trait means."""

    name: str
    label: str
    domain: str
    range: str
    symmetric: bool = False
    one_owner: bool = False
    new_object_supersedes: bool = False
    new_subject_supersedes: bool = False
    ends: tuple[str, ...] = ()
    stale_after_days: int | None = None
    periodic: bool = False


@dataclass(frozen=True, slots=True)
class Instance:
    iri: str
    kind: str
    """The local name of its narrowest class."""
    label: str
    names: tuple[str, ...]
    """The label, then the other names."""
    tickers: tuple[str, ...] = ()

    def only_resembles(self, name: str) -> bool:
        """ "Samsung Group" shares a nickname with Samsung Electronics, and is something else."""
        short, _, form = name.removesuffix("s").rpartition(" ")
        nickname = (
            short in self.names[1:]
            and short.isalpha()
            and not short.isupper()
            and self.label.rpartition(" ")[0] != short
        )
        return form in ("Group", "Holding") and nickname and not any(form in known for known in self.names)


@dataclass(frozen=True, slots=True)
class Currency:
    code: str
    signs: tuple[str, ...]
    words: tuple[str, ...]
    worth: Decimal


@dataclass(frozen=True)
class Ontology:
    """Concepts go by their local names."""

    ancestors: dict[str, frozenset[str]]
    """Each class, with itself and every class above it."""
    forms: dict[str, tuple[str, ...]]
    """The lexical forms of each class and relation."""
    instances: dict[str, Instance]
    relations: dict[str, Relation]
    currencies: tuple[Currency, ...]
    files: tuple[Path, ...] = ()
    digest: str = field(default="", compare=False)
    """Changes whenever the content of a file does."""

    def is_a(self, kind: str, other: str) -> bool:
        return kind == other or other in self.ancestors.get(kind, ())

    def concepts(self) -> set[str]:
        return {*self.ancestors, *self.instances, *self.relations}

    def with_relations(self, relations: Iterable[Relation]) -> "Ontology":
        """Add relations; what the ontology already declares stands."""
        return replace(self, relations={relation.name: relation for relation in relations} | self.relations)


def load_ontology(*folders: Path) -> Ontology:
    """Read the shipped ontology and the `*.ttl` files in `folders`, which need not exist."""
    files = tuple(file for folder in (SHIPPED, *folders) for file in sorted(folder.glob("*.[tT][tT][lL]")))
    readers = [Path(__file__).with_name(name) for name in ("model.py", "turtle.py", "text.py")]
    digest = hashlib.sha256(b"\0".join(file.read_bytes() for file in (*readers, *files))).hexdigest()[:24]
    # rdflib takes seconds over thousands of names, and every command and worker needs them.
    cached = user_cache_path("factwire") / f"ontology-{digest}.pickle"
    try:
        ontology: Ontology = pickle.loads(cached.read_bytes())
    except (OSError, EOFError, pickle.UnpicklingError):
        from ontology.turtle import read_turtle

        ontology = read_turtle(files)
        try:
            cached.parent.mkdir(parents=True, exist_ok=True)
            cached.write_bytes(pickle.dumps(ontology))
        except OSError:
            pass  # a read-only cache only costs time
    return replace(ontology, files=files, digest=digest)
