"""A slow, plain matcher that shares no code with the real one, and random rules and sentences to compare them on."""

from functools import cache

from hiel import tree
from hiel.tree import Clause
from hiel.views import Pair
from ontology.document import Argument, Document, Sentence, Syntax
from ontology.records import Mention

WORDS = "abc"
SYMBOLS = ('"a', '"b', '"c', '"a b', '"b b c', "~a", "~a c", "kb:Company", "kb:hasCEO", "NN", "VERB", "allCaps", '"z')
ARCS = ("<", ">", "<nsubj", ">dobj")


def ends_of(pattern, line, places):
    """A function from a position to all those at which a match that starts there can end."""

    def fits(node, at):
        results = (fits(child, at) for child in node.children)
        if node.op in ("and", "or"):
            return all(results) if node.op == "and" else any(results)
        return not next(results) if node.op == "not" else node.op == "any" or node.name in line[at]

    def after(node, starts):
        return {end for start in starts for end in ends(node, start)}

    @cache
    def ends(node, at):
        match node.op:
            case "start" | "end":
                return {at} if at == (0 if node.op == "start" else len(line)) else set()
            case "seq":
                reached = {at}
                for child in node.children:
                    reached = after(child, reached)
                return reached
            case "or":
                return set().union(*(ends(child, at) for child in node.children))
            case "repeat":
                reached = {at}
                for _ in range(node.low):
                    reached = after(node.children[0], reached)
                last, turns = reached, node.low
                while last and turns != node.high:
                    last, turns = after(node.children[0], last) - reached, turns + 1
                    reached = reached | last
                return reached
            case "list":
                place = places[node.children[0].name]
                return {place[2] + 1} if place and place[1] == at else set()
            case "label" if node.name in places:
                return {at + 1} if places[node.name] and places[node.name][0] == at else set()
            case "label":
                return ends(node.children[0], at)
        found = {at + 1} if at < len(line) and fits(node, at) else set()
        if node.op == "test" and " " in node.name:
            words = [node.name[0] + word for word in node.name[1:].split()]
            if at + len(words) <= len(line) and all(word in line[at + i] for i, word in enumerate(words)):
                found.add(at + len(words))
        if node.op == "test" and at < len(line) and "+" + node.name in line[at]:
            found |= ends(node, at + 1)
        return found

    return lambda at: ends(pattern, at)


def place(argument, other=None, shift=0):
    together = other is not None and other.first == argument.first
    first, last = (argument.position,) * 2 if together else (argument.first, argument.last)
    return argument.position + shift, first + shift, last + shift


def chain(syntax, argument, other=None):
    """From an argument to the root. A list hangs from its topmost member, unless the other argument is in it."""
    found = [argument.position]
    while syntax.heads[found[-1]] != found[-1]:
        found.append(syntax.heads[found[-1]])
    _, first, last = place(argument, other)
    while len(found) > 1 and first <= found[1] <= last:
        found.pop(0)
    return found


def spelled(syntax, positions):
    line = [syntax.symbols[positions[0]]]
    for step, at in enumerate(positions[1:]):
        before = positions[step]
        sign, dependent = ("<", before) if syntax.heads[before] == at else (">", at)
        line += [{sign, sign + syntax.arcs[dependent]}, syntax.symbols[at]]
    return line


def seen(pair, view):
    """The line that a clause reads, and where the subject and the object stand in it."""
    syntax, subject, object_ = pair.sentence.syntax, pair.subject, pair.object
    apart = pair.subject_sentence is not pair.sentence
    others = (None, None) if apart else (object_, subject)
    if view == "SENTENCE":
        return syntax.symbols, None if apart else place(subject, object_), place(object_, others[1])
    if view == "ARTICLE":
        line, shifts = [], {}
        for sentence in pair.document.sentences:
            shifts[sentence] = len(line)
            line += sentence.syntax.symbols
        return (
            line,
            place(subject, others[0], shifts[pair.subject_sentence]),
            place(object_, others[1], shifts[pair.sentence]),
        )
    if view == "HEADS":
        line = spelled(syntax, chain(syntax, object_))
        if apart:
            return line, None, (0,) * 3
        return [*line, set(), *spelled(syntax, chain(syntax, subject))], (len(line) + 1,) * 3, (0,) * 3
    down = chain(syntax, object_, others[1])
    up = down[-1:] if apart else chain(syntax, subject, object_)
    top = next(at for at in up if at in down)
    line = spelled(syntax, up[: up.index(top)] + down[down.index(top) :: -1])
    return line, None if apart else (0,) * 3, (len(line) - 1,) * 3


def holds(clause, pair):
    parts = clause.pattern.children if clause.pattern.op == "seq" else [clause.pattern]
    parts = [part.children[0] if part.op == "list" else part for part in parts]
    labels = [part for part in parts if part.op == "label" and part.name in ("sub", "obj")]
    home = pair.subject_sentence
    tokens = {
        "sub": (home.syntax if home is pair.sentence else home).symbols[pair.subject.position] | pair.subject_roles,
        "obj": pair.sentence.syntax.symbols[pair.object.position] | pair.object_roles,
    }
    if not all(1 in ends_of(label.children[0], [tokens[label.name]], {})(0) for label in labels if label.children):
        return False
    if len(parts) == len(labels) == 1:
        return True
    line, subject, object_ = seen(pair, clause.view)
    return any(map(ends_of(clause.pattern, line, {"sub": subject, "obj": object_}), range(len(line) + 1)))


