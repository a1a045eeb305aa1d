import csv
import io
import random
import resource
import shutil
import sqlite3
import threading
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pyshacl
import pytest
import rdflib

import store as package
from ontology.errors import InputError
from ontology.model import Relation
from ontology.turtle import read_turtle
from store.database import StorageError
from store.graph import Graph
from store.store import Store, StoreBusyError
from tests.store.news import WORLD, news, pairs, read, reextract, small_ontology, tell, triples

COMPANIES = [
    *("Orlo", "Orlo Inc", "Orlo|=Orlo Motors", "Orlo|=Orlo Foods", "Orlo Motor Co|#ORL.N", "Orlo Motors|#ORL.N", "ORL"),
    *(
        "Pell",
        "Pell|=Pell Brothers",
        "Pell Brothers|=Pell Brothers Bank",
        "Pell|x",
        "Apple|@Apple",
        "Apple Inc|#AAPL.O",
    ),
]
PEOPLE = ["Vale|p", "Ann Vale|p", "Vale|p|=Bob Vale", "Robert Vale|p", "Cy Dunn|p"]
OBJECTS = {
    **dict.fromkeys(["hasCEO", "hadCEO"], PEOPLE),
    **dict.fromkeys(["hasSubsidiary", "hadSubsidiary", "bidsFor", "hasPartner"], COMPANIES),
    **dict.fromkeys(["hasShareValue", "hasProfit"], ("$1", "$2", "$3")),
}


def random_story(rng, story, day):
    relation = rng.choice(sorted(OBJECTS))
    markup = (
        f"[{rng.choice(COMPANIES)}] {rng.choice(['co-CEO', 'and', 'net profit'])} [{rng.choice(OBJECTS[relation])}]"
    )
    title = f"Story {rng.random()}"
    return news(day, markup, relation, confidence=rng.choice([0.95, 0.95, 0.92, 0.6, 0.2]), story=story, title=title)


@pytest.mark.parametrize("seed", range(6))
def test_any_order_any_edits_and_a_rebuild_end_in_the_same_graph(tmp_path, seed):
    rng = random.Random(seed)
    days = {f"s{number}": f"202{rng.randint(3, 4)}-0{rng.randint(1, 3)}-01" for number in range(30)}
    drafts, final = ([random_story(rng, story, day) for story, day in days.items()] for _ in range(2))
    with Store(tmp_path / "a", small_ontology()) as one, Store(tmp_path / "b", small_ontology()) as other:
        tell(one, *final)
        tell(other, *drafts)
        rng.shuffle(final)
        for start in range(0, len(final), 2):
            tell(other, *final[start : start + 2])
        assert triples(one) == triples(other)
        for _ in range(3):
            other.merge(*(entity.id for entity in rng.sample(other.read.entities(""), 2)))
            other.judge(rng.choice(other.read.facts()).id, accept=rng.random() < 0.5)
        decided = triples(other)
        reextract(other, final, "v1")
        assert triples(other) == decided
        for decision in rng.sample(range(1, 7), 6):
            other.undo(decision)
        assert triples(other) == triples(one)


def test_writing_twice_changes_nothing_and_keeps_the_parses(store):
    store.archive.add(story.article for story in WORLD)
    batch = store.archive.pending(100)
    first = store.write(batch, read(batch, WORLD), "v1")
    before = triples(store)
    again = store.write(batch, read(batch, WORLD), "v1")
    assert (first.articles, first.facts, len(first.delays), again.facts) == (12, 11, 2, 0)
    assert triples(store) == before
    assert store.archive.pending(100) == []
    assert all(queued.source.parses.startswith(b"parsed") for queued in store.archive.latest(100))


def test_an_article_that_is_edited_while_it_is_read_stays_pending(store):
    old, new = (news("2024-01-01", f"[Orlo] chief [{name}|p].", "hasCEO", story="a") for name in ("Al Vail", "Al Vale"))
    store.archive.add([old.article])
    batch = store.archive.pending(1)
    store.archive.add([new.article])
    assert store.write(batch, [old.reading], "v1").articles == 0
    assert [queued.article for queued in store.archive.pending(9)] == [new.article]


class BrokenGraph:
    """Takes the first step of a change and then fails, as a full disk or a crash would."""

    def __init__(self, graph: Graph):
        self.graph = graph

    def change(self, steps):
        self.graph.change(list(steps)[:1])
        raise StorageError("the disk is full")


