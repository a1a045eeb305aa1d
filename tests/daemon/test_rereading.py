from dataclasses import replace

from daemon.demo import SAMPLE
from daemon.jobs.rereading import Rereader
from feeds.files import read_file
from hiel.extractor import Extractor
from hiel.ruleset import SHIPPED_RULES, RuleSet, load_rules
from ontology.language import DEFAULT_MODEL
from ontology.model import load_ontology
from ontology.records import Source


def findings(readings):
    return [(reading.mentions, reading.extractions) for reading in readings]


def test_reading_again_applies_only_the_changed_groups_and_finds_what_a_first_reading_would():
    applied = []

    class Watched(Extractor):
        def read(self, sources):
            applied.append(list(self.rules.groups))
            return super().read(sources)

    ontology = load_ontology()
    extractor = Watched(ontology, load_rules(SHIPPED_RULES, ontology))
    fresh = [Source(article.text) for article in read_file(SAMPLE)]
    first = Rereader(extractor, DEFAULT_MODEL).read(fresh)
    kept = [replace(source, parses=reading.parses) for source, reading in zip(fresh, first, strict=True)]
    assert findings(Rereader(extractor, DEFAULT_MODEL).read(kept)) == findings(first)

    groups = {name: group for name, group in extractor.rules.groups.items() if name != "hasLoss"}
    extractor.rules = RuleSet(groups | {"hasCEO": replace(groups["hasCEO"], bias=groups["hasCEO"].bias - 1)})
    again = findings(Rereader(extractor, DEFAULT_MODEL).read(kept))
    assert applied[1:] == [[], ["hasCEO"]]
    assert again == findings(extractor.read(fresh)) != findings(first)
