"""Rules as text that parses back to the same trees."""

import re
from functools import lru_cache

from hiel.groups import SUMS, THRESHOLDS, Group
from hiel.tree import ANYTHING, Body, Clause, Node, Rule
from ontology.document import CONCEPT, LEMMA, LITERAL, MAYBE, ROLES, SHAPES, WITH
from ontology.syntax import TAGS

CATEGORIES = frozenset({*TAGS, *SHAPES, *ROLES})
KEYWORDS = frozenset(("AND", "UNLESS", "PATH", "HEADS", "ARTICLE", "WITH", "MAYBE", "START", "END", "GROUP", "PREFIX"))
_BINDING = {"or": 0, "seq": 1, "label": 2, "and": 3, "repeat": 4, "not": 5}
_JOINTS = {"or": " | ", "seq": " ", "and": " & "}
_SIGNS = {(0, 1): "?", (0, None): "*", (1, None): "+"}
_BARE = {"any": "_", "start": "START", "end": "END"}


def print_pattern(node: Node, within: int = 0) -> str:
    if node == ANYTHING:
        return "%"
    binding = _BINDING.get(node.op, 6)
    parts = [print_pattern(child, binding + (node.op != "not")) for child in node.children]
    if node.op in _JOINTS:
        text = _JOINTS[node.op].join(parts)
    elif node.op == "repeat":
        count = (
            f"{{{node.low}}}" if node.low == node.high else f"{{{node.low},{'' if node.high is None else node.high}}}"
        )
        text = parts[0] + _SIGNS.get((node.low, node.high), count)
    elif node.op == "not":
        text = "!" + parts[0]
    elif node.op == "label":
        text = ":=".join((f"${node.name}", *parts))
    elif node.op == "list":
        text = f"[{print_pattern(node.children[0])}]"
    else:
        text = _BARE.get(node.op) or _symbol(node.name)
    return f"({text})" if binding < within else text


@lru_cache(maxsize=20_000)
def print_clause(clause: Clause) -> str:
    return ("" if clause.view == "SENTENCE" else clause.view + " ") + print_pattern(clause.pattern)


def print_body(body: Body) -> str:
    joined = "".join(f" {'UNLESS' if clause.negated else 'AND'} {print_clause(clause)}" for clause in body)
    return joined.removeprefix(" AND ") if not body[0].negated else "%" + joined


def print_rule(rule: Rule) -> str:
    """One line, without its note."""
    weight = "" if rule.weight is None else f"{_number(rule.weight, '+')} "
    return f"{weight}($sub, kb:{rule.relation}, $obj) :- {print_body(rule.body)} ;"


def print_group(group: Group) -> str:
    classes = {"subjects": group.subjects, "objects": group.objects}
    numbers = {name: getattr(group, name) for name in SUMS + THRESHOLDS}
    numbers |= {name: numbers[name] or None for name in ("repeated", "contested")}
    lines = [
        f"GROUP kb:{group.relation}",
        *(f"    {key} = {' | '.join(map(_concept, kinds))}" for key, kinds in classes.items() if kinds),
        "    " + "  ".join(f"{key} = {_number(value)}" for key, value in numbers.items() if value is not None) + " ;",
    ]
    for rule in group.rules:
        lines += ["", *(f"# {line}" for line in rule.note.splitlines()), print_rule(rule)]
    return "\n".join(lines) + "\n"


def _number(value: float, sign: str = "") -> str:
    return f"{value:{sign}.2f}" if round(value, 2) == value else f"{value:{sign}.6f}".rstrip("0").rstrip(".")


def _concept(name: str) -> str:
    bare = re.fullmatch(r"[A-Za-z]\w*", name) and name not in CATEGORIES and name not in KEYWORDS
    return name if bare else CONCEPT + name


def _symbol(symbol: str) -> str:
    if symbol[0] in (LITERAL, LEMMA):
        quoted = '"' + re.sub(r'(["\\])', r"\\\1", symbol[1:]) + '"'
        return quoted if symbol[0] == LITERAL else LEMMA + quoted
    for mark, function in ((WITH, "WITH"), (MAYBE, "MAYBE")):
        if symbol.startswith(mark):
            return f"{function}({_concept(symbol.removeprefix(mark))})"
    return _concept(symbol.removeprefix(CONCEPT)) if symbol.startswith(CONCEPT) else symbol
