import json
import multiprocessing
import os
from contextlib import closing

import pytest

from benchmarks.harness import eventually
from daemon.home import Home
from daemon.jobs import drafts, labels, operations, rules
from daemon.jobs.retraining import Plan, retrain
from daemon.jobs.service import Service
from daemon.settings import Settings
from feeds.article import Article
from hiel.parser import HielError, parse_groups
from hiel.ruleset import rule_set, save_rules
from learners.corpus import Fact, Span
from ontology.errors import InputError
from ontology.model import load_ontology
from store.records import FactFilter
from tests.learners.lessons import CEO_RULES, STEERS, SUED_BY, SUES, SUPPLIES, lesson, write

HELMS = '($sub, kb:hasCEO, $obj) :- $obj "helms" $sub ;'
TEXT = "Morning notes\n\nZeltex Corp Chief Executive Anna Brandt said Orvane Inc had earned $5 million."


def at(words):
    return Span(start := TEXT.index(words), start + len(words))


@pytest.fixture
def place(home):
    """A home whose only rules are two for hasCEO."""
    place = Home(home)
    place.create()
    groups = parse_groups(CEO_RULES, load_ontology())
    save_rules(rule_set(groups), rules.folder_of(place, 1))
    (rules.folder_of(place, 1) / "lineage.json").write_text(json.dumps({"learned": rules.keys_of(groups)}))
    entry = {"number": 1, "created": 1, "origin": "edited", "parent": 0, "promoted": True, "reason": "", "scores": {}}
    (place.rules / "index.json").write_text(json.dumps({"format": 1, "active": 1, "versions": [entry]}))
    return place


@pytest.fixture
def service(place):
    with closing(Service(place, Settings(feeds=(), retrain_algorithms={"HASCEO": "aco"}))) as service:
        yield service


@pytest.fixture
def story(service):
    operations.keep(service, [Article(id="a", title="Morning notes", text=TEXT)])
    list(operations.work_off(service, operations.totals(service), 1, None))
    return service.store.read.story("a")


def believed(service):
    return sorted((fact.subject.label, fact.relation) for fact in service.store.read.facts(FactFilter()))


def test_a_dropped_file_brings_a_new_kind_of_fact_on_schedule_unless_it_is_shuffled(place, serve, cli, tmp_path):
    daemon = serve(env={"FACTWIRE_RETRAIN_SCHEDULE": "@every 1s", "FACTWIRE_LEARNING": '{"rounds": 12}'})
    (tmp_path / "news.txt").write_text("Trade notes\n\nZeltex Corp supplies parts to Orvane Inc for years.")
    assert cli("ingest", tmp_path / "news.txt").code == 0
    query = "SELECT ?a ?b { ?s kb:supplies ?o . ?s rdfs:label ?a . ?o rdfs:label ?b }"

    write(place.training / "supply.jsonl", lesson("supplies", SUPPLIES, SUES, shuffled=True))
    assert "stay as they were" in eventually(lambda: daemon.status()["retraining"], 90)["outcome"]
    assert (rules.active_version(place), daemon.select(query)) == (1, [])

    write(place.training / "supply.jsonl", lesson("supplies", SUPPLIES, SUES))
    assert eventually(lambda: daemon.select(query), 90) == [{"a": "Zeltex Corp", "b": "Orvane Inc"}]
    assert cli("retrain").out.startswith("Nothing new")
    assert [version["promoted"] for version in json.loads(cli("rules", "--json").out)] == [True, False, True, True]
    assert "+GROUP kb:supplies" in cli("rules", "diff").out

    assert cli("rules", "rollback").code == 0
    assert daemon.select(query) == []


def written_rules(service):
    base = rules.load_version(service.home)
    return base.lineage.written(base.rules)


def test_a_run_survives_a_stop_a_dead_learner_and_a_half_copied_file_and_keeps_written_rules(service):
    home = service.home
    rules.save_edit(service, HELMS)
    os.utime(whole := write(home.training / "steers.jsonl", lesson("hasCEO", STEERS, SUED_BY)), (0, 0))
    (half := home.training / "half.jsonl").write_bytes(whole.read_bytes()[:100])
    os.utime(half, (0, 0))

    service.retraining.start(Plan())
    service.retraining.stop()
    assert service.retraining.last().outcome == "stopped"

    others = set(multiprocessing.active_children())
    service.retraining.start(Plan())
    with pytest.raises(InputError, match="running already"):
        service.retraining.start(Plan())
    eventually(lambda: set(multiprocessing.active_children()) - others).pop().kill()
    eventually(lambda: not service.retraining.running)
    assert (service.retraining.last().outcome, rules.active_version(home)) == ("failed", 2)

    *_, outcome = retrain(service, Plan())
    assert (outcome.outcome, rules.active_version(home)) == ("live", 3)
    assert service.retraining.progress().algorithm == "aco"
    assert "half.jsonl:1: not JSON" in outcome.problems[0]
    assert list(service.troubles) == ["reading training/"]
    assert written_rules(service) == set(parse_groups(HELMS, service.recipe.ontology)[0].rules)
    assert [*retrain(service, Plan(force=True))][-1].outcome == "nothing new"


