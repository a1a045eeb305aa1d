import csv
import io
import json
import subprocess
import sys

import pytest
from pyoxigraph import RdfFormat, parse

from benchmarks.harness import Reply, rss, write_records
from daemon.demo import SAMPLE
from daemon.jobs import reading
from store.store import Store
from tests.daemon.wire import CHIEFS, RULE, archive, sentence, story, with_rule

ORVANE = [["Orvane Corp", "Daniel Okonjo"]]


@pytest.fixture
def chiefs(cli, home):
    with_rule(home)
    return lambda *more: list(csv.reader(cli("query", CHIEFS, "--format", "csv", *more).out.splitlines()))[1:]


@pytest.fixture
def note(tmp_path):
    (tmp_path / "note.txt").write_text(sentence())
    return tmp_path / "note.txt"


def test_help_loads_no_heavy_library():
    probe = "import sys, daemon.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "spacy", "rdflib", "fastapi", "httpx", "pydantic", "pyoxigraph", "structlog"} & set(loaded)


def test_the_demo_prints_facts_with_the_shipped_rules_and_leaves_the_home_alone(cli, home):
    code, out, _ = cli("demo", "--once")
    assert code == 0
    assert len(out.partition("---\n")[2].splitlines()) > 20
    assert not home.exists()


def test_extract_prints_facts_with_their_rules_and_stores_nothing(cli, home, note, tmp_path):
    (tmp_path / "mine.hiel").write_text(RULE)
    code, out, _ = cli("extract", note, "--rules", tmp_path)
    [fact] = json.loads(out)["facts"]
    assert (code, fact["relation"], fact["accepted"], len(fact["rules"])) == (0, "hasCEO", True, 1)
    assert sentence()[fact["object"]["start"] : fact["object"]["end"]] == "Daniel Okonjo"
    assert not home.exists()


def test_extract_gives_the_same_lines_in_the_same_order_with_two_workers(cli, home, tmp_path):
    with_rule(home)
    file = write_records(tmp_path / "a.jsonl", archive(210))
    alone = cli("extract", file, "--jobs", 1)
    assert cli("extract", file, "--jobs", 2) == alone
    assert [json.loads(line)["id"] for line in alone.out.splitlines()] == [record["id"] for record in archive(210)]


def test_ingesting_again_adds_nothing(cli, chiefs, note):
    assert cli("ingest", note).out == "1 new article of 1; 1 read; 1 new fact\n"
    assert cli("ingest", note).out == "0 new articles of 1; 0 read; 0 new facts\n"
    assert chiefs() == ORVANE


def test_a_bad_line_is_reported_and_the_rest_are_kept(cli, chiefs, tmp_path):
    (tmp_path / "a.jsonl").write_text(f"{{oops\n{json.dumps({'text': sentence()})}\n")
    code, _, err = cli("ingest", tmp_path / "a.jsonl")
    assert (code, "a.jsonl, line 1" in err, chiefs()) == (1, True, ORVANE)


def test_a_local_feed_causes_no_request_and_an_address_is_downloaded(cli, chiefs, site, tmp_path):
    (tmp_path / "saved.xml").write_text(rss([story(link=f"{site.url}/page")]))
    cli("ingest", tmp_path / "saved.xml")
    cli("ingest", site.serve("/feed", rss([story("Tarnwick", "Fiona Ashcombe")])))
    assert site.paths == ["/feed"]
    assert chiefs() == [*ORVANE, ["Tarnwick Corp", "Fiona Ashcombe"]]


def test_an_article_that_keeps_failing_is_set_aside_where_the_status_shows_it(cli, chiefs, note, tmp_path):
    (tmp_path / "long.txt").write_text("An endless story\n\n" + "x " * reading.MAX_CHARACTERS)
    assert cli("ingest", tmp_path / "long.txt", note).code == 1
    assert chiefs() == ORVANE
    assert "An endless story  it is longer than" in cli("status").out
    assert cli("retry").out == "1 article tried again; 1 still set aside\n"


def test_an_article_that_new_rules_fail_on_does_not_hold_up_a_reextraction(cli, chiefs, note, tmp_path, monkeypatch):
    cli("ingest", note, write_records(tmp_path / "a.jsonl", [{"text": sentence("Tarnwick") * 9}]))
    monkeypatch.setattr(reading, "MAX_CHARACTERS", 100)
    assert cli("reextract")[:2] == (1, "1 article read; 1 fact\n")
    assert "1 set aside" in cli("status").out


def test_an_article_that_the_store_cannot_take_does_not_block_the_queue(cli, chiefs, note, tmp_path, monkeypatch):
    def write(store, batch, *rest, usual=Store.write):
        if any("Tarnwick" in queued.article.text for queued in batch):
            raise OverflowError
        return usual(store, batch, *rest)

    monkeypatch.setattr(Store, "write", write)
    assert cli("ingest", write_records(tmp_path / "a.jsonl", [{"text": sentence("Tarnwick")}]), note).code == 1
    assert chiefs() == ORVANE
    assert "OverflowError" in cli("status").out


def test_a_backup_leaves_out_the_token_but_no_folder_of_the_users(cli, chiefs, home, tmp_path):
    (home / "training" / "run").mkdir()
    (home / "training" / "run" / "labels.jsonl").touch()
    cli("backup", tmp_path / "copy")
    assert (tmp_path / "copy" / "training" / "run" / "labels.jsonl").exists()
    assert not (tmp_path / "copy" / "run").exists()


