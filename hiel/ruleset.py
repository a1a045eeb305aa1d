"""A folder of `.hiel` files: all that decides an extraction, besides the ontology."""

import hashlib
import pickle
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from platformdirs import user_cache_path

from hiel.groups import Group
from hiel.printer import print_group
from ontology.errors import InputError
from ontology.model import Ontology, Relation
from ontology.records import KB
from ontology.text import read_text

SHIPPED_RULES = Path(__file__).parent / "shipped"
FORMAT = 1
_STAMP = "# factwire rules, format"
_WORTH_CACHING = 20_000
"""Characters of rules."""
_CACHED = 8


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
    """Groups of one relation are joined: all their rules and classes, under the numbers of the first that sets any."""
    joined: dict[str, Group] = {}
    for group in groups:
        if other := joined.get(group.relation):
            first, second = (other, group) if _numbers(other) or not _numbers(group) else (group, other)
            group = replace(
                first,
                rules=other.rules + group.rules,
                subjects=tuple(dict.fromkeys(first.subjects + second.subjects)),
                objects=tuple(dict.fromkeys(first.objects + second.objects)),
            )
        joined[group.relation] = group
    return RuleSet(dict(sorted(joined.items())))


def _numbers(group: Group) -> Group | None:
    """Its bias and thresholds alone, unless they are the defaults."""
    bare = replace(group, rules=(), subjects=(), objects=())
    return None if bare == Group(group.relation) else bare


def load_rules(path: Path, ontology: Ontology) -> RuleSet:
    """Read a rule file, or a folder of them."""
    # A leading dot marks what editors and archivers leave beside a file.
    files = [path] if path.is_file() else sorted(path.glob("[!.]*.[hH][iI][eE][lL]"))
    if not files:
        raise InputError(f"no .hiel files in {path}: name a rule file, or a folder that `factwire learn --out` wrote")
    texts = {file: re.sub(r"\r\n?", "\n", read_text(file)) for file in files}
    if sum(map(len, texts.values())) < _WORTH_CACHING:
        return _parse(texts, ontology)
    # Parsing thousands of rules takes seconds, and every command and worker needs them.
    code = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.*"))]
    read = [text.encode(errors="replace") for text in (*texts.values(), ontology.digest, *ontology.relations)]
    digest = hashlib.sha256(b"\0".join(code + read)).hexdigest()[:24]
    cached = user_cache_path("factwire") / f"rules-{digest}.pickle"
    try:
        rules: RuleSet = pickle.loads(cached.read_bytes())
    except (OSError, EOFError, pickle.UnpicklingError):
        rules = _parse(texts, ontology)
        _ = rules.digest  # kept with them
        with suppress(OSError):  # a read-only cache only costs time
            cached.parent.mkdir(parents=True, exist_ok=True)
            cached.write_bytes(pickle.dumps(rules))
            for old in sorted(cached.parent.glob("rules-*.pickle"), key=lambda file: -file.stat().st_mtime)[_CACHED:]:
                old.unlink()
    return rules


def _parse(texts: dict[Path, str], ontology: Ontology) -> RuleSet:
    from hiel.parser import parse_groups  # Lark is slow to import

    groups: list[Group] = []
    settings: dict[str, tuple[Group, Path]] = {}
    mistakes = []
    # Files with a GROUP come first, since that may declare a relation which the others use.
    for file in sorted(texts, key=lambda file: not re.search(r"^[ \t]*GROUP\b", texts[file], re.MULTILINE)):
        if (stamp := re.match(rf"\s*{_STAMP} (\d{{1,9}})", texts[file])) and int(stamp[1]) > FORMAT:
            raise InputError(
                f"{file} has rule format {stamp[1]}, and this factwire reads up to {FORMAT}: upgrade factwire"
            )
        try:
            found = parse_groups(texts[file], ontology.with_relations(rule_set(groups).relations), str(file))
        except InputError as error:
            mistakes.append(str(error))
            continue
        groups += found
        for own in filter(None, map(_numbers, found)):
            first, where = settings.setdefault(own.relation, (own, file))
            if first != own:
                mistakes.append(f"{where} and {file} both set the numbers of GROUP {own.relation}: keep them in one")
    if mistakes:
        raise InputError("\n".join(mistakes))
    if not groups:
        example = "($sub, kb:relation, $obj) :- pattern ;"
        raise InputError(f"no rules in {', '.join(map(str, texts))}: a rule reads {example}")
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
