"""Rule fitness, side by side with spaCy's Matcher, on rules that a learning run really measured.

Both sides start from annotated text that is laid out for them, and from rules that are compiled; both times are
processor time. Ours includes making the masks of token tests, finding the pairs and their F1, and keeps no rule's or
clause's result. The Matcher's is that of its calls alone, with each token test computed beforehand as a lexeme flag.
A gap is its own {n,m} operator, on which some rules are very slow, so the median rule is reported too.
"""

import argparse
import gc
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from spacy.attrs import IDS  # type: ignore[import-not-found]
from spacy.matcher import Matcher
from spacy.tokens import Doc
from spacy.vocab import Vocab

from hiel import tree
from hiel.matcher import Table, spelled_out
from hiel.printer import print_body
from hiel.rows import Flags
from hiel.tree import OBJ, SUB, Body, Clause, Node
from hiel.views import Pair, sentence_view
from learners.boosting import Boosting
from learners.corpus import read_corpora, relations_in
from learners.examples import Examples, make_examples
from learners.learn import annotate_corpus
from learners.weighted import learn_weighted
from ontology.document import UNFINISHED, Sentence, Symbols
from ontology.model import Ontology, load_ontology

TIME_OUT = 2.0
"""Seconds for the Matcher on one rule. A rule that takes longer counts as this long."""
_FLAGS = [f"FLAG{number}" for number in range(19, 64)]

Spec = list[dict[str, Any]]


def _is_test(node: Node) -> bool:
    if node.op == "test":
        return not spelled_out(node.name)
    return node.op in ("any", "or", "not") and all(child.op == "test" and _is_test(child) for child in node.children)


def expressible(clause: Clause) -> bool:
    """The Matcher reads a flat run of tokens and tells only where it starts and ends, so arguments must stand there."""
    parts = [part for part in tree.elements(clause.pattern) if part.op not in ("start", "end")]
    inner = [part for at, part in enumerate(parts) if not (tree.argument_of(part) and at in (0, len(parts) - 1))]
    return (
        clause.view == "SENTENCE"
        and all(_is_test(part.children[0] if part.op == "repeat" else part) for part in inner)
        and not any(label.children for label in tree.arguments(clause.pattern))
        and len(parts) > 1 - len(inner)
        and not all(part.op == "repeat" and not part.low for part in parts)
    )


class Baseline:
    """Sentences as spaCy documents, in which each distinct token is a lexeme."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._vocab = Vocab()
        words: dict[Symbols, str] = {}
        self._docs = {}
        for sentence in sentences:
            line = list(sentence.syntax.symbols if sentence.syntax else sentence.symbols)
            # Where a list starts and ends, so that the Matcher need not report matches at other tokens.
            for argument in sentence.arguments:
                for at in (argument.position, argument.first, argument.last):
                    line[at] |= {"argument"}
            self._docs[sentence] = Doc(self._vocab, [words.setdefault(token, str(len(words))) for token in line])
        self._lexemes = defaultdict(list)
        for token, word in words.items():
            for symbol in token:
                self._lexemes[symbol].append(self._vocab[word])
        self._flags: dict[tuple[str, ...], str] = {}

    def match(self, body: Body, pairs: Sequence[Pair]) -> tuple[Flags | None, float, float]:
        """The pairs (None after the time-out), the seconds on their sentences, and the seconds on all sentences."""
        matcher = Matcher(self._vocab, validate=False)
        for number, clause in enumerate(body, 1):
            options = [self._specs(part) for part in tree.elements(clause.pattern)]
            matcher.add(number, [[token for spec in specs for token in spec] for specs in product(*options)])
        wanted = dict.fromkeys(pair.sentence for pair in pairs)
        spans: dict[Sentence, list[Any]] = {}
        began, times = time.process_time(), []
        for sentences in (wanted, [sentence for sentence in self._docs if sentence not in wanted]):
            for sentence in sentences:
                spans[sentence] = matcher(self._docs[sentence])
                if not len(spans) % 16 and time.process_time() - began > TIME_OUT:
                    break
            times.append(min(time.process_time() - began, TIME_OUT))
        while self._flags:
            self._raise_flag(*self._flags.popitem(), False)
        if times[0] == TIME_OUT:
            return None, times[0], times[1]
        found = [
            all(
                _holds(clause, number, spans[pair.sentence], pair) != clause.negated
                for number, clause in enumerate(body, 1)
            )
            for pair in pairs
        ]
        return np.array(found), times[0], times[1]

    def _specs(self, node: Node) -> list[Spec]:
        """The ways to write one element: more than one where it may be a term of several words."""
        if node.op in ("start", "end"):
            return [[]]
        if tree.argument_of(node):
            return [[{self._flag("argument"): True}]]
        if node.op == "repeat":
            count = "*" if node == tree.repeat(node.children[0]) else f"{{{node.low},{node.high or ''}}}"
            return [[self._token(node.children[0]) | {"OP": count}]]
        names = [] if node.op == "not" else [part.name for part in tree.walk(node)]
        terms = [name for name in names if UNFINISHED + name in self._lexemes]
        longer: list[Spec] = [
            [{self._flag(UNFINISHED + name): True, "OP": "+"}, {self._flag(name): True}] for name in terms
        ]
        return [[self._token(node)], *longer]

    def _token(self, node: Node) -> dict[str, Any]:
        symbols = [part.name for part in tree.walk(node) if part.op == "test"]
        return {self._flag(*symbols): node.op != "not"} if symbols else {}

    def _flag(self, *symbols: str) -> str:
        if symbols not in self._flags:
            self._flags[symbols] = _FLAGS[len(self._flags)]
            self._raise_flag(symbols, self._flags[symbols], True)
        return self._flags[symbols]

    def _raise_flag(self, symbols: Sequence[str], flag: str, value: bool) -> None:
        for symbol in symbols:
            for lexeme in self._lexemes.get(symbol, ()):
                lexeme.set_flag(IDS[flag], value)


def _holds(clause: Clause, number: int, spans: Sequence[tuple[int, int, int]], pair: Pair) -> bool:
    """Whether one of the Matcher's spans starts and ends where the clause wants it to, for this pair."""
    if not spans:
        return False
    line, *places = sentence_view(pair, True)
    place = dict(zip((SUB, OBJ), places, strict=True))
    elements = tree.elements(clause.pattern)
    parts = [part for part in elements if part.op not in ("start", "end")]
    starts, ends = [0] * (elements[0].op == "start"), [len(line)] * (elements[-1].op == "end")
    if label := tree.argument_of(parts[0]):
        starts.append(place[label][2 if parts[0].op == "list" else 0])
    if label := tree.argument_of(parts[-1]):
        ends.append(place[label][1 if parts[-1].op == "list" else 0] + 1)
    return any(
        key == number and all(start == at for at in starts) and all(end == at for at in ends)
        for key, start, end in spans
    )


