from collections import Counter
from random import Random

import pytest

from learners.corpus import Fact, Labelled, Span
from learners.experiment import Result, each_with, summarise
from learners.merging import merge_labels
from learners.scoring import Counts
from learners.settings import Learning
from learners.splits import stratified
from ontology.errors import InputError

TEXT = "Bramex Corp fights Caldora and Elvwick."
BRAMEX, BRAMEX_CORP, CALDORA, ELVWICK = Span(0, 6), Span(0, 11), Span(19, 26), Span(31, 38)


@pytest.mark.parametrize("seed", range(5))
def test_a_split_shares_out_the_articles_and_each_relation_alike(seed):
    rng = Random(seed)
    names = [rng.choices("abcd", (30, 10, 4, 1.5), k=rng.choice((0, 0, 1, 3, 6, 12))) for _ in range(300)]
    articles = [Labelled("", "", tuple(Fact(name, BRAMEX, CALDORA) for name in some)) for some in names]
    splits, totals = stratified(articles, 5, rng), Counter(name for some in names for name in some)
    assert sorted(at for _, test in splits for at in test) == list(range(300))
    for training, test in splits:
        assert sorted(training + test) == list(range(300))
        assert len(test) == pytest.approx(60, abs=3)
        for name, count in Counter(name for at in test for name in names[at]).items():
            assert count == pytest.approx(totals[name] / 5, rel=0.1, abs=1)


def test_the_summary_averages_trials_and_leaves_out_a_relation_with_no_test_facts():
    rows = summarise(
        [
            Result("ga", 0, 0, "a", Counts(1), Counts(3, 1, 1), seconds=30),
            Result("ga", 0, 0, "b", Counts(1), Counts(1, 1, 5), seconds=90),
            Result("ga", 1, 0, "a", Counts(1), Counts(1, 3, 3), seconds=90),
            Result("ga", 1, 0, "b", Counts(1), Counts(0, 2, 0), seconds=30),
        ]
    )
    assert {row.relation: row.test[2] for row in rows} == pytest.approx(
        {"a": 0.5, "b": 0.25, "macro": 0.375, "micro": (0.5 + 0.2) / 2}
    )
    assert (rows[0].deviation, rows[0].taf1) == pytest.approx((0.25, 0.5))


def test_a_parameter_goes_to_the_algorithms_that_have_it():
    ga, aco = each_with([Learning(algorithm="ga"), Learning(algorithm="aco")], {"ants": 4, "rounds": 2})
    assert (ga, aco) == (Learning(algorithm="ga", rounds=2), Learning(algorithm="aco", ants=4, rounds=2))
    with pytest.raises(InputError, match="`ants` does not apply"):
        each_with([Learning(algorithm="ga")], {"ants": 4})


def labels(*facts, text=TEXT):
    return [Labelled("1", text, tuple(Fact("fights", *spans) for spans in facts), frozenset({"fights"}))]


def test_two_of_three_keep_a_fact_and_agreement_is_the_share_of_possible_votes():
    people = (
        labels((BRAMEX, CALDORA), (BRAMEX, ELVWICK)),
        labels((BRAMEX_CORP, CALDORA), (CALDORA, ELVWICK)),
        labels((BRAMEX_CORP, CALDORA), (BRAMEX, ELVWICK)),
    )
    merged = merge_labels(people, 2, ())
    assert merged.articles == labels((BRAMEX_CORP, CALDORA), (BRAMEX, ELVWICK))
    assert merged.agreement["fights"].figure == merged.total.figure == pytest.approx((3 + 2 + 1) / (3 * 3))


def test_the_order_of_arguments_matters_unless_the_relation_is_symmetric():
    people = labels((BRAMEX, CALDORA)), labels((CALDORA, BRAMEX))
    assert (merge_labels(people, 2, ()).total.kept, merge_labels(people, 2, {"fights"}).total.kept) == (0, 1)


def test_nobody_votes_twice_and_an_article_with_too_few_voters_is_left_out():
    twice = labels((BRAMEX, CALDORA), (BRAMEX, CALDORA), (BRAMEX_CORP, CALDORA))
    merged = merge_labels([twice + labels((BRAMEX, CALDORA), text=TEXT + " More."), labels(), labels()], 2, ())
    assert (merged.articles, merged.left_out) == (labels(), 1)
