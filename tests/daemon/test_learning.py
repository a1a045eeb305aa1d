import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from benchmarks.harness import FACTWIRE, eventually
from tests.learners import planted

QUICK = ("--set", "rounds=4")


@pytest.fixture
def corpus(tmp_path):
    return planted.write(tmp_path / "corpus.jsonl", planted.lines())


def files(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_a_relation_that_the_ontology_lacks_is_learned_scored_and_extracted(cli, corpus, tmp_path):
    rules, unseen = tmp_path / "rules", planted.write(tmp_path / "unseen.jsonl", planted.lines(24, first=100))
    assert cli("learn", corpus, "--out", rules, "--relation", "SUPPLIES", *QUICK).code == 0
    scored = cli("evaluate", unseen, "--rules", rules, "--json")
    report = json.loads(scored.out)["sentence"]
    assert report["supplies"] == {"precision": 1, "recall": 1, "f1": 1, "gold": 3}
    assert (report["micro"]["recall"], report["macro"]["f1"]) == (3 / 12, 0.5)
    assert "no rules for hasCEO" in scored.err
    assert cli("extract", unseen, "--rules", rules).out.count('"relation": "supplies"') == 3
    table = cli("evaluate", unseen, "--rules", rules, "--relation", "kb:supplies").out
    assert table.splitlines()[-2].split()[:5] == ["micro", "1.000", "1.000", "1.000", "3"]


def test_a_seed_gives_the_same_rules_whatever_the_jobs_and_the_hash_seed(cli, corpus, tmp_path):
    options = corpus, "--algorithm", "aco", "--seed", "7", *QUICK
    assert cli("learn", *options, "--out", tmp_path / "here", "--jobs", 1).code == 0
    command = [*FACTWIRE, "learn", *options, "--out", tmp_path / "there", "--jobs", "2"]
    subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "12345"}, check=True, capture_output=True)
    assert files(tmp_path / "here") == files(tmp_path / "there")
    assert files(tmp_path / "here").keys() == {"hasCEO.hiel", "supplies.hiel"}


def test_ctrl_c_keeps_the_best_rules_so_far(corpus, tmp_path, home):
    endless = (
        "--algorithm=ga",
        "--preset=paper",
        "--set=patience=100000",
        "--set=generations=100000",
        "--relation=hasCEO",
    )
    with tempfile.TemporaryDirectory() as scratch:
        command = [*FACTWIRE, "learn", corpus, "--out", tmp_path / "rules", "--home", home, *endless]
        with subprocess.Popen(command, env=os.environ | {"TMPDIR": scratch}) as process:
            try:
                eventually(lambda: list(Path(scratch).glob("*/hasCEO.*")))
                process.send_signal(signal.SIGINT)
                assert process.wait(60) == 130
            finally:
                process.kill()
    assert "($sub, kb:hasCEO, $obj) :-" in files(tmp_path / "rules")["hasCEO.hiel"]


def test_an_unlearnable_relation_is_reported_and_the_others_are_written(cli, corpus, tmp_path):
    words = {"text": "The weather was fine.", "facts": [{"relation": "feels", "subject": "weather", "object": "fine"}]}
    outcome = cli(
        "learn", corpus, planted.write(tmp_path / "odd.jsonl", [words]), "--out", tmp_path / "r", "--jobs=1", *QUICK
    )
    assert "feels was not learned" in outcome.err
    assert (outcome.code, files(tmp_path / "r").keys()) == (0, {"hasCEO.hiel", "supplies.hiel"})


def test_written_rules_seed_a_relation_that_only_the_corpus_names(cli, corpus, tmp_path):
    (written := tmp_path / "mine.hiel").write_text(
        '($sub, kb:supplies, $obj) :- $sub:=Company "supplies" $obj:=Company ;'
    )
    options = "--relation=supplies", "--algorithm=ga", "--preset=paper", "--set=generations=1", "--time=1m"
    assert cli("learn", corpus, "--out", tmp_path / "r", "--start-from", written, *options).code == 0
    assert '"supplies"' in files(tmp_path / "r")["supplies.hiel"]


def test_the_settings_file_chooses_the_algorithm_and_options_outrank_it(cli, home):
    home.mkdir()
    (home / "factwire.toml").write_text('[learning]\nalgorithm = "aco"\nants = 7\nrho = 0.5\n')
    listed = dict(line.split()[:2] for line in cli("parameters", "--set", "rho=0.25").out.splitlines())
    assert (listed["ants"], listed["rho"]) == ("7", "0.25")
    assert "ants" not in cli("parameters", "--algorithm", "ga").out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--relation", "hasCEOs"], "did you mean hasCEO?"),
        (["--algorithm", "tabu"], "'2po'"),
        (["--set", "population"], "NAME=VALUE"),
        (["--set", "seed=1"], "--seed"),
        (["--time", "soon"], "such as 30s"),
        (["--start-from", "nowhere"], "nowhere"),
        (["--out", "corpus.jsonl"], "--out takes a folder"),
    ],
)
def test_a_mistake_is_found_before_the_work(cli, corpus, monkeypatch, options, message):
    monkeypatch.chdir(corpus.parent)
    outcome = cli("learn", corpus, "--out", "rules", *options)
    assert (outcome.code, message in outcome.err) == (1, True)
    assert not Path("rules").exists()


def test_the_experiment_writes_a_table_json_and_plots(cli, corpus, tmp_path):
    options = "--algorithm=pso", "--algorithm=aco", "--folds=2", "--seeds=1", "--jobs=1", "--set=ants=9", *QUICK
    outcome = cli("experiment", corpus, "--out", out := tmp_path / "study", *options)
    report = json.loads((out / "results.json").read_text())
    assert len(report["results"]) == 2 * 2 * 2
    assert report["parameters"]["aco"]["ants"] == 9
    assert [row["test"]["f1"] for row in report["summary"] if row["relation"] == "hasCEO"] == [1, 1]
    assert len(outcome.out.splitlines()) == len((out / "results.md").read_text().splitlines()) == 2 + 2 * 4
    assert all((out / name).read_bytes().startswith(b"\x89PNG") for name in ("convergence.png", "f1-time.png"))


def test_merging_writes_the_facts_that_two_of_three_gave_and_overwrites_nothing(cli, tmp_path):
    full = list(planted.lines(8))
    careless = [line | {"facts": []} for line in full[:2]] + full[2:]
    people = [
        planted.write(tmp_path / f"{n}.jsonl", some) for n, some in enumerate((full, careless, careless[:1] + full[1:]))
    ]
    outcome = cli("merge", *people, "--out", out := tmp_path / "merged.jsonl")
    assert outcome.out.splitlines()[2].split() == ["hasCEO", "3", "2", "0.67"]
    assert [len(json.loads(line)["facts"]) for line in out.read_text().splitlines()] == [0, 1, 1, 0, 0, 0, 1, 0]
    assert "exists" in cli("merge", *people, "--out", people[0]).err
    assert "each one's file once" in cli("merge", people[0], people[0], "--out", tmp_path / "other.jsonl").err
