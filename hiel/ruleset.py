"""A folder of `.hiel` files: all that decides an extraction, besides the ontology."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from hiel.groups import Group
from hiel.parser import parse_groups
from hiel.printer import print_group
from ontology.errors import InputError
from ontology.model import Ontology, Relation
from ontology.records import KB
from ontology.text import read_text

SHIPPED_RULES = Path(__file__).parent / "shipped"
FORMAT = 1
_STAMP = "# factwire rules, format"


@dataclass(frozen=True)
class RuleSet:
    groups: dict[str, Group]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256("".join(map(print_group, self.groups.values())).encode()).hexdigest()[:16]

    @property
    def relations(self) -> tuple[Relation, ...]:
        """Each relation as its group alone describes it, for those that the ontology does not declare."""
        return tuple(
            Relation(name, name, (*group.subjects, "Name")[0], (*group.objects, "Name")[0])
            for name, group in self.groups.items()
        )


def rule_set(groups: Iterable[Group]) -> RuleSet:
    """Groups of one relation are joined, under the settings of the first that has any."""
    joined: dict[str, Group] = {}
    for group in groups:
        if other := joined.get(group.relation):
            settings = group if replace(other, rules=()) == Group(group.relation) else other
            group = replace(settings, rules=other.rules + group.rules)
        joined[group.relation] = group
    return RuleSet(dict(sorted(joined.items())))


def load_rules(path: Path, ontology: Ontology) -> RuleSet:
    """Read a rule file, or a folder of them."""
    files = [path] if path.is_file() else sorted(path.glob("*.hiel"))
    if not files:
        raise InputError(f"no .hiel files in {path}: name a folder that `factwire learn --out` wrote")
    texts = {file: re.sub(r"\r\n?", "\n", read_text(file)) for file in files}
    groups: list[Group] = []
    # Files with a GROUP come first, since that may declare a relation which the others use.
    for file in sorted(files, key=lambda file: not re.search(r"^\s*GROUP\b", texts[file], re.MULTILINE)):
        if (stamp := re.match(rf"{_STAMP} (\d+)", texts[file])) and int(stamp[1]) > FORMAT:
            raise InputError(
                f"{file} has rule format {stamp[1]}, and this factwire reads up to {FORMAT}: upgrade factwire"
            )
        groups += parse_groups(texts[file], ontology.with_relations(rule_set(groups).relations), str(file))
    return rule_set(groups)


def group_file(group: Group) -> str:
    return f"{_STAMP} {FORMAT}\nPREFIX kb: <{KB}>\n\n{print_group(group)}"


def save_rules(rules: RuleSet, folder: Path) -> None:
    """Write one file for each relation; other files in the folder stay."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, group in rules.groups.items():
            scratch = folder / f".{name}.partial"
            scratch.write_text(group_file(group), encoding="utf-8")
            scratch.replace(folder / f"{name}.hiel")
    except OSError as error:
        raise InputError(f"cannot write rules to {folder}: {error.strerror}") from error
