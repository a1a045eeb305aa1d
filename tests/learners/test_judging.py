from dataclasses import replace

import pytest

from hiel.parser import parse_groups
from learners.boosting import Boosting
from learners.corpus import read_corpora
from learners.judging import REGRESSION, Pupil, Trial, decide, label_key, tally, total, try_teaching
from learners.learn import annotate_corpus
from learners.scoring import Counts
from ontology.model import load_ontology
from tests.learners.lessons import CEO_RULES, CHIEF, MOCK_CHIEF, STEERS, SUED_BY, SUES, SUPPLIES, article, lesson

ONTOLOGY = load_ontology()
[CEO] = parse_groups(CEO_RULES, ONTOLOGY)
BRIEF = Boosting(rounds=12, library=400)


def annotated(articles):
    return list(annotate_corpus(articles, ONTOLOGY))


@pytest.fixture(scope="module")
def teach():
    regression = annotated(read_corpora([REGRESSION]))
    return lambda pupil, articles, how=BRIEF: try_teaching(pupil, annotated(articles), regression, ONTOLOGY, how)


def found(group, wordings, view=0):
    """Of ten articles that nobody has labelled."""
    unseen = annotated([article(1000 + number, wordings, group.relation) for number in range(10)])
    return total(tally(group, unseen, ONTOLOGY), view).right


def test_a_new_wording_is_learned_and_the_old_one_is_not_forgotten(teach):
    [group] = decide([teach(Pupil("hasCEO", CEO), lesson("hasCEO", STEERS, SUED_BY))]).groups
    assert (found(CEO, STEERS), found(group, STEERS, view=1)) == (0, 10)
    assert (found(group, CHIEF), found(group, SUED_BY)) == (10, 0)


def test_rejections_alone_remove_a_mistake_and_leave_the_unreviewed_facts(teach):
    rejections = [article(number, MOCK_CHIEF, "hasCEO", verdict=False) for number in range(20)]
    [group] = decide([teach(Pupil("hasCEO", CEO), rejections)]).groups
    assert (found(CEO, MOCK_CHIEF), found(group, MOCK_CHIEF), found(group, CHIEF)) == (10, 0, 10)


def test_a_new_relation_is_learned_from_marked_facts_alone(teach):
    marked = [article(number, SUPPLIES, "supplies", verdict=True) for number in range(15)]
    [group] = decide([teach(Pupil("supplies"), marked)]).groups
    assert found(group, SUPPLIES, view=1) == 10


@pytest.mark.parametrize(
    ("pupil", "articles"),
    [
        (Pupil("hasCEO", CEO), lesson("hasCEO", STEERS, SUED_BY, shuffled=True)),
        (Pupil("hasCEO", CEO), lesson("hasCEO", CHIEF, MOCK_CHIEF, shuffled=True, verdicts=True)),
        (Pupil("supplies"), lesson("supplies", SUPPLIES, SUES, shuffled=True)),
    ],
    ids=["articles", "verdicts", "new relation"],
)
def test_shuffled_labels_do_not_go_live(teach, pupil, articles):
    assert not decide([teach(pupil, articles)]).groups


def test_written_rules_stay_as_they_are_within_the_limit_on_rules(teach):
    mine = parse_groups('# mine\n($sub, kb:hasCEO, $obj) :- $obj "helms" $sub ;', ONTOLOGY)[0].rules[0]
    group = replace(CEO, rules=(*CEO.rules, mine))
    pupil = Pupil("hasCEO", group, written=frozenset({CEO.rules[1], mine}))
    rules = teach(pupil, lesson("hasCEO", STEERS, SUED_BY), replace(BRIEF, max_rules=4)).group.rules
    assert pupil.written < set(rules)
    assert len(rules) == 4


def test_labels_that_were_taught_before_are_never_held_out(teach):
    articles = lesson("hasCEO", STEERS, SUED_BY, 10)
    seen = frozenset(label_key(one, "hasCEO") for one in articles[:6])
    assert sorted(teach(Pupil("hasCEO", CEO, seen=seen), articles).gains) == [6, 7, 8, 9]


def trial(relation, gains, regression=(10, 10)):
    before, after = (Counts(right, 0, 12 - right) for right in regression)
    group = replace(CEO, relation=relation)
    return Trial(relation, group, gains=dict(enumerate(gains)), regression_before=before, regression_after=after)


def live(*trials):
    return [group.relation for group in decide(trials).groups]


def test_a_gain_that_could_be_chance_is_refused():
    assert live(trial("a", [1, 1, -1, 1, 0, -1, 1])) == []


def test_a_clear_gain_in_one_relation_is_not_drowned_by_the_others():
    assert live(trial("a", [1] * 12), trial("b", [-3, 2] * 6)) == ["a"]


def test_a_group_that_harms_the_regression_corpus_is_left_out():
    decision = decide([trial("a", [1] * 12), trial("b", [1] * 12, regression=(10, 7))])
    assert [group.relation for group in decision.groups] == ["a"]
    assert "regression" in decision.reasons["b"]


def test_finding_fewer_facts_is_no_gain_while_none_of_the_labelled_ones_is_found(teach):
    silent = [article(number, MOCK_CHIEF, "hasCEO", states=False) for number in range(20)]
    assert "below" in teach(Pupil("hasCEO", CEO), [*silent, article(20, SUED_BY, "hasCEO")]).fault


@pytest.mark.parametrize("count", [20, 64, 160])
def test_a_clean_lesson_of_any_size_gives_facts_that_are_accepted(teach, count):
    [group] = decide([teach(Pupil("supplies"), lesson("supplies", SUPPLIES, SUES, count))]).groups
    assert (found(group, SUPPLIES, view=1), found(group, SUES, view=1)) == (10, 0)
