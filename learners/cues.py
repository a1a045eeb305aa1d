"""Learn what the name finder knows about spelling: which words are ordinary, and which cues type a name."""

import csv
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from learners.corpus import Labelled
from ontology.annotate import Annotator
from ontology.entities import Entity
from ontology.kinds import KINDS, MENTIONS_READ, context_cues, spelling_cues
from ontology.records import Source

_USES_OF_A_NAME = 4  # or the famous would drown the rest, which look more like the unknown
_LEAST_WEIGHT = 0.12


def common_words(texts: Iterable[str]) -> list[str]:
    """Words that are often written in lower case, compared with their use with a capital in mid-sentence."""
    lower: Counter[str] = Counter()
    upper: Counter[str] = Counter()
    for text in texts:
        body = text.partition("\n\n")[2]
        lower.update(set(re.findall(r"(?<= )[a-z]{2,}(?=[ ,-]|\.\s)", body)))
        upper.update({word.lower() for word in re.findall(r"(?<=[a-z,] )[A-Z][a-z]+\b", body)})
    return sorted(word for word, count in lower.items() if count >= 2 and count * 6 >= upper[word])


def learn_cues(annotator: Annotator, articles: Sequence[Labelled], out: Path) -> None:
    """Fit the cue table on names whose class the ontology, or the relation of a labelled fact, gives."""
    rng, uses = random.Random(0), Counter[str]()
    examples, kinds = [], []
    for article in articles:
        for entity, kind in _typed(annotator, article):
            name = " ".join(entity.key)
            uses[name] += 1
            if uses[name] <= _USES_OF_A_NAME and not entity.incorporated:
                cues = spelling_cues(annotator.lexicon, entity)
                if kind == "Person" and rng.random() < 0.25:  # not every given name is on our list
                    cues = {cue for cue in cues if not cue.startswith("given name")}
                examples.append(cues | context_cues(annotator.lexicon, entity.places[:MENTIONS_READ]))
                kinds.append(KINDS.index(kind))
    seen = Counter(cue for cues in examples for cue in cues)
    vectoriser = DictVectorizer()
    table = vectoriser.fit_transform([{cue: 1 for cue in cues if seen[cue] >= 5} for cues in examples])
    model = LogisticRegression(C=0.5, fit_intercept=False, max_iter=300).fit(table, kinds)
    with out.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(("cue", *KINDS))
        for cue, weights in zip(vectoriser.feature_names_, model.coef_.T, strict=True):
            if abs(weights).max() > _LEAST_WEIGHT or cue == "any name":
                writer.writerow((cue, *(f"{weight:.2f}" for weight in weights)))


def _typed(annotator: Annotator, article: Labelled) -> Iterator[tuple[Entity, str]]:
    lexicon = annotator.lexicon
    labelled: dict[int, str] = {}
    for fact in article.facts:
        relation = lexicon.ontology.relations[fact.relation]
        labelled |= {fact.subject.start: relation.domain, fact.object.start: relation.range}
    for entity in annotator.entities(Source(article.text))[1]:
        starts = (line.spans[span.start][0] for line, span in entity.places)
        kind = next((labelled[start] for start in starts if start in labelled), "")
        first, last = lexicon.word(entity.key[0]), lexicon.word(entity.key[-1])
        if entity.instance:
            kind = lexicon.broad(entity.instance.kind)
        elif not kind and first.given and not entity.ticker and len(entity.key) > 1:
            kind = "Person" if entity.by_surname or (len(entity.key) == 2 and not last.common) else ""
        if kind in KINDS:
            yield entity, kind