def measured_rules(examples: Examples, ontology: Ontology, rounds: int) -> list[Body]:
    """Every rule that the searches of a learning run measure."""
    seen: dict[Body, float] = {}
    settings = Boosting(rounds=rounds)
    learn_weighted(examples, ontology, settings, Random(0), watch=lambda fitness, _: seen.update(fitness.known))
    return list(seen)


def time_ours(examples: Examples, bodies: Sequence[Body]) -> tuple[list[Flags], list[float], list[float]]:
    """What each rule matches, its F1, and its seconds."""
    table = Table(examples.pairs, parsed=True)
    table.rows("SENTENCE")
    found, fitness, seconds = [], [], []
    for body in bodies:
        began = time.process_time()
        table.forget()
        matched = table.match(body)
        found.append(matched)
        hits, guesses = int(np.count_nonzero(matched & examples.true)), int(np.count_nonzero(matched))
        fitness.append(2 * hits / (guesses + examples.facts))
        seconds.append(time.process_time() - began)
    return found, fitness, seconds


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds news/train.jsonl")
    parser.add_argument("--quick", action="store_true", help="a quarter of the articles, and few rules")
    options = parser.parse_args(argv)
    ontology = load_ontology()
    articles = read_corpora([options.data / "news" / "train.jsonl"])[: 100 if options.quick else None]
    corpus = list(annotate_corpus(articles, ontology))
    baseline = Baseline(sentence for one in corpus for sentence in one.document.sentences)
    gc.freeze()
    # Of the relations between the same two classes, the one with most labels.
    labels = Counter(fact.relation for article in articles for fact in article.facts)
    known = [ontology.relations[name] for name in sorted(relations_in(articles), key=labels.__getitem__)]
    print("| relation | pairs | rules | ours, a second | Matcher, a second | ratio | median rule | narrowed |")
    print("| --- | --: | --: | --: | --: | --: | --: | --: |")
    times: list[tuple[float, float, float]] = []
    pairs = compared = 0
    for relation in {(one.domain, one.range): one.name for one in known}.values():
        examples = make_examples(corpus, relation, ontology)
        measured = measured_rules(examples, ontology, 3 if options.quick else 20)
        usable = [body for body in measured if all(map(expressible, body))]
        bodies = Random(0).sample(usable, min(len(usable), 10 if options.quick else 75))
        found, _, seconds = time_ours(examples, bodies)
        for body, matched, ours in zip(bodies, found, seconds, strict=True):
            theirs, narrowed, whole = baseline.match(body, examples.pairs)
            if theirs is not None and (theirs != matched).any():
                raise SystemExit(f"the two find different pairs for {print_body(body)}")
            times.append((ours, narrowed, whole))
            compared += theirs is not None
        pairs += len(examples.pairs)
        _print_row(relation, len(examples.pairs), times[len(times) - len(bodies) :])
    _print_row("all", pairs, times)
    print("\nNarrowed is the ratio when the Matcher is given only the sentences that hold a candidate pair.")
    print(f"It ran past {TIME_OUT:g} s on {sum(whole == TIME_OUT for *_, whole in times)} rules, which count as that.")
    print(f"Both found the same pairs for all the {compared} rules on which it got through those sentences.")


def _print_row(name: str, pairs: int, times: Sequence[tuple[float, float, float]]) -> None:
    ours, narrowed, whole = np.array(times).T
    ratios = whole.sum() / ours.sum(), np.median(whole / ours), narrowed.sum() / ours.sum()
    rates = f"{1 / ours.mean():,.0f} | {1 / whole.mean():,.1f}"
    print(f"| {name} | {pairs:,} | {len(times)} | {rates} |", *(f"{ratio:,.0f} |" for ratio in ratios), flush=True)


if __name__ == "__main__":
    main()
