"""A home with one written rule, which needs no parse, and stories for it."""

from daemon.home import Home
from daemon.jobs import rules
from hiel.parser import parse_groups
from ontology.model import load_ontology

RULE = '($sub, kb:hasCEO, $obj) :- $sub "is" "run" "by" $obj ;'
CHIEFS = "SELECT ?company ?chief { ?c kb:hasCEO ?p ; rdfs:label ?company . ?p rdfs:label ?chief } ORDER BY ?company"


def with_rule(home):
    place = Home(home)
    place.create()
    about = rules.Version(0, None, "edited", None, True, "for a test")
    rules.add_version(place, rules.load_version(place), parse_groups(RULE, load_ontology()), rules.Lineage([]), about)
    for file in rules.active_rules(place).glob("*.hiel"):
        if file.stem != "hasCEO":
            file.unlink()
    return home


def sentence(company="Orvane", chief="Daniel Okonjo"):
    return f"{company} Corp is run by {chief}."


def story(company="Orvane", chief="Daniel Okonjo", **more):
    return {"title": f"News of {company} Corp", "description": sentence(company, chief), "guid": company} | more


def archive(count):
    names = ("Zor" + "".join("bcdfghjklm"[int(digit)] + "a" for digit in str(n)) for n in range(count))
    return [{"id": name, "published": "2024-01-31", "text": sentence(name, f"Daniel {name}son")} for name in names]
