"""Versions of the rules, and which is in force.

A version is a numbered folder that appears whole. It counts once index.json, which is replaced in one step, names it.
"""

import difflib
import hashlib
import json
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from filelock import FileLock

from daemon.home import Home, write_private
from daemon.spelling import spelt
from hiel.groups import Group
from hiel.parser import parse_groups
from hiel.printer import print_group, print_rule
from hiel.ruleset import SHIPPED_RULES, RuleSet, load_rules, rule_set, save_rules
from hiel.tree import Rule
from ontology.errors import InputError
from ontology.model import load_ontology
from ontology.text import read_text

if TYPE_CHECKING:
    from daemon.jobs.service import Service

FORMAT = 1
REFUSED_KEPT = 20
_INDEX, _LINEAGE, _DRAFT = "index.json", "lineage.json", ".draft"


@dataclass(frozen=True)
class Score:
    """F1 on labels that neither version had been taught, and on the regression corpus where it has the relation."""

    before: float
    after: float
    regression_before: float | None
    regression_after: float | None
    facts: int
    kept: bool
    reason: str
    mistakes_before: int = 0
    mistakes_after: int = 0
    """Wrong and missed facts. Unlike F1, they show progress on labels that are all rejections."""


@dataclass(frozen=True)
class Version:
    number: int
    created: float | None
    origin: Literal["shipped", "retrained", "edited"]
    parent: int | None
    promoted: bool
    reason: str
    relations: Sequence[str] = ()
    scores: Mapping[str, Score] = field(default_factory=dict)
    active: bool = False


@dataclass(frozen=True)
class Lineage:
    """Where a version's rules come from. A rule that is not listed as learned is the user's, however it got there."""

    learned: Sequence[str]
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each relation, the keys of the labelled articles that it has been taught."""
    homegrown: Sequence[str] = ()
    """The relations that were learned from those alone."""

    def written(self, rules: RuleSet) -> set[Rule]:
        learned = set(self.learned)
        return {rule for group in rules.groups.values() for rule in group.rules if _key(rule) not in learned}


@dataclass(frozen=True)
class Base:
    """The version that a new one starts from."""

    number: int
    rules: RuleSet
    lineage: Lineage


_SHIPPED = Version(0, None, "shipped", None, True, "came with factwire")


def _key(rule: Rule) -> str:
    return hashlib.sha256(print_rule(rule).encode()).hexdigest()[:12]


def keys_of(groups: Iterable[Group], but: Iterable[Rule] = ()) -> list[str]:
    return sorted({_key(rule) for group in groups for rule in group.rules} - set(map(_key, but)))


def versions(home: Home) -> list[Version]:
    """Newest first."""
    file = home.rules / _INDEX
    if not file.exists():
        return [replace(_SHIPPED, active=True)]
    try:
        index = json.loads(read_text(file))
        if index["format"] != FORMAT:
            raise InputError(f"{file} has format {index['format']}, and this factwire reads {FORMAT}: upgrade factwire")
        listed = [
            Version(**entry | {"scores": {name: Score(**score) for name, score in entry["scores"].items()}})
            for entry in index["versions"]
        ]
        [active] = (one for one in (*listed, _SHIPPED) if one.number == index["active"])
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{file} is damaged: restore it, or delete it to return to the shipped rules") from None
    return [replace(one, active=one is active) for one in (*listed, _SHIPPED)]


def _write_index(home: Home, listed: Iterable[Version], active: int) -> None:
    entries = [{key: value for key, value in asdict(one).items() if key != "active"} for one in listed if one.number]
    write_private(home.rules / _INDEX, json.dumps({"format": FORMAT, "active": active, "versions": entries}, indent=1))


def version(home: Home, number: int | None = None) -> Version:
    """By default, the active one."""
    for one in versions(home):
        if one.number == number or (number is None and one.active):
            return one
    raise InputError(f"there is no version {number} of the rules: `factwire rules` lists them")


def active_version(home: Home) -> int:
    return version(home).number


def folder_of(home: Home, number: int) -> Path:
    return home.rules / f"{number:04}" if number else SHIPPED_RULES


def active_rules(home: Home) -> Path:
    return folder_of(home, active_version(home))


def load_version(home: Home, number: int | None = None) -> Base:
    number = version(home, number).number
    rules = load_rules(folder_of(home, number), load_ontology(home.ontology))
    if not number:
        return Base(0, rules, Lineage(keys_of(rules.groups.values())))
    file = folder_of(home, number) / _LINEAGE
    try:
        return Base(number, rules, Lineage(**json.loads(read_text(file))))
    except (json.JSONDecodeError, TypeError):
        raise InputError(f"{file} is damaged: restore it, or use `factwire rules rollback`") from None


@contextmanager
def _changing(home: Home) -> Iterator[None]:
    home.rules.mkdir(parents=True, exist_ok=True)
    with FileLock(home.rules / ".lock"):
        yield


def add_version(home: Home, base: Base, groups: Sequence[Group], lineage: Lineage, about: Version) -> Version:
    """`groups` replace those of `base`. If `about` says that it is promoted, it is in force on return."""
    with _changing(home):
        now = load_version(home)
        if (now.number, now.rules.digest) != (base.number, base.rules.digest):
            raise InputError("the active rules were changed meanwhile, and stay as they are: try again")
        listed, draft = versions(home), home.rules / _DRAFT
        taken = (int(folder.name) for folder in home.rules.iterdir() if folder.name.isdecimal())
        number = 1 + max(listed[0].number, max(taken, default=0))
        rules = rule_set((base.rules.groups | {group.relation: group for group in groups}).values())
        shutil.rmtree(draft, ignore_errors=True)
        save_rules(rules, draft)
        learned = sorted(set(lineage.learned) & set(keys_of(rules.groups.values())))
        write_private(draft / _LINEAGE, json.dumps(asdict(replace(lineage, learned=learned))))
        draft.rename(folder_of(home, number))
        relations = sorted(group.relation for group in groups)
        new = replace(about, number=number, created=time.time(), parent=base.number, relations=relations)
        parents = {one.parent for one in (new, *listed)}
        stale = [one for one in (new, *listed) if not one.promoted and one.number not in parents][REFUSED_KEPT:]
        _write_index(home, (one for one in (new, *listed) if one not in stale), number if new.promoted else base.number)
        for one in stale:
            shutil.rmtree(folder_of(home, one.number), ignore_errors=True)
    return replace(new, active=new.promoted)


def activate(home: Home, number: int | None = None) -> Version:
    """By default, the active version's parent. It needs no service, which broken rules would keep from starting."""
    with _changing(home):
        if number is None and (number := version(home).parent) is None:
            raise InputError("the shipped rules are in force, so there is nothing to roll back to")
        load_version(home, number)
        _write_index(home, versions(home), number)
    return version(home)