def matches(body, pair):
    return all(holds(clause, pair) != clause.negated for clause in body)


def random_test(rng, symbols, depth):
    op = rng.choice(("test", "test", "test", "any", "not", "and", "or") if depth else ("test",))
    if op in ("and", "or"):
        return tree.combine(op, *(random_test(rng, symbols, depth - 1) for _ in range(2)))
    if op == "not":
        return tree.negate(random_test(rng, symbols, depth - 1))
    return tree.ANY if op == "any" else tree.test(rng.choice(symbols))


def random_element(rng, symbols, depth):
    op = rng.choice(("token", "token", "gap", "repeat", "repeat", "seq", "or", "edge") if depth else ("token",))
    if op in ("seq", "or"):
        return tree.combine(op, *(random_element(rng, symbols, depth - 1) for _ in range(2)))
    if op == "gap":
        low = rng.choice((0, 0, 0, 1, 3, 64))
        return tree.repeat(tree.ANY, low, rng.choice((None, None, low, low + rng.randrange(13), low + 70)))
    if op == "repeat":
        bounds = rng.choice(((0, 1), (0, None), (0, None), (1, None), (2, 2), (2, None), (1, 3)))
        return tree.repeat(random_element(rng, symbols, depth - 1), *bounds)
    return rng.choice((tree.START, tree.END)) if op == "edge" else random_test(rng, symbols, 2)


def random_clause(rng):
    view = rng.choice(("SENTENCE", "SENTENCE", "SENTENCE", "SENTENCE", "PATH", "HEADS", "ARTICLE"))
    symbols = SYMBOLS + ARCS * (view in ("PATH", "HEADS"))
    parts = [random_element(rng, symbols, 3) for _ in range(rng.randrange(3))]
    if parts and rng.random() < 0.1:
        parts[0] = tree.label("other", parts[0])
    for name in rng.sample(("sub", "obj"), rng.randint(not parts, 2)):
        label = tree.label(name, random_element(rng, (*SYMBOLS, "TOPIC"), 1) if rng.random() < 0.2 else None)
        parts.insert(rng.choice((0, len(parts), len(parts) // 2)), tree.listed(label) if rng.random() < 0.3 else label)
    return Clause(tree.seq(*parts), view, rng.random() < 0.25)


def random_body(rng):
    return tuple(random_clause(rng) for _ in range(rng.choice((1, 1, 1, 2, 3))))


def sentence_of(symbols, places, start=0, heads=None, arcs=None, tags=None):
    """A hand-built sentence. `places` gives each argument's position, and the first and last of its list."""
    mention = Mention(start, start + 1, "x", "Company", "x")
    arguments = [Argument(at, mention, start + at, first, last) for at, first, last in places]
    parsed = [token | {tag} for token, tag in zip(symbols, tags, strict=True)] if tags else symbols
    syntax = Syntax(parsed, heads or [0] * len(symbols), arcs or ["dep"] * len(symbols))
    return Sentence(start, start + len(symbols), ["x"] * len(symbols), symbols, arguments, syntax)


def random_sentence(rng, length, start):
    # Long runs of one word make a carry cross several machine words.
    weights = rng.choice(((1, 1, 1), (5, 2, 1), (200, 1, 1)))
    more = [(), ("kb:Company",), ("allCaps",), ("kb:hasCEO",), ("kb:hasCEO", "+kb:hasCEO"), ('"a b',)]
    symbols = [frozenset({'"' + word, "~" + word, *rng.choice(more)}) for word in rng.choices(WORDS, weights, k=length)]
    positions = sorted(rng.sample(range(length), min(length, 3)))
    listed = positions[rng.randrange(2) :][:2] if rng.random() < 0.4 else []
    places = [(at, listed[0], listed[-1]) if at in listed else (at, at, at) for at in positions]
    order = rng.sample(range(length), length)
    heads = {at: order[max(0, rank - rng.randint(1, 3))] for rank, at in enumerate(order)}
    arcs, tags = rng.choices(("nsubj", "dobj", "prep"), k=length), rng.choices(("NN", "VERB"), k=length)
    return sentence_of(symbols, places, start, [heads[at] for at in range(length)], arcs, tags)


def pairs_in(sentences, rng):
    document, roles = Document("", sentences), (frozenset(), frozenset({"TOPIC"}))
    return [
        Pair(document, sentence, subject, object_, home, rng.choice(roles), rng.choice(roles))
        for index, sentence in enumerate(sentences)
        for home in sentences[max(0, index - 1) : index + 1]
        for subject in home.arguments[: None if home is sentence else 1]
        for object_ in sentence.arguments
        if subject is not object_
    ]


def random_pairs(rng, lengths):
    return pairs_in([random_sentence(rng, length, 1_000 * at) for at, length in enumerate(lengths)], rng)