def test_a_write_cut_short_is_made_good_at_the_next_start(tmp_path, world):
    with Store(tmp_path, small_ontology()) as store:
        state = store._state
        state.graph = BrokenGraph(state.graph)
        with pytest.raises(StorageError):
            tell(store, *WORLD)
        state.graph = state.graph.graph
    with Store(tmp_path, small_ontology()) as store:
        assert triples(store) == triples(world)


@pytest.mark.parametrize("restart", [False, True])
def test_what_is_written_during_a_backlog_is_there_for_the_first_query(tmp_path, world, restart):
    with ExitStack() as stack:
        store = stack.enter_context(Store(tmp_path, small_ontology()))
        store.archive.add(story.article for story in (*WORLD, news(None, "Still waiting.")))
        for _ in WORLD:
            batch = store.archive.pending(1)
            store.write(batch, read(batch, WORLD), "v1")
        if restart:
            stack.close()
            store = stack.enter_context(Store(tmp_path, small_ontology()))
        assert triples(store) == triples(world)


def test_queries_see_the_old_state_until_reextraction_ends_and_nothing_that_came_meanwhile_is_lost(store):
    old, new = (news("2024-01-01", "[Orlo] chief [Ann Vale|p].", relation) for relation in ("hasCEO", "hasPresident"))
    tell(store, old)
    with store.reextraction() as job:
        for batch in job.batches():
            job.write(batch, [new.reading], "v2")
        job.flush()
        tell(store, WORLD[3])
        store.judge(store.read.facts()[0].id, accept=True)
        assert (len(pairs(store, "hasCEO")), pairs(store, "hasPresident")) == (1, [])
        with pytest.raises(InputError, match="running already"), store.reextraction():
            pass
    assert (pairs(store, "hasCEO"), pairs(store, "hasPresident")) == ([], [("Orlo", "Ann Vale")])
    assert store.read.facts()[0].verdict is True
    assert store.read.rule_versions() == {"v1": 1, "v2": 1}


def test_a_failed_reextraction_leaves_the_old_state_and_no_litter(store, tmp_path):
    tell(store, *WORLD)
    before = triples(store)
    with pytest.raises(KeyError):
        reextract(store, WORLD[:5])
    assert triples(store) == before
    assert len(list(tmp_path.glob("home/store/state-*"))) == 1


def test_readers_never_see_a_gap_while_states_are_switched(store):
    tell(store, *WORLD)
    done, seen = threading.Event(), set()

    def watch():
        try:
            while not done.is_set():
                seen.add((len(store.read.facts()), len(pairs(store, "hasCEO"))))
        except Exception as error:  # noqa: BLE001
            seen.add(repr(error))

    thread = threading.Thread(target=watch)
    thread.start()
    for _ in range(3):
        reextract(store, WORLD)
    done.set()
    thread.join()
    assert seen == {(11, 1)}


def test_a_changed_ontology_relinks_what_was_read(store, tmp_path):
    tell(store, *WORLD)
    extra = tmp_path / "mine.ttl"
    extra.write_text(
        "@prefix kb: <https://factwire.example/kb#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        'kb:Quill a kb:LSECompany ; rdfs:label "Quill" .'
    )
    files = (*small_ontology().files, extra)
    changed = replace(read_turtle(files), files=files, digest="changed")
    store.use(changed)
    assert store.select("SELECT ?l { ?b kb:bidsFor [ a kb:LSECompany ; rdfs:label ?l ] }") == [{"l": "Quill Ltd"}]
    with Store(tmp_path / "fresh", changed) as fresh:
        tell(fresh, *WORLD)
        assert triples(store) == triples(fresh)
    store.use(changed.with_relations([Relation("hasFounder", "has founder", "Company", "Person")]))
    assert store.select("SELECT ?l { kb:hasFounder a kb:Relation ; rdfs:label ?l }") == [{"l": "has founder"}]


def test_a_backup_taken_during_writes_restores_with_decisions_and_files(store, tmp_path):
    tell(store, *WORLD)
    store.judge(store.read.candidates()[0].id, accept=True)
    (tmp_path / "home" / "factwire.toml").write_text("port = 1")
    more = [news("2024-01-01", f"[Firm{number}] owns [Unit{number}].", "hasSubsidiary") for number in range(10)]
    writer = threading.Thread(target=lambda: [tell(store, story) for story in more])
    writer.start()
    store.backup(tmp_path / "copy")
    writer.join()
    expected = triples(store)
    store.close()
    shutil.rmtree(tmp_path / "home")
    assert (tmp_path / "copy" / "factwire.toml").read_text() == "port = 1"
    with Store(tmp_path / "copy", small_ontology()) as restored:
        tell(restored, *more)
        assert triples(restored) == expected