def test_an_edit_is_a_version_that_can_be_rolled_back(service):
    text = rules.group_text(service, "hasCEO")
    saved = rules.save_edit(service, text.replace("+7.00", "+6.00").replace("\n", "\r\n"))
    assert (saved.number, saved.parent, service.recipe.ruleset.groups["hasCEO"].rules[0].weight) == (2, 1, 6)
    assert [rule.weight for rule in written_rules(service)] == [6]
    with pytest.raises(HielError):
        rules.save_edit(service, "($sub, kb:hasCEO")
    assert rules.roll_back(service).number == 1
    assert rules.group_text(service, "hasCEO") == text


def test_a_version_made_from_rules_that_have_changed_since_is_not_saved(service):
    base = rules.load_version(service.home)
    about = rules.save_edit(service, HELMS)
    with pytest.raises(InputError, match="meanwhile"):
        rules.add_version(service.home, base, [], base.lineage, about)


def test_broken_rules_can_be_rolled_back(place, cli, tmp_path):
    (tmp_path / "mine.hiel").write_text(HELMS)
    assert cli("rules", "add", tmp_path / "mine.hiel").code == 0
    assert "helms" in cli("rules", "show", "--relation", "hasceo").out
    assert "accepted" in cli("rules", "explain", "Anna Brandt helms Zeltex Corp.").out.lower()
    (rules.active_rules(place) / "hasCEO.hiel").write_text("(")
    assert cli("rules", "rollback").code == 0
    assert rules.active_version(place) == 1


@pytest.mark.parametrize(
    ("index", "message"), [('{"format": 2}', "upgrade factwire"), ('{"format": 1, "act', "is damaged")]
)
def test_an_index_that_cannot_be_read_gets_a_message(place, cli, index, message):
    (place.rules / "index.json").write_text(index)
    assert message in cli("rules").err


def test_a_verdict_reaches_the_graph_and_training_and_can_be_undone(service, story):
    label = labels.judge(service, story.facts[0].id, False)
    [article] = labels.read_training(service.home).articles
    assert (believed(service), len(article.rejected), article.complete) == ([], 1, set())
    labels.undo(service, label)
    assert (believed(service), labels.read_training(service.home).articles) == ([("Zeltex Corp", "hasCEO")], [])
    with pytest.raises(InputError, match="no label"):
        labels.undo(service, label)


def test_a_labelled_article_replaces_its_facts_and_its_earlier_label(service, story):
    profit = Fact("HASPROFIT", at("Orvane Inc"), at("5 million"))
    labels.label_article(service, "a", [profit, Fact("watches", at("Zeltex Corp"), at("Orvane Inc"))])
    assert believed(service) == [("Orvane Inc", "hasProfit"), ("Zeltex Corp", "watches")]
    labels.label_article(service, "a", [profit])
    assert believed(service) == [("Orvane Inc", "hasProfit")]
    [label] = labels.recent(service.home)
    assert [fact.relation for fact in label.labelled.facts] == ["hasProfit"]
    [score] = drafts.score_draft(service, rules.group_text(service, "hasCEO").replace("+7.00", "+1.00"))
    assert (score.articles, score.active.wrong, score.draft.wrong) == (1, 1, 0)
    assert score.regression_draft.right < score.regression_active.right


def test_a_label_that_the_graph_refuses_leaves_nothing_behind(service, story):
    with pytest.raises(InputError, match="amount of money"):
        labels.correct(service, story.facts[0].id, "a", Fact("hasProfit", at("Orvane Inc"), at("Anna Brandt")))
    assert (believed(service), labels.recent(service.home)) == ([("Zeltex Corp", "hasCEO")], [])


def test_a_broken_ontology_is_reported_at_each_look_but_read_only_once(service, monkeypatch):
    (service.home.ontology / "mine.ttl").write_text("not Turtle")
    for _ in range(2):
        with pytest.raises(InputError, match="not valid Turtle"):
            service.refresh()
        monkeypatch.setattr("daemon.jobs.service.load_recipe", None)
    monkeypatch.undo()
    (service.home.ontology / "mine.ttl").unlink()
    service.refresh()
