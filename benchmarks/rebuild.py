"""Learn the shipped rules again: once without train.jsonl, to choose the thresholds on it, and once from everything."""

import gc
import multiprocessing
import pickle
from collections import Counter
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

LEAST_PRECISION = 0.85
STRICTER = (0.85, 0.88, 0.91, 0.93, 0.95)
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


def judged(rules: RuleSet, held_out: Sequence[Annotated], ontology: Ontology) -> dict[str, HeldOut]:
    """For each relation, what the rules find in articles that they have not seen, and whether it is true."""
    found = apply_rules(rules, ontology, [one.document for one in held_out], lambda _: None)
    rows: dict[str, list[tuple[float, bool]]] = {name: [] for name in rules.groups}
    for one in held_out:
        unclaimed = list(one.article.facts)
        for fact in sorted(found[one.document], key=lambda fact: -fact.confidence):
            symmetric = ontology.relations[fact.relation].symmetric
            gold = next((gold for gold in unclaimed if agrees(one.article.text, gold, as_fact(fact), symmetric)), None)
            rows[fact.relation].append((fact.confidence, gold is not None))
            if gold:
                unclaimed.remove(gold)
    facts = Counter(fact.relation for one in held_out for fact in one.article.facts)
    columns = {name: map(np.array, zip(*its, strict=True)) for name, its in rows.items()}
    return {name: HeldOut(*columns[name], np.ones(len(rows[name])), facts[name]) for name in rows}


def calibrated(groups: Sequence[Group], held_out: Sequence[Annotated], ontology: Ontology) -> list[Group]:
    """All the groups share their thresholds, but one whose accepted facts fall well short gets a stricter `accept`."""
    found = judged(rule_set(groups), held_out, ontology)

    def strict(group: Group) -> Group:
        its = found[group.relation]
        for accept in (group.accept, *(step for step in STRICTER if step > group.accept)):
            true = its.true[its.confidence >= accept]
            chance = np.sqrt(len(true) * LEAST_PRECISION * (1 - LEAST_PRECISION))
            if true.sum() + chance >= LEAST_PRECISION * len(true):
                break
        return replace(group, accept=accept)

    return list(map(strict, with_thresholds(groups, list(found.values()))))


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
    labelled = Counter(fact.relation for part in parts.values() for article in part for fact in article.facts)
    relations = [name for name, _ in labelled.most_common()]  # the longest jobs first
    trial = calibrated(learn_groups(material, relations, ["train"], args.jobs), material.parts["train"], ontology)
    final = trial if args.quick else learn_groups(material, relations, [], args.jobs)
    both = zip(final, trial, strict=True)
    save_rules(rule_set(replace(group, likely=its.likely, accept=its.accept) for group, its in both), args.out)


if __name__ == "__main__":
    main()
