import threading
from dataclasses import replace
from random import Random
from typing import get_args

import numpy as np
import pytest

from hiel import tree
from hiel.matcher import Table
from hiel.parser import parse_body, parse_groups
from hiel.printer import print_body
from hiel.ruleset import rule_set
from learners.corpus import read_corpora
from learners.covering import Covering, Uncovered, learn_covering, tree_space
from learners.examples import make_examples
from learners.experiment import score_rules
from learners.learn import Learned, Limits, Skipped, annotate_corpus, learn, learn_relation
from learners.progress import link_to
from learners.settings import Algorithm, Learning, Preset
from learners.trees import height, is_terminal, length, points
from ontology.model import load_ontology
from tests.learners import planted

SMALLER = {"ga": {"patience": 25}, "pso": {}, "2po": {}, "aco": {"ants": 30, "iterations": 5}}


@pytest.fixture(scope="module")
def ontology():
    return load_ontology()


@pytest.fixture(scope="module")
def everything(ontology, tmp_path_factory):
    file = planted.write(tmp_path_factory.mktemp("planted") / "corpus.jsonl", planted.lines(96))
    return list(annotate_corpus(read_corpora([file]), ontology))


@pytest.fixture(scope="module")
def corpus(everything):
    return everything[:64]


@pytest.fixture(scope="module")
def examples(corpus, ontology):
    return make_examples(corpus, "hasCEO", ontology)


@pytest.fixture(scope="module")
def table(examples):
    return Table(examples.pairs, parsed=True)


def proposing(ontology, *patterns):
    """A search that finds these rules, one a turn."""
    turns = iter(patterns)
    return lambda space, fitness, rng: fitness(parse_body(next(turns), ontology))


@pytest.mark.parametrize("preset", get_args(Preset))
@pytest.mark.parametrize("algorithm", [name for name in get_args(Algorithm) if name != "random"])
def test_each_algorithm_recovers_a_planted_rule(algorithm, preset, corpus, everything, ontology):
    learning = Learning(
        algorithm=algorithm, preset=preset, **SMALLER[algorithm] if preset == "paper" else {"rounds": 6}
    )
    rules = learn(corpus, ["hasCEO"], ontology, learning.method())
    assert score_rules(rules, ontology, everything[64:], "sentence")["hasCEO"].f1 == 1


@pytest.mark.parametrize("initialiser", ["ramped", "full", "grow"])
def test_operators_keep_trees_within_limits_and_printable(initialiser, examples, table, ontology):
    space = tree_space(examples, table, ontology, Covering(None, initialiser=initialiser, max_children=4), ())
    rng, bodies = Random(0), []
    for _ in range(12):
        one, other = space.sample(rng), space.sample(rng)
        bodies += [one, space.mutate(one, rng), space.prune(one, rng), *space.cross(one, other, rng)]
        assert length(bodies[-3]) <= length(one)
        if initialiser == "full":
            assert {at.depth for at in points(one[0].pattern) if is_terminal(at.node)} <= {1, 3}
    for body in bodies:
        nodes = list(tree.walk(body[0].pattern))
        assert height(body[0].pattern) <= 3
        assert max(len(node.children) for node in nodes) <= 4
        assert '"' not in print_body(body)
        assert sorted(node.name for node in nodes if node.op == "label") == ["obj", "sub"]
        assert (table.match(parse_body(print_body(body), ontology)) == table.match(body)).all()


def test_fitness_is_f1_on_the_uncovered_facts_less_a_thousandth_a_node(examples, table, ontology):
    covered = np.zeros(len(table), bool)
    covered[np.flatnonzero(examples.true)[:10]] = True
    fitness = Uncovered(table, examples.true, covered, examples.facts, Covering(None))
    assert fitness(parse_body("$sub:=Company hasCEO $obj:=Person", ontology)) == pytest.approx(1 - 0.004)
    assert fitness(parse_body("$obj:=Person hasCEO $sub:=Company", ontology)) == 0


def test_a_group_keeps_rules_that_raise_its_f1_and_ends_after_three_rejections_in_a_row(examples, ontology):
    useless, first, second = "$obj % $sub", '$sub hasCEO $obj "spoke"', '$sub hasCEO $obj "met"'
    search = proposing(ontology, useless, useless, first, first, useless, second, *[useless] * 3, "$sub hasCEO $obj")
    group = learn_covering(examples, ontology, Covering(search), Random(0))
    assert [print_body(rule.body) for rule in group.rules] == [first, second]


def test_a_full_group_takes_no_more_rules(examples, ontology):
    search = proposing(ontology, '$sub hasCEO $obj "spoke"', "$sub hasCEO $obj")
    assert len(learn_covering(examples, ontology, Covering(search, max_rules=1), Random(0)).rules) == 1


def test_a_written_rule_gives_the_paper_preset_words_that_it_could_not_find(corpus, ontology):
    written = rule_set(parse_groups('($sub, kb:hasCEO, $obj) :- $sub:=Company "ceo" $obj:=Person ;', ontology))
    method = Learning(algorithm="ga", preset="paper", population=20, generations=1).method()
    [rule] = learn(corpus, ["hasCEO"], ontology, method, seeds=written).groups["hasCEO"].rules
    assert '"ceo"' in print_body(rule.body)


def test_a_relation_with_nothing_to_learn_from_costs_only_itself(corpus, ontology):
    heard = []
    rules = learn(corpus, ["hasLoss", "supplies"], ontology, Learning(rounds=3).method(), done=heard.append)
    assert list(rules.groups) == ["supplies"]
    assert [type(one) for one in heard] == [Learned, Skipped]


def test_true_pairs_alone_give_no_group_that_would_take_every_pair_for_a_fact(corpus, ontology):
    heard = []
    assert not learn(corpus[::8], ["hasCEO"], ontology, Learning(rounds=3).method(), done=heard.append).groups
    assert "8 true pairs from its 0 false ones" in heard[0].reason


@pytest.mark.parametrize("preset", get_args(Preset))
def test_with_no_time_left_the_first_rules_are_kept(preset, corpus, ontology):
    method = Learning(
        algorithm="ga", preset=preset, patience=100_000, generations=100_000 if preset == "paper" else 3
    ).method()
    heard = []
    learn(corpus, ["hasCEO"], ontology, method, done=heard.append, limits=Limits(seconds=0))
    assert heard[0].searches == getattr(method, "folds", 1)
    assert heard[0].group.rules


def test_stopping_keeps_the_relation_under_way_and_skips_the_rest(corpus, ontology):
    method, heard = Learning().method(), []
    with link_to(lambda _: None, threading.Event()) as link:

        def search_then_stop(*arguments):
            (link.folder / "stop").touch()
            method.search(*arguments)

        stopping = replace(method, search=search_then_stop)
        rules = learn(corpus, ["hasCEO", "supplies"], ontology, stopping, done=heard.append, limits=Limits(link=link))
    assert rules.groups["hasCEO"].rules
    assert heard[1] == Skipped("supplies", "the learning was stopped before its turn")


def test_progress_shows_the_curve_the_best_rules_and_the_group(corpus, ontology):
    events = []
    with link_to(events.append, threading.Event()) as link:
        learn_relation(corpus, "hasCEO", ontology, Learning(rounds=3).method(), 0, link=link)
    last = events[-1]
    assert (last.relation, 0 < last.done <= 1) == ("hasCEO", True)
    assert last.population[0][1] == last.curve[-1][1] == last.history[-1]
    assert parse_body(last.group[0], ontology)
