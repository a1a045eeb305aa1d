import json
import time
from contextlib import suppress

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.harness import Daemon, Reply, Site, eventually, rss
from tests.daemon.wire import CHIEFS, sentence, story, with_rule

pytestmark = pytest.mark.xdist_group("serving")


@pytest.fixture(scope="module")
def wire():
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def daemon(tmp_path_factory, wire):
    home = with_rule(tmp_path_factory.mktemp("serving") / "home")
    feed = wire.serve("/feed", rss([story(pubDate="2020-01-01")]))
    hung, dead = wire.serve("/hung", lambda request: time.sleep(60)), wire.serve("/dead", Reply(status=500))
    (home / "factwire.toml").write_text(
        f'poll_every = "0.5s"\n[[feeds]]\nurl = "{feed}?key=sesame"\nusername = "ann"\npassword = "sesame"\n'
        f'[[feeds]]\nurl = "{hung}"\n[[feeds]]\nurl = "{dead}"\nevery = "0.05s"\n'
    )
    with Daemon(home) as daemon:
        eventually(lambda: daemon.select(CHIEFS))
        yield daemon


def knows(daemon, company):
    return eventually(lambda: any(row["company"] == company for row in daemon.select(CHIEFS)))


def test_polls_go_on_beside_a_hung_feed_and_are_logged_with_their_counts(daemon, wire):
    eventually(lambda: sum(path.startswith("/feed") for path in wire.paths) >= 3)
    polls = eventually(lambda: [line for line in daemon.logs() if line["event"] == "polled" and line["articles"]])
    assert polls[0]["articles"] == 1
    assert sum(line["facts"] for line in daemon.logs() if line.get("feed") == polls[0]["feed"]) == 1


def test_health_and_metrics_show_dead_and_frozen_feeds(daemon):
    eventually(lambda: daemon.http.get("/healthz").json()["dead_feeds"])
    health = daemon.http.get("/healthz").json()
    assert (health["status"], len(health["frozen_feeds"])) == ("degraded", 1)
    families = text_string_to_metric_families(daemon.http.get("/metrics").text)
    totals = {family.name: sum(sample.value for sample in family.samples) for family in families}
    assert totals["factwire_feed_dead"] == totals["factwire_feed_frozen"] == 1
    assert totals["factwire_fact_delay_seconds"] > 0


def test_credentials_are_sent_but_reach_no_log_status_or_stored_file(daemon, wire):
    assert any("authorization" in visit.headers for visit in wire.visits)
    assert "sesame" not in json.dumps([daemon.logs(), daemon.status()]) + daemon.http.get("/metrics").text
    for file in (daemon.home / "store").rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            assert b"sesame" not in file.read_bytes()


def test_commands_hand_their_work_to_the_daemon_and_a_backup_is_a_home(daemon, cli, tmp_path):
    (tmp_path / "note.txt").write_text(sentence("Tarnwick", "Fiona Ashcombe"))
    assert cli("ingest", tmp_path / "note.txt", "--home", daemon.home).out.startswith("1 new article of 1; 1 read")
    assert knows(daemon, "Tarnwick Corp")
    assert daemon.link in cli("status", "--home", daemon.home).out
    assert cli("backup", tmp_path / "copy", "--home", daemon.home).code == 0
    assert cli("query", CHIEFS, "--home", tmp_path / "copy") == cli("query", CHIEFS, "--home", daemon.home)


def test_a_second_daemon_on_the_home_or_the_port_is_refused(daemon, cli, wire):
    code, _, err = cli("serve", "--feed", wire.url, "--home", daemon.home)
    assert (code, f"process {daemon.process.pid}" in err) == (1, True)
    code, _, err = cli("serve", "--feed", wire.url, "--port", daemon.url.rpartition(":")[2])
    assert (code, "Choose another --port" in err) == (1, True)


def test_a_new_feed_is_polled_without_a_restart_even_after_the_workers_died(daemon, cli, wire):
    for child in psutil.Process(daemon.process.pid).children():
        if "spawn_main" in " ".join(child.cmdline()):
            child.kill()
    cli("feeds", "add", wire.serve("/more", rss([story("Norrhavn", "Mette Skovgaard")])), "--home", daemon.home)
    assert knows(daemon, "Norrhavn Corp")


def test_a_feed_whose_settings_change_is_polled_at_once(daemon, wire):
    file, feed = daemon.home / "factwire.toml", wire.serve("/daily", rss([]))
    for password, polls in (("wrong", 1), ("right", 2)):
        rest = file.read_text().partition("# daily")[0]
        file.write_text(f'{rest}# daily\n[[feeds]]\nurl = "{feed}"\nevery = "1d"\npassword = "{password}"\n')
        assert eventually(lambda polls=polls: sum(line.get("feed") == feed for line in daemon.logs()) == polls)


def test_a_broken_ontology_file_is_reported_and_a_mended_one_is_taken_up(daemon):
    file, wanted = daemon.home / "ontology" / "mine.ttl", "SELECT ?p { ?c a kb:NASDAQCompany ; kb:hasCEO ?p }"
    file.write_text("not Turtle")
    assert "mine.ttl" in str(eventually(lambda: daemon.status()["troubles"]))
    assert not daemon.select(wanted)
    file.write_text(
        "@prefix kb: <https://factwire.example/kb#> .\n@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        'kb:Orvane a kb:NASDAQCompany ; rdfs:label "Orvane Corp" .'
    )
    assert eventually(lambda: daemon.select(wanted))
    assert eventually(lambda: not (now := daemon.status())["outdated"] and not now["troubles"])


def test_sigterm_stops_it_cleanly_and_leaves_no_process(daemon):
    children = psutil.Process(daemon.process.pid).children()
    assert daemon.stop() == 0
    assert daemon.logs()[-1]["event"] == "stopped"
    assert eventually(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