def test_a_backup_overwrites_nothing(store, tmp_path):
    with pytest.raises(InputError, match="not an empty folder"):
        store.backup(tmp_path)
    with pytest.raises(InputError, match="inside the home"):
        store.backup(tmp_path / "home" / "copy")


def test_deleted_facts_are_queued_to_be_read_again(tmp_path):
    with Store(tmp_path, small_ontology()) as store:
        tell(store, *WORLD)
    shutil.rmtree(next(tmp_path.glob("store/state-*")))
    with Store(tmp_path, small_ontology()) as store:
        assert len(store.archive.pending(100)) == len(WORLD)


def test_a_home_that_is_open_newer_or_damaged_is_refused_with_the_cause(store, tmp_path):
    home = tmp_path / "home"
    with pytest.raises(StoreBusyError):
        Store(home, small_ontology())
    store.close()
    (home / "store" / "articles.db").write_text("not a database " * 100)
    with pytest.raises(StorageError, match="damaged"):
        Store(home, small_ontology())
    (home / "FORMAT").write_text("2\n")
    with pytest.raises(InputError, match="format 2"):
        Store(home, small_ontology())


def test_a_full_disk_is_named_and_loses_nothing(store):
    tell(store, WORLD[0])
    with store.archive.database.writing() as db:
        db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StorageError, match="free space") as caught:
        store.archive.add([replace(WORLD[1].article, text="long " * 50_000)])
    assert isinstance(caught.value.__cause__, sqlite3.OperationalError)
    assert store.read.counts().articles == 1


def test_while_the_graph_cannot_be_written_queries_go_on_and_afterwards_it_catches_up(store, world):
    empty, store._watched_until = triples(store), 0
    store.archive.add(story.article for story in (*WORLD, news(None, "Still waiting.")))
    batch = store.archive.pending(len(WORLD))
    store.write(batch, read(batch, WORLD), "v1")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        with pytest.raises(StorageError, match="free space"):
            store.publish()
        meanwhile = triples(store)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert meanwhile == empty
    assert triples(store) == triples(world)


def exported(store, name):
    out = io.BytesIO()
    store.export(out, name)
    return out.getvalue().decode()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(("name", "syntax"), [("turtle", "turtle"), ("nquads", "nt"), ("jsonld", "json-ld")])
def test_an_export_holds_the_whole_graph(world, name, syntax):
    assert len(rdflib.Graph().parse(data=exported(world, name), format=syntax)) == len(triples(world))


def test_awkward_text_stays_text_in_every_format(store):
    story = news("2024-01-01", '[=Evil() "x" \\ <b>] beat\n[Orlo] \u2028.', "hasCompetitor")
    store.archive.add([replace(story.article, title="a\x00\x0b\ud800b", url="http://news.example/a b|%")])
    store.write(store.archive.pending(1), [story.reading], "v1")
    answer = store.query("SELECT * { ?a schema:headline ?h }", "application/sparql-results+xml").body
    assert [str(row.h) for row in rdflib.query.Result.parse(io.BytesIO(answer))] == ["a   b"]
    [row] = csv.DictReader(io.StringIO(exported(store, "csv"), newline=""))
    assert (row["subject"], row["relation"], row["sentence"][:3]) == ('\'=Evil() "x" \\ <b>', "hasCompetitor", "'=E")
    with pytest.raises(InputError, match="choose one of"):
        exported(store, "xls")


def test_a_populated_store_conforms_to_the_shapes(store):
    tell(store, *WORLD)
    for candidate, accept in zip(store.read.candidates(), (True, False), strict=True):
        store.judge(candidate.id, accept)
    data = rdflib.Graph().parse(data=exported(store, "turtle"))
    shapes = rdflib.Graph().parse(Path(package.__file__).with_name("shapes.ttl"))
    conforms, _, report = pyshacl.validate(data, shacl_graph=shapes)
    assert conforms, report
    data.remove((None, rdflib.URIRef("https://schema.org/currency"), None))
    assert not pyshacl.validate(data, shacl_graph=shapes)[0]
