"""Print the commonest entities of a home folder and a random sample of the rest, for a reader to check.

Each comes with its other names, and with the entities whose names resemble its own.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness import Daemon
from store.names import core

SAMPLE = 100
_MOST_ALIKE = 40
"""A word that more names hold says nothing, as "Capital" does not."""
_NAMES = """
SELECT ?entity ?label ?articles (GROUP_CONCAT(DISTINCT ?other; separator="\\n") AS ?others) {
  { SELECT ?entity (COUNT(*) AS ?articles) { ?article schema:mentions ?entity } GROUP BY ?entity }
  FILTER EXISTS { VALUES ?class { kb:Organisation kb:Person kb:Product } ?entity a ?class }
  ?entity rdfs:label ?label
  OPTIONAL { ?entity skos:altLabel ?name } BIND(COALESCE(?name, ?label) AS ?other)
} GROUP BY ?entity ?label ?articles ORDER BY DESC(?articles) ?entity
"""


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(argv)
    with Daemon(options.home) as daemon:
        rows = daemon.select(_NAMES)
    names = [{row["label"], *row["others"].split("\n")} for row in rows]
    holders: dict[str, set[int]] = defaultdict(set)
    for number, its in enumerate(names):
        for word in {word for name in its for word in core(name)}:
            holders[word].add(number)
    rest = range(SAMPLE, len(rows))
    chosen = [*range(len(rows))[:SAMPLE], *random.Random(options.seed).sample(rest, min(SAMPLE, len(rest)))]
    print(f"{len(rows):,} organisations, people and products")
    for place, number in enumerate(chosen, 1):
        row, sharing = rows[number], (holders[word] for name in names[number] for word in core(name))
        alike = {other for some in sharing if len(some) <= _MOST_ALIKE for other in some} - {number}
        print(f"\n{place}. {row['label']} ({row['articles']} articles)")
        print("   also:", "; ".join(sorted(names[number] - {row["label"]})))
        print("   others:", "; ".join(sorted(rows[other]["label"] for other in alike)))


if __name__ == "__main__":
    main()
