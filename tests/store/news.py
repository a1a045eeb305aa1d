"""Hand-built articles and readings, and a small ontology, so that the store is tested without a model."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path

from feeds.article import Article, fingerprint
from ontology.model import SHIPPED
from ontology.records import KB, Amount, Extraction, Mention, Reading
from ontology.turtle import read_turtle

APPLE = KB + "Apple"
_MARKUP = re.compile(r"\[([^\]]+)\]")


@cache
def small_ontology():
    files = (SHIPPED / "classes.ttl", SHIPPED / "relations.ttl", Path(__file__).with_name("known.ttl"))
    return replace(read_turtle(files), files=files, digest="small")


@dataclass(frozen=True)
class News:
    article: Article
    reading: Reading


def _mention(start, markup):
    text, *options = markup.split("|")
    kinds = {"p": "Person", "x": "Product"}
    given = {option[0]: option[1:] for option in options}
    end = start + len(text)
    if money := re.fullmatch(r"\$([\d.]+)( million| billion)?", text):
        value = Decimal(money[1]) * {None: 1, " million": 10**6, " billion": Decimal("1E+9")}[money[2]]
        return Mention(start, end, text, "CurrencyValue", text, amount=Amount(value, "USD"))
    kind = next((kinds[letter] for letter in given if letter in kinds), "Company")
    return Mention(start, end, text, kind, given.get("=", text), given.get("@") and KB + given["@"], given.get("#"))


def news(day, markup, *facts, confidence=0.95, title=None, story=None, feed=None):
    """`[Text|p|=Full name|#TICKER|@Concept]` marks a mention (p a person, x a product).

    A fact is a relation between the first two mentions, or (relation, subject's position, object's position).
    """
    story = story or fingerprint(markup, str(day))
    title = title or f"Report {story}"
    text, mentions = f"{title}\n\n", []
    for position, part in enumerate(_MARKUP.split(markup)):
        if position % 2:
            mentions.append(_mention(len(text), part))
            part = mentions[-1].text
        text += part
    sentence, grades = (len(title) + 2, len(text)), (confidence >= 0.9, confidence >= 0.5)
    extractions = tuple(
        Extraction(name, mentions[subject], mentions[target], sentence, confidence, *grades, ('+2.0 $sub "x" $obj',))
        for name, subject, target in ((fact, 0, 1) if isinstance(fact, str) else fact for fact in facts)
    )
    published = day and datetime.fromisoformat(day).replace(tzinfo=UTC)
    article = Article(story, text, title, f"http://news.example/{story}", published, feed)
    return News(article, Reading(tuple(mentions), extractions, b"parsed " + story.encode()))


def read(batch, stories):
    by_text = {story.article.text: story.reading for story in stories}
    return [by_text[queued.article.text] for queued in batch]


def tell(store, *stories):
    store.archive.add(story.article for story in stories)
    batch = store.archive.pending(10_000)
    return store.write(batch, read(batch, stories), "v1")


def reextract(store, stories, version="v2"):
    with store.reextraction() as new:
        for batch in new.batches(3):
            new.write(batch, read(batch, stories), version)


def pairs(store, relation):
    """What the easy query gives, as sorted labels or values."""
    query = f"SELECT ?s ?o {{ ?a kb:{relation} ?b . ?a rdfs:label ?s . ?b rdfs:label|schema:value ?o }}"
    return sorted((row["s"], row["o"]) for row in store.select(query))


def triples(store):
    return set(store.query("CONSTRUCT WHERE { ?s ?p ?o }", "application/n-triples").body.decode().splitlines())


WORLD = (
    news("2024-01-10", "[Orlo Inc|#ORLO.O] chief [Ann Vale|p] said it will hire.", "hasCEO", feed="http://a.example/"),
    news("2024-03-01", "[Orlo] has named [Bob Reed|p] as its new chief.", "hasCEO", feed="http://a.example/"),
    news("2024-03-02", "Asked about it, [Orlo] boss [Robert Reed|p] had no comment.", "hasCEO"),
    news("2024-03-03", "[Orlo] competes with [Apple Inc.|@Apple] in phones.", "hasCompetitor"),
    news("2024-03-04", "[Apple|@Apple] teams up with [Orlo Inc] on maps.", "hasPartner"),
    news("2024-03-05", "[Orlo] offered to buy [Quill Ltd] for [$2 billion].", "bidsFor", ("hasDealValue", 1, 2)),
    news(
        "2024-03-06",
        "[Orlo] owns [Pell Systems|#PELL.N], the maker of [Dart|x].",
        "hasSubsidiary",
        ("hasProduct", 1, 2),
    ),
    news("2024-04-20", "[Orlo] had first-quarter net profit of [$120 million].", "hasProfit"),
    news("2024-04-21", "[Apple|@Apple] said annual revenue was [$380 billion].", "hasSales"),
    news("2024-04-22", "[Orlo] shares closed at [$41.50].", "hasShareValue"),
    news("2024-04-23", "[Quill Ltd] was mentioned beside [Cy Dunn|p].", "hasCEO", confidence=0.55),
    news("2024-04-24", "[Quill Ltd] stood near [Pell|=Pell Systems] once.", "hasPartner", confidence=0.2),
)
