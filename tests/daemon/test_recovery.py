import random
import resource
import subprocess

from benchmarks.cluster import backfill, cluster
from benchmarks.crashes import contents, disturb
from benchmarks.harness import FACTWIRE, conditional, item_of, rss, write_records
from tests.daemon.wire import archive, with_rule


def test_kills_during_polling_and_reextraction_end_in_the_facts_of_an_undisturbed_run(tmp_path, site):
    calm, rough, chance = with_rule(tmp_path / "calm"), with_rule(tmp_path / "rough"), random.Random(0)
    feed = site.serve("/feed", conditional(rss(map(item_of, archive(150)))))
    commands = (["serve", "--once", "--no-fetch", "--feed", feed], ["reextract"])
    assert sum(disturb([command] * 2, calm, rough, chance) for command in commands)
    assert contents(rough) == (expected := contents(calm))
    assert len(expected["facts"]) == 150


def test_a_disk_that_takes_no_more_gets_a_message_and_loses_nothing(cli, home, tmp_path):
    with_rule(home)
    file = write_records(tmp_path / "a.jsonl", [r | {"text": r["text"] + " So it goes." * 900} for r in archive(60)])
    cli("status")
    done = subprocess.run(
        [*FACTWIRE, "ingest", file],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "free space" in done.stderr
    assert cli("ingest", file).out.endswith("60 new facts\n")


def test_a_cluster_that_loses_a_worker_gives_the_facts_of_a_local_run(cli, home, tmp_path):
    file = write_records(tmp_path / "a.jsonl", archive(600))
    cli("ingest", file, "--jobs", 1, "--home", with_rule(home))
    with cluster(tmp_path) as (address, workers):
        backfill(file, with_rule(tmp_path / "spread"), "--cluster", address, victim=workers[0])
    assert contents(tmp_path / "spread") == (expected := contents(home))
    assert len(expected["facts"]) == 600
