from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hiel import tree
from hiel.matcher import Table, needs_parse
from hiel.parser import parse_body
from hiel.printer import print_body
from hiel.tree import Clause
from tests.hiel import reference

seeds = st.integers(0, 2**32).map(Random)
SHORT = st.lists(st.integers(2, 12), min_size=1, max_size=3)
LONG = st.lists(st.sampled_from((5, 62, 63, 64, 65, 127, 128, 129, 200)), min_size=1, max_size=2)


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


def agree(rng, lengths, rules):
    """Large tables hold their bits differently, so the same pairs are matched again as if they were many."""
    pairs, bodies = reference.random_pairs(rng, lengths), [reference.random_body(rng) for _ in range(rules)]
    expected = [[reference.matches(body, pair) for pair in pairs] for body in bodies]
    # Other sentences make the symbols of these rare, so that a large table narrows its search.
    filler = [reference.sentence_of([frozenset()] * 2, [(0, 0, 0), (1, 1, 1)], at) for at in range(rng.choice((0, 20)))]
    for large in (False, True):
        with pytest.MonkeyPatch.context() as patch:
            if large:
                patch.setattr("hiel.rows.FEW_WORDS", rng.choice((0, 3)))
                patch.setattr("hiel.matcher._MANY_PAIRS", rng.choice((0, 10_000)))
            table = Table(reference.pairs_in(filler, rng) + pairs, parsed=True)
            table = table.take(np.arange(len(table) - len(pairs), len(table)))
            for body, matches in zip(bodies, expected, strict=True):
                assert table.match(body).tolist() == matches, print_body(body)


@examples(80)
@given(seeds, SHORT)
def test_random_rules_match_what_a_naive_matcher_does(rng, lengths):
    agree(rng, lengths, rules=20)


@examples(24)
@given(seeds, LONG)
def test_they_also_do_in_sentences_of_several_machine_words(rng, lengths):
    agree(rng, lengths, rules=10)


def test_the_random_rules_neither_always_match_nor_never():
    rng = Random(0)
    table = Table(reference.random_pairs(rng, (6, 9, 12)), parsed=True)
    shares = [table.match(reference.random_body(rng)).mean() for _ in range(200)]
    assert sum(0 < share < 1 for share in shares) > 40


def run_of(*lengths):
    """For each length, a pair with so many times "a" between its subject and its object."""
    pairs = []
    for length in lengths:
        symbols = [frozenset({'"x'}), *[frozenset({'"a'})] * length, frozenset({'"x'})]
        sentence = reference.sentence_of(symbols, [(0, 0, 0), (length + 1,) * 3])
        pairs += reference.pairs_in([sentence], Random(0))[:1]
    return Table(pairs, parsed=False)


@pytest.mark.parametrize(
    ("pattern", "lengths"),
    [
        ('$sub "a"* $obj', range(200)),
        ('$sub ("a" "a")+ $obj', range(2, 200, 2)),
        ("$sub _{61,130} $obj", range(61, 131)),
        ('$sub "a"{127,} $obj END', range(127, 200)),
        ("$obj % $sub", ()),
        ("$obj _", ()),
    ],
)
def test_nothing_is_lost_at_the_edge_of_a_word_or_carried_into_the_next_row(ontology, pattern, lengths):
    assert np.flatnonzero(run_of(*range(200)).match(parse_body(pattern, ontology))).tolist() == list(lengths)


def test_nested_stars_take_polynomial_time():
    """Trying every way to share 300 tokens among these stars would never end."""
    a, nested = tree.test('"a'), tree.test('"a')
    for _ in range(15):
        nested = tree.repeat(tree.seq(a, tree.repeat(nested, 0, 1), tree.repeat(a, 0, 1)))
    table = run_of(300)
    assert table.match((Clause(tree.seq(tree.label("sub"), nested, tree.label("obj"))),)).all()
    assert not table.match((Clause(tree.seq(tree.label("sub"), nested, tree.END)),)).any()


def test_results_stay_the_same_when_the_caches_overflow(monkeypatch):
    rng = Random(1)
    pairs, bodies = reference.random_pairs(rng, (9, 70, 30)) * 20, [reference.random_body(rng) for _ in range(40)]
    roomy = Table(pairs, parsed=True)
    expected = [roomy.match(body).tolist() for body in bodies]
    monkeypatch.setattr("hiel.rows._CACHE_BYTES", 1)
    monkeypatch.setattr("hiel.matcher._CACHE_BYTES", 1)
    cramped = Table(pairs, parsed=True)
    assert [cramped.match(body).tolist() for body in bodies] == expected


def test_a_table_without_pairs_matches_nothing():
    rng, table = Random(2), Table([], parsed=True)
    assert all(table.match(reference.random_body(rng)).shape == (0,) for _ in range(50))


@pytest.mark.parametrize(
    ("pattern", "needed"),
    [
        ('$sub:=Company ~"own" allCaps $obj', False),
        ("ARTICLE $sub % $obj", False),
        ("$sub (!VERB)* $obj", True),
        ("$sub:=NNP", True),
        ("$sub UNLESS WITH(hasCEO)", True),
        ("PATH $sub % $obj", True),
    ],
)
def test_only_tags_dependents_and_paths_need_a_parse(ontology, pattern, needed):
    assert needs_parse(parse_body(pattern, ontology)) == needed
