"""How well rules do on the test files. Nothing here may feed back into learning."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import options, print_table
from daemon.jobs.workers import use_one_thread
from hiel.extractor import Extractor
from hiel.ruleset import SHIPPED_RULES, RuleSet, load_rules
from learners.corpus import Labelled, read_corpora, relations_in
from learners.learn import annotate_corpus, learn
from learners.scoring import Counts, ScoreView, count_article, micro
from learners.settings import Learning
from ontology.model import Ontology, load_ontology
from ontology.records import Source

RESAMPLES = 2_000


class Scores:
    """The counts of each article, from which totals and their intervals come."""

    def __init__(self, articles: Sequence[Labelled], rules: RuleSet, ontology: Ontology) -> None:
        self._articles = articles
        self._found = [r.extractions for r in Extractor(ontology, rules).read([Source(a.text) for a in articles])]
        self._symmetric = {name for name, relation in ontology.relations.items() if relation.symmetric}

    def _counts(self, view: ScoreView, relations: Collection[str]) -> list[Counts]:
        each = (count_article(*both, view, self._symmetric) for both in zip(self._articles, self._found, strict=True))
        return [micro({name: c for name, c in its.items() if not relations or name in relations}) for its in each]

    def total(self, view: ScoreView, *relations: str) -> Counts:
        return sum(self._counts(view, relations), Counts())

    def f1(self, view: ScoreView, *relations: str) -> str:
        """With its 95% interval, from resampling the articles."""
        table = np.array([(2 * c.right, c.wrong + c.missed) for c in self._counts(view, relations)])
        right, errors = table[np.random.default_rng(0).integers(len(table), size=(RESAMPLES, len(table)))].sum(1).T
        low, high = np.quantile(right / np.maximum(right + errors, 1), (0.025, 0.975))
        return f"{self.total(view, *relations).f1:.3f} ({low:.2f}–{high:.2f})"

    def row(self, name: str, *relations: str) -> list[object]:
        article, accepted = self.total("article", *relations), self.total("accepted", *relations)
        shares = (f"{counts.precision:.3f} / {counts.recall:.3f}" for counts in (article, accepted))
        return [name, article.gold, self.f1("sentence", *relations), self.f1("article", *relations), *shares]


def opening(article: Labelled) -> Labelled:
    """The headline and the first sentence."""
    end = article.sentences[:2][-1][1]
    facts = tuple(fact for fact in article.facts if max(fact.subject.end, fact.object.end) <= end)
    return replace(article, text=article.text[:end], facts=facts, sentences=article.sentences[:2])


def main(argv: Sequence[str] | None = None) -> None:
    parser = options(__doc__)
    parser.add_argument("--rules", type=Path, default=SHIPPED_RULES)
    args = parser.parse_args(argv)
    use_one_thread()
    ontology = load_ontology()
    rules, rows = load_rules(args.rules, ontology), []
    test, changes, traps = (read_corpora([args.data / f"news/{n}.jsonl"]) for n in ("test", "changes-test", "traps"))
    for title, articles in (("the ten", test), ("the four for change", changes)):
        scores = Scores(articles, rules, ontology)
        rows += [*(scores.row(name, name) for name in relations_in(articles)), scores.row(f"**{title}**")]
    rows.append(
        Scores([opening(article) for article in test], rules, ontology).row("the ten, headline and first sentence")
    )
    rows.append(Scores(traps, rules, ontology).row("traps.jsonl"))
    for train in [] if args.quick else sorted(args.data.glob("knowledgenet/*train.jsonl")):
        articles = read_corpora([train])
        learned = learn(
            list(annotate_corpus(articles, ontology)), relations_in(articles), ontology, Learning().method()
        )
        held_out = read_corpora([train.with_name(train.name.replace("train", "test"))])
        rows.append(Scores(held_out, learned, ontology).row(f"KnowledgeNet {relations_in(articles)[0]}"))
    print_table(
        ["relation", "facts", "sentence F1", "article F1", "precision / recall", "accepted: precision / recall"], rows
    )


if __name__ == "__main__":
    main()
