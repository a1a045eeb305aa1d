"""What each part of the shipped rules' recipe is worth: learn without it and without train.jsonl, and score on that."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import options, print_table
from benchmarks.rebuild import calibrated, learn_groups, prepare, read_parts
from daemon.jobs.workers import cores, use_one_thread
from hiel.extractor import apply_rules
from hiel.groups import Group
from hiel.ruleset import rule_set
from learners.scoring import VIEWS, micro, score
from ontology.model import load_ontology

RELATIONS = ("hasSubsidiary", "hasCompetitor", "hasCEO", "hasSales")
PARTS = {
    "seeds": "written rules",
    "written": "invented items",
    "archive": "labels for the archive",
    "unlabelled": "the teacher's opinion of unlabelled articles",
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = options(__doc__)
    parser.add_argument("--jobs", type=int, default=cores())
    parser.add_argument("--parses", type=Path, help="a file in which to keep spaCy's parses between runs")
    args = parser.parse_args(argv)
    use_one_thread()
    ontology = load_ontology()
    material = prepare(read_parts(args.data, ontology), ontology, args.parses)
    held_out, relations = material.parts["train"], RELATIONS[-1:] if args.quick else RELATIONS
    symmetric = [name for name in relations if ontology.relations[name].symmetric]

    def row(name: str, groups: Sequence[Group]) -> list[str]:
        rules = rule_set(calibrated(groups, held_out, ontology))
        found = apply_rules(rules, ontology, [one.document for one in held_out], lambda _: None).values()
        scores = (score([one.article for one in held_out], found, view, symmetric) for view in VIEWS)
        sentence, article, accepted = (micro({name: its[name] for name in relations}) for its in scores)
        return [name, f"{sentence.f1:.3f}", f"{article.f1:.3f}", f"{accepted.precision:.2f} / {accepted.recall:.2f}"]

    whole = learn_groups(material, relations, ["train"], args.jobs)
    rows = [row("nothing", whole)]
    rows += [row(name, learn_groups(material, relations, ["train", part], args.jobs)) for part, name in PARTS.items()]
    rows.append(row("`repeated` and `contested`", [replace(group, repeated=0, contested=0) for group in whole]))
    rows.append(row("the screen", [replace(group, screen=None) for group in whole]))
    print_table(["without", "sentence F1", "article F1", "accepted: precision / recall"], rows)


if __name__ == "__main__":
    main()
