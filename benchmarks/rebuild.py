"""Learn the shipped rules again: once without train.jsonl, to choose the thresholds on it, and once from everything."""

import gc
import multiprocessing
import pickle
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np

from benchmarks import corpora
from benchmarks.distil import distil
from benchmarks.harness import options, read_records
from daemon.jobs.workers import cores, use_one_thread
from hiel.extractor import apply_rules
from hiel.groups import Group
from hiel.ruleset import SHIPPED_RULES, RuleSet, load_rules, rule_set, save_rules
from learners.calibration import with_thresholds
from learners.corpus import Labelled, read_corpora
from learners.cues import common_words, learn_cues
from learners.examples import Annotated, annotate, make_examples
from learners.scoring import agrees, as_fact
from learners.weighted import HeldOut
from ontology.annotate import Annotator
from ontology.kinds import CUES
from ontology.lexicon import COMMON_WORDS
from ontology.model import Ontology, load_ontology
from ontology.syntax import Parser

OPENING = 4_000
"""The characters of an unlabelled article that the teacher gives its opinion on."""


@dataclass(frozen=True)
class Material:
    ontology: Ontology
    parts: Mapping[str, list[Annotated]]
    seeds: RuleSet


def read_parts(data: Path, ontology: Ontology) -> dict[str, list[Labelled]]:
    news = data / "news"
    train = {article.text for article in read_corpora([news / "train.jsonl"])}
    given = read_corpora([news / f"{name}.jsonl" for name in ("train", "extra", "changes-train")])
    labelled, unlabelled = corpora.archive(data, ontology)
    return {
        "train": [article for article in given if article.text in train],
        "extra": [article for article in given if article.text not in train],
        "archive": labelled,
        "written": list(corpora.written(ontology)),
        "unlabelled": [replace(article, text=article.text[:OPENING]) for article in unlabelled],
    }


def prepare(parts: Mapping[str, list[Labelled]], ontology: Ontology, cache: Path | None) -> Material:
    gc.disable()  # millions of small objects are about to be made, and none is garbage
    kept = pickle.loads(cache.read_bytes()) if cache and cache.exists() else {}
    known, annotator, parser = len(kept), Annotator(ontology), Parser()
    annotated = {name: annotate(articles, annotator, None) for name, articles in parts.items()}
    sentences = [s for part in annotated.values() for one in part for s in one.document.sentences if s.arguments]
    for start in range(0, len(sentences), 2_000):
        parser.parse(sentences[start : start + 2_000], kept)
    if cache and len(kept) > known:
        cache.write_bytes(pickle.dumps(kept))
    gc.freeze()
    gc.enable()
    return Material(ontology, annotated, load_rules(corpora.HERE / "seeds.hiel", ontology))


_shared: Material
"""Forked workers inherit it, as it is too large to send."""


def _learn(relation: str, without: Sequence[str]) -> Group:
    parts = {name: [] if name in without else part for name, part in _shared.parts.items()}
    unlabelled = parts.pop("unlabelled")
    examples = make_examples([one for part in parts.values() for one in part], relation, _shared.ontology)
    seeds = [] if "seeds" in without else _shared.seeds.groups[relation].rules
    group = distil(examples, unlabelled, _shared.ontology, seeds, Random(relation))
    print(f"{relation}: {len(group.rules)} rules", flush=True)
    return group


def learn_groups(material: Material, relations: Sequence[str], without: Sequence[str], jobs: int) -> list[Group]:
    global _shared
    _shared = material
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as pool:
        return list(pool.map(_learn, relations, [without] * len(relations)))


def calibrated(groups: Sequence[Group], held_out: Sequence[Annotated], ontology: Ontology) -> list[Group]:
    """The thresholds that these groups need on articles that they have not seen."""
    open_rules = rule_set(replace(group, review=0.1) for group in groups)
    found = apply_rules(open_rules, ontology, [one.document for one in held_out], lambda _: None)
    confidence, true = [], []
    for one in held_out:
        unclaimed = list(one.article.facts)
        for fact in sorted(found[one.document], key=lambda fact: -fact.confidence):
            symmetric = ontology.relations[fact.relation].symmetric
            gold = next((gold for gold in unclaimed if agrees(one.article.text, gold, as_fact(fact), symmetric)), None)
            confidence.append(fact.confidence)
            true.append(gold is not None)
            if gold:
                unclaimed.remove(gold)
    facts = sum(fact.relation in open_rules.groups for one in held_out for fact in one.article.facts)
    return with_thresholds(groups, [HeldOut(np.array(confidence), np.array(true), np.ones(len(true)), facts)])


def main(argv: Sequence[str] | None = None) -> None:
    parser = options(__doc__)
    parser.add_argument("--out", type=Path, default=SHIPPED_RULES)
    parser.add_argument("--jobs", type=int, default=cores())
    parser.add_argument("--parses", type=Path, help="a file in which to keep spaCy's parses between runs")
    parser.add_argument("--names", action="store_true", help="first learn the name finder's word list and cues again")
    args = parser.parse_args(argv)
    use_one_thread()
    ontology = load_ontology()
    parts = read_parts(args.data, ontology)
    if args.names:
        texts = (record["text"] for record in read_records(args.data / "news/unlabelled.jsonl.xz"))
        COMMON_WORDS.write_text("".join(f"{word}\n" for word in common_words(texts)), encoding="utf-8")
        learn_cues(Annotator(ontology), parts["archive"] + parts["unlabelled"], CUES)
    material = prepare(parts | ({"unlabelled": []} if args.quick else {}), ontology, args.parses)
    relations = list(ontology.relations)
    trial = calibrated(learn_groups(material, relations, ["train"], args.jobs), material.parts["train"], ontology)
    final = trial if args.quick else learn_groups(material, relations, [], args.jobs)
    thresholds = {name: getattr(trial[0], name) for name in ("review", "likely", "accept")}
    save_rules(rule_set(replace(group, **thresholds) for group in final), args.out)


if __name__ == "__main__":
    main()
