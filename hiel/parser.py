"""Read HIEL text. All the mistakes in a text are reported at once."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from typing import Any, cast

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from hiel import tree
from hiel.groups import SUMS, THRESHOLDS, Group
from hiel.printer import CATEGORIES, KEYWORDS
from hiel.tree import OBJ, SUB, Body, Clause, Node, Op, Rule, View
from ontology.document import CONCEPT, LEMMA, MAYBE, WITH, literal
from ontology.errors import InputError
from ontology.model import Ontology
from ontology.syntax import ARCS

MAX_TEXT = 2_000_000
MAX_DEPTH = 40
MAX_STEPS = 5_000
"""Of one rule, with its counted repetitions written out."""
MAX_PROBLEMS = 50

_SIGNS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_HEADLESS = {"subject": SUB, "object": OBJ, SUB: SUB, OBJ: OBJ}
_EXPECTED = {
    "RPAR": '")"',
    "RSQB": '"]"',
    "SEMICOLON": '";"',
    "COMMA": '","',
    "STRING": "an element",
    "VARIABLE": "a $label",
}
_QUOTES = 'a literal stands between two double quotes on one line, as in "chief"'
_COUNT = "a count reads {2}, {2,} or {0,5}"
_FIXES = dict.fromkeys("\"'‘’“”", _QUOTES) | {"{": _COUNT, "}": _COUNT, "=": "a label reads $name:=element"}
_OTHERWISE = {
    "concept": 'add it to the ontology, or write a word as "{}"',
    "class": "add it to the ontology",
    "relation": "add it to the ontology, or declare it: GROUP kb:{} subjects = Company objects = Person ;",
}
_MISPLACED = {
    **dict.fromkeys(("PATH", "HEADS", "ARTICLE"), "it opens a clause, after :- or AND or UNLESS"),
    **dict.fromkeys(("AND", "UNLESS"), "it stands alone between two patterns, outside brackets"),
    **dict.fromkeys(("WITH", "MAYBE"), "a concept in brackets follows it"),
    **dict.fromkeys(("GROUP", "PREFIX"), 'is the ";" missing before it?'),
}
_STATEMENT = re.compile(r'(?:"(?:[^"\\\n]|\\.)*+"|“[^“”\n]*+”|<[^<>\s]*+>|#.*|\\.|[^;])++;?|;')

Parsed = Tree[Token]


@dataclass(frozen=True, slots=True)
class Problem:
    line: int
    column: int
    message: str


class HielError(InputError):
    def __init__(self, problems: Sequence[Problem], origin: str) -> None:
        super().__init__(problems, origin)
        self.problems = problems
        self.origin = origin

    def __str__(self) -> str:
        return "\n".join(f"{self.origin}:{p.line}:{p.column}: {p.message}" for p in self.problems)


def parse_groups(text: str, ontology: Ontology, origin: str = "rules") -> list[Group]:
    """The groups of a rule file. Rules without a GROUP statement get the default settings."""
    reader = _Reader(ontology, text, origin)
    groups = reader.file(reader.statements())
    reader.finish()
    return groups


def parse_body(text: str, ontology: Ontology, origin: str = "pattern") -> Body:
    """A pattern without a head. Its arguments are $sub and $obj, or $subject and $object."""
    reader = _Reader(ontology, text, origin)
    try:
        parsed = _grammar().parse(text, start="headless")
    except UnexpectedInput as error:
        raise HielError([_problem(error, text)], origin) from None
    body = reader.body(cast(Parsed, parsed.children[0]), _HEADLESS)
    reader.finish()
    return body


@cache
def _grammar() -> Lark:
    return Lark.open_from_package(
        "hiel", "hiel.lark", parser="lalr", start=["file", "headless"], propagate_positions=True
    )


def _problem(error: UnexpectedInput, text: str) -> Problem:
    """A mistake in the grammar, with its likely fix."""
    if isinstance(error, UnexpectedToken):
        found, wanted = str(error.token), set(error.accepts or error.expected)
    else:
        found, wanted = text[error.pos_in_stream or 0], set(getattr(error, "allowed", None) or ())
    in_pattern = {"STRING", "VARIABLE"} <= wanted
    names = [name for terminal, name in _EXPECTED.items() if terminal in wanted]
    if found in _FIXES:
        fix = _FIXES[found]
    elif found in _MISPLACED:
        fix = _MISPLACED[found]
    elif in_pattern and ((found == "," and "RPAR" in wanted) or re.fullmatch(r"[+-]?\d+\.\d+", found)):
        fix = 'is the ";" missing after the rule before?'
    elif in_pattern and found in ("?", "*", "+"):
        fix = "it follows the element that it repeats, in brackets if that is a repetition too"
    elif in_pattern and found and found not in ");]|&":
        fix = f'write it as a literal, "{found}", or end the rule with ";"'
    elif names:
        fix = "expected " + " or ".join(names[:2])
    elif "prefix" in found.lower() or found == "@":
        fix = "a prefix is declared as PREFIX kb: <...>"
    else:
        fix = "a rule reads ($sub, kb:relation, $obj) :- pattern ;"
    return Problem(error.line or 1, error.column or 1, f"unexpected {repr(found) if found else 'end'}: {fix}")


def _steps(node: Node) -> int:
    inside = sum(map(_steps, node.children))
    return 1 + inside * (max(node.high or node.low + 1, 1) if node.op == "repeat" else 1)


class _Reader:
    def __init__(self, ontology: Ontology, text: str, origin: str) -> None:
        if len(text) > MAX_TEXT:
            message = f"longer than {MAX_TEXT:,} characters: split it into several files"
            raise HielError([Problem(1, 1, message)], origin)
        self._problems: list[Problem] = []
        self._text, self._origin = text, origin
        self._ontology = ontology
        self._lines = text.split("\n")
        self._prefixes = {"kb"}
        self._relations = set(ontology.relations)
        self._labels: dict[str, str] = {}
        self._clauses: dict[Clause, Clause] = {}  # equal clauses are one object, which is quicker to store and compare

    def statements(self) -> list[Parsed]:
        """Those that are well formed. The others are reported and blanked out, so that the rest keep their places."""
        with suppress(UnexpectedInput):
            return cast(list[Parsed], _grammar().parse(self._text, start="file").children)
        sound, line, column = [], 0, 0
        for statement in _STATEMENT.findall(self._text):
            try:
                _grammar().parse(statement, start="file")
                sound.append(statement)
            except UnexpectedInput as error:
                at = _problem(error, statement)
                self._report(Problem(line + at.line, at.column + column * (at.line == 1), at.message))
                sound.append(re.sub(r".", " ", statement))
            line += statement.count("\n")
            column = len(statement.rpartition("\n")[2]) + column * ("\n" not in statement)
        return cast(list[Parsed], _grammar().parse("".join(sound), start="file").children)

    def finish(self) -> None:
        if self._problems:
            raise HielError(sorted(self._problems, key=lambda at: (at.line, at.column)), self._origin)

    def file(self, statements: Sequence[Parsed]) -> list[Group]:
        groups: dict[str, Group] = {}
        for statement in statements:
            if statement.data == "prefix":
                self._prefixes.add(str(statement.children[0])[:-1])
            elif statement.data == "group":
                group = self._group(statement)
                if groups.setdefault(group.relation, group) is not group:
                    self._fail(statement, f"a second GROUP for {group.relation}: keep one")
        rules: dict[str, list[Rule]] = {relation: [] for relation in groups}
        for statement in statements:
            if statement.data == "rule":
                rule = self._rule(statement)
                rules.setdefault(rule.relation, []).append(rule)
        return [replace(groups.get(name) or Group(name), rules=tuple(its)) for name, its in rules.items()]

    def body(self, parsed: Parsed, labels: dict[str, str]) -> Body:
        self._labels = labels
        clauses = []
        for joint, clause in zip((None, *parsed.children[1::2]), cast(list[Parsed], parsed.children[::2]), strict=True):
            view, pattern = clause.children
            node = self._node(cast(Parsed, pattern), 0, first_level=True)
            names = [part.name for part in tree.walk(node) if part.op == "label"]
            if len(set(names)) < len(names):
                self._fail(clause, "a label is used twice in one pattern")
            read = Clause(node, cast(View, str(view or "SENTENCE")), joint == "UNLESS")
            clauses.append(self._clauses.setdefault(read, read))
        if sum(_steps(clause.pattern) for clause in clauses) > MAX_STEPS:
            self._fail(parsed, f"with its repetitions written out this rule has over {MAX_STEPS:,} steps: use * or +")
        # The printer opens a body that starts with UNLESS with a bare %.
        padded = len(clauses) > 1 and clauses[0] == Clause(tree.ANYTHING) and clauses[1].negated
        return tuple(clauses[padded:])

    def _fail(self, where: Parsed | Token, message: str) -> Node:
        place = where if isinstance(where, Token) else where.meta
        self._report(Problem(getattr(place, "line", 1), getattr(place, "column", 1), message))
        return tree.ANY

    def _report(self, problem: Problem) -> None:
        self._problems.append(problem)
        if len(self._problems) == MAX_PROBLEMS:
            self.finish()

    def _known(self, token: Token, what: str, names: Collection[str], also: Collection[str] = ()) -> str:
        """The local name, which must be among `names`. `also` holds what else may have been meant."""
        prefix, _, name = str(token).rpartition(":")
        if prefix and prefix not in self._prefixes:
            self._fail(token, f"unknown prefix {prefix}: declare it with PREFIX, or write kb:{name}")
        elif name not in names:
            choices = {choice.lower(): choice for choice in (*sorted(names), *sorted(also))}
            close = [f"did you mean {choices[near]}?" for near in get_close_matches(name.lower(), choices, 1, 0.75)]
            if what == "concept" and name.islower():
                close = [f'write a word as "{name}"' + "".join(f", or {hint}" for hint in close)]
            self._fail(token, f"unknown {what} {name}: {close[0] if close else _OTHERWISE[what].format(name)}")
        return name

    def _concept(self, token: Token) -> str:
        if token in _MISPLACED:
            self._fail(token, f"unexpected {token}: {_MISPLACED[token]}")
            return str(token)
        name, ontology = token.rpartition(":")[2], self._ontology
        names = next((some for some in (ontology.forms, ontology.instances) if name in some), None)
        return self._known(token, "concept", names or ontology.concepts(), () if names else CATEGORIES | KEYWORDS)

    def _group(self, parsed: Parsed) -> Group:
        name, *settings = parsed.children
        relation = str(name).rpartition(":")[2]
        values: dict[str, Any] = {}
        for setting in cast(list[Parsed], settings):
            key, *given = cast(list[Token], setting.children)
            if key in ("subjects", "objects") and given[0].type == "NAME":
                values[str(key)] = tuple(self._known(kind, "class", self._ontology.ancestors) for kind in given)
            elif key in (*SUMS, *THRESHOLDS) and given[0].type == "NUMBER":
                values[str(key)] = float(given[0])
                if key in THRESHOLDS and not 0 <= values[key] <= 1:
                    self._fail(given[0], f"{key} is a confidence, between 0 and 1")
            else:
                self._fail(
                    key, f"a group sets subjects and objects (classes), {', '.join(SUMS + THRESHOLDS)} (numbers)"
                )
        if {"subjects", "objects"} <= values.keys():  # which is all that a new relation needs
            self._relations.add(relation)
        self._known(cast(Token, name), "relation", self._relations)
        return Group(relation, **values)

    def _rule(self, parsed: Parsed) -> Rule:
        weight, subject, name, object_ = cast(list[Token], parsed.children[:4])
        relation = self._known(name, "relation", self._relations)
        if subject == object_:
            self._fail(object_, "the subject and the object need different labels")
        body = self.body(cast(Parsed, parsed.children[4]), {subject[1:]: SUB, object_[1:]: OBJ})
        used = {
            node.name
            for clause in body
            if not clause.negated
            for node in tree.walk(clause.pattern)
            if node.op == "label"
        }
        for token, argument in ((subject, SUB), (object_, OBJ)):
            if weight is None and argument not in used:
                self._fail(token, f"{token} is not in the pattern: label an element, as in {token}:=Company")
        first = above = parsed.meta.line - 1
        while above and self._lines[above - 1].lstrip().startswith("#"):
            above -= 1
        note = "\n".join(line.strip()[1:].strip() for line in self._lines[above:first])
        return Rule(relation, body, None if weight is None else float(weight), note)

    def _node(self, parsed: Parsed, depth: int, first_level: bool = False) -> Node:
        if depth > MAX_DEPTH:
            return self._fail(parsed, f"nested more than {MAX_DEPTH} deep")
        kind = str(parsed.data)
        tokens = [child for child in parsed.children if isinstance(child, Token)]
        inherit = first_level and kind in ("seq", "listed")
        parts = [self._node(child, depth + 1, inherit) for child in parsed.children if isinstance(child, Tree)]
        if kind in ("both", "negate") and not all(map(tree.is_one_token, parts)):
            return self._fail(
                parsed, "the operands of & and ! test one token, so they cannot be sequences or repetitions"
            )
        match kind:
            case "seq" | "either" | "both":
                return tree.combine(cast(Op, {"either": "or", "both": "and"}.get(kind, kind)), *parts)
            case "negate":
                return tree.negate(parts[0])
            case "repeat":
                return self._repeat(parts[0], tokens[0])
            case "label":
                name = tokens[0][1:]
                if not first_level:
                    fix = f"write ${name}:=(a | b), or one rule for each alternative"
                    self._fail(parsed, f"a label goes on a first-level element, not inside |, & or a repetition: {fix}")
                elif (name in _HEADLESS or not parts) and name not in self._labels:
                    self._fail(parsed, f"${name} is not in the rule's head: use the head's labels")
                return tree.label(self._labels.get(name, name), *parts)
            case "listed":
                if not tree.argument_of(parts[0]) and parts[0].op == "label":
                    return self._fail(parsed, "only the subject or the object can stand in [ ]")
                return tree.listed(parts[0])
            case "any" | "anything" | "start" | "end":
                return tree.ANYTHING if kind == "anything" else Node(kind)
        return self._test(kind, tokens)

    def _repeat(self, part: Node, token: Token) -> Node:
        if token in _SIGNS:
            return tree.repeat(part, *_SIGNS[token])
        low, comma, high = re.sub(r"[{}\s]", "", token).partition(",")
        if high and int(high) < int(low):
            return self._fail(token, f"the smaller count comes first: {{{high},{low}}}")
        return tree.repeat(part, int(low), int(high) if high else None if comma else int(low))

    def _test(self, kind: str, tokens: Sequence[Token]) -> Node:
        token = tokens[0]
        if kind in ("literal", "lemma"):
            symbol = literal(" ".join(re.sub(r"\\(.)", r"\1", token[1:-1]).split()))
            if len(symbol) == 1:
                return self._fail(token, "an empty literal matches nothing")
            return tree.test(symbol if kind == "literal" else LEMMA + symbol[1:])
        if kind == "function":
            return tree.test((WITH if token == "WITH" else MAYBE) + self._concept(tokens[1]))
        if kind == "arc":
            if token[1:] and token[1:] not in ARCS:
                close = get_close_matches(token[1:], ARCS, 1, 0)
                return self._fail(token, f"unknown dependency {token[1:]}: did you mean {close[0]}?")
            return tree.test(str(token))
        return tree.test(str(token) if token in CATEGORIES else CONCEPT + self._concept(token))