def test_a_query_on_stdin_may_have_been_saved_on_windows(cli, chiefs, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("ASK\r\n{}".encode("utf-16"))))
    assert cli("query", "-").out == "true\n"


def test_explain_takes_a_relation_in_any_case(cli, chiefs):
    assert "hasCEO" in cli("rules", "explain", sentence(), "--relation", "HASCEO").out


def test_a_missing_model_is_one_message_and_no_fault_of_the_articles(cli, home, monkeypatch):
    monkeypatch.setenv("FACTWIRE_MODEL", "no_such_model")
    code, _, err = cli("ingest", SAMPLE)
    assert (code, len(err.splitlines()), "no_such_model" in err) == (1, 1, True)
    assert json.loads(cli("status", "--json").out)["counts"]["set_aside"] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ingest", "missing.txt"], "missing.txt does not exist"),
        (["extract", "missing.txt"], "missing.txt does not exist"),
        (["query", "SELEKT"], "SELECT"),
        (["entity", "merge", "Nobody", "Else"], "no entity is called"),
        (["verdict", "reject", "nothing"], "there is no fact"),
        (["undo", "5"], "no decision 5"),
        (["serve", "--feed", "news.example/rss"], "starts with http"),
        (["backup", "copy", "--home", "mistyped"], "nothing to back up"),
        (["query", "ASK {}", "--home", "mistyped"], "no home folder"),
        (["export", "/dev/full"], "the disk is full"),
    ],
)
def test_a_mistake_gets_one_message_and_a_failure(cli, chiefs, arguments, cause):
    code, out, err = cli(*arguments)
    assert (code, out, err.count("factwire: ")) == (1, "", 1)
    assert cause in err


def test_a_table_holds_no_escape_sequence(cli, chiefs):
    assert cli("query", r'SELECT ("a\u001b[2Jb" AS ?x) {}').out.splitlines()[2] == "a [2Jb"


def test_each_export_holds_the_facts(cli, chiefs, note, tmp_path):
    cli("ingest", note)
    cli("export", tmp_path / "graph.nq")
    for data, form in ((cli("export").out, RdfFormat.TURTLE), ((tmp_path / "graph.nq").read_text(), RdfFormat.N_QUADS)):
        assert "Daniel Okonjo" in {quad.object.value for quad in parse(data, form)}
    assert "Orvane Corp,hasCEO,Daniel Okonjo" in cli("export", "--format", "CSV").out


def test_a_verdict_outlasts_reextraction_until_it_is_undone(cli, chiefs, note):
    cli("ingest", note)
    fact = cli("query", "SELECT ?f { ?f a rdf:Statement }").out.split()[-1]
    label = cli("verdict", "reject", fact).out.split("`")[1].split()[-1]
    assert cli("reextract").out == "1 article read; 0 facts\n"
    cli("undo", label)
    assert chiefs() == ORVANE


def test_entities_can_be_merged_and_split_again_and_watched(cli, chiefs, tmp_path):
    cli("ingest", write_records(tmp_path / "a.jsonl", [{"text": sentence(name)} for name in ("Orvane", "Tarnwick")]))
    cli("entity", "merge", "Tarnwick", "Orvane")
    assert len(chiefs()) == 1
    assert "Orvane Corp; Tarnwick Corp" in cli("entity", "find", "orv").out
    cli("entity", "split", "Orvane", "Tarnwick Corp")
    assert len(chiefs()) == 2
    assert cli("watchlist", "Orvane", "Nobody").out.splitlines()[2].split() == ["Orvane", "1", "1", "Orvane", "Corp"]
    assert "Nobody" not in cli("watchlist", "--remove", "nobody").out


PAGE = "<html><body><article><p>{}</p></article></body></html>"
FILLER = " The company makes valves for ships, and has done so on the same quay for many years." * 5


def test_one_poll_completes_teasers_keeps_refused_ones_and_survives_a_bad_feed(cli, chiefs, site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /closed")
    page = site.serve("/open", PAGE.format(sentence() + FILLER))
    items = [
        story(description="Orvane makes valves for ships.", link=page),
        story("Tarnwick", "Fiona Ashcombe", link=site.serve("/closed", PAGE)),
    ]
    feeds = ["--feed", site.serve("/bad", Reply(status=403)), "--feed", site.serve("/feed", rss(items))]
    code, _, err = cli("serve", "--once", *feeds)
    [polled] = (line for line in map(json.loads, err.splitlines()) if line["event"] == "polled")
    assert (code, polled["articles"], polled["facts"]) == (0, 2, 2)
    assert chiefs() == [*ORVANE, ["Tarnwick Corp", "Fiona Ashcombe"]]
    bad, good = json.loads(cli("status", "--json").out)["feeds"]
    assert (bad["health"], good["refused_share"], good["facts_per_100"]) == ("failing", 0.5, 100)


def test_a_story_is_stored_once_and_an_edit_replaces_its_evidence(cli, chiefs, site):
    link = f"{site.url}/story"
    first = site.serve("/a", rss([story(link=link)]))
    second = site.serve("/b", rss([story(link=f"{link}?utm_source=b", guid="other")]))
    cli("serve", "--once", "--no-fetch", "--feed", first, "--feed", second)
    for path in ("/a", "/b"):
        site.serve(path, rss([story(chief="Marta Kessling", link=link)]))
    cli("serve", "--once", "--no-fetch", "--feed", first, "--feed", second)
    counts = json.loads(cli("status", "--json").out)["counts"]
    assert (counts["articles"], counts["facts"]) == (1, 1)
    assert chiefs() == [["Orvane Corp", "Marta Kessling"]]
    assert "/story" not in site.paths