def roll_back(service: "Service", number: int | None = None) -> Version:
    active = activate(service.home, number)
    service.refresh()
    return active


def edited(rules: RuleSet, groups: Iterable[Group]) -> list[Group]:
    """A group with settings replaces the one in `rules`. Rules that came without a GROUP statement join it."""
    changed = []
    for group in groups:
        old = rules.groups.get(group.relation)
        if old and replace(group, rules=()) == Group(group.relation):
            bodies = {rule.body for rule in group.rules}
            group = replace(old, rules=(*group.rules, *(rule for rule in old.rules if rule.body not in bodies)))
        changed.append(group)
    return changed


def save_groups(service: "Service", groups: Sequence[Group], reason: str = "", learned: bool = False) -> Version:
    """With `learned` the rules came from a learner, so retraining may change them."""
    if not groups:
        raise InputError("there is no rule to save: a rule reads ($sub, kb:relation, $obj) :- pattern ;")
    base = load_version(service.home)
    changed = [
        group
        for group in edited(base.rules, groups)
        if group.relation not in base.rules.groups
        or print_group(group) != print_group(base.rules.groups[group.relation])
    ]
    if not changed:
        raise InputError(f"version {base.number} has these rules already")
    lineage = base.lineage
    if learned:
        names = {group.relation for group in changed}
        lineage = Lineage(
            [*lineage.learned, *keys_of(groups)],
            {name: keys for name, keys in lineage.labels.items() if name not in names},
            [name for name in lineage.homegrown if name not in names],
        )
    about = Version(0, None, "edited", None, True, " ".join(reason.split())[:500] or "saved by the user")
    saved = add_version(service.home, base, changed, lineage, about)
    service.refresh()
    return saved


def save_edit(service: "Service", text: str, reason: str = "") -> Version:
    return save_groups(service, parse_text(service, text), reason)


def save_files(service: "Service", path: Path, reason: str, learned: bool) -> Version:
    return save_groups(service, list(load_rules(path, service.recipe.ontology).groups.values()), reason, learned)


def parse_text(service: "Service", text: str) -> list[Group]:
    """As a browser sends it."""
    return parse_groups(text.replace("\r\n", "\n"), service.recipe.ontology)


def group_text(service: "Service", relation: str, number: int | None = None) -> str:
    rules = service.recipe.ruleset if number is None else load_version(service.home, number).rules
    if relation in rules.groups:
        return print_group(rules.groups[relation])
    known = service.recipe.ontology.relations.get(relation)
    group = Group(relation, (), (known.domain if known else "Company",), (known.range if known else "Name",))
    return f'{print_group(group)}\n# ($sub, kb:{relation}, $obj) :- $sub "was" "founded" "by" $obj ;\n'


def diff(home: Home, old: int, new: int, relation: str | None = None) -> str:
    sides = [load_version(home, number).rules.groups for number in (old, new)]
    names = sorted({*sides[0], *sides[1]})
    lines: list[str] = []
    for name in [spelt(relation, names)] if relation else names:
        before, after = (
            [line for line in print_group(side[name]).splitlines() if line] if name in side else [] for side in sides
        )
        lines += difflib.unified_diff(before, after, f"{old}/{name}.hiel", f"{new}/{name}.hiel", n=0, lineterm="")
    return "".join(f"{line}\n" for line in lines)
