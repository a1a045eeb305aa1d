"""Turn an article into sentences of typed tokens. This needs no model: syntax.py adds spaCy's analysis on demand."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from ontology.amounts import Money
from ontology.document import CONCEPT, MAYBE, Argument, Document, Sentence, Symbols, literal
from ontology.doubts import doubtful_names
from ontology.entities import Entity, group_names
from ontology.kinds import Typer
from ontology.lexicon import Lexicon, pieces, shape
from ontology.lines import Line
from ontology.lists import mark_lists
from ontology.model import Ontology
from ontology.names import NameFinder, Span
from ontology.records import Mention, Source
from ontology.senses import revise_senses
from ontology.tokens import Tokeniser

_HEADLINE = frozenset({"HEADLINE"})


@dataclass(frozen=True, slots=True)
class _Name:
    """One mention of an entity, ready to become a token."""

    end: int
    entity: int
    mention: Mention
    symbols: Symbols


class Annotator:
    def __init__(self, ontology: Ontology) -> None:
        self.lexicon = Lexicon(ontology)
        self._money = Money(ontology.currencies)
        self._tokeniser = Tokeniser(self.lexicon, self._money.pattern)
        self._typer = Typer(self.lexicon)

    def entities(self, source: Source) -> tuple[list[Line], list[Entity]]:
        lines = self._tokeniser.split(source.text)
        given = {self.lexicon.key(pieces(name)): kind for name, kind in source.known if name.strip()}
        finder = NameFinder(self.lexicon, lines, given)
        entities = group_names(self.lexicon, [(line, span) for line in lines for span in finder.find(line)])
        revise_senses(self.lexicon, entities)
        return lines, entities

    def annotate(self, source: Source) -> Document:
        lines, entities = self.entities(source)
        kinds = [self._typer.kinds(entity) for entity in entities]
        companies = [e for e, (kind, _) in zip(entities, kinds, strict=True) if self.lexicon.broad(kind) == "Company"]
        main = max(companies, key=lambda entity: len(entity.places), default=None)
        in_body = (entity for entity in companies if not entity.places[-1][0].headline)
        lead = min(in_body, key=_first_in_body, default=None)
        doubted = doubtful_names(self.lexicon, entities, [kind for kind, _ in kinds])
        names: dict[int, dict[int, _Name]] = {id(line): {} for line in lines}
        for number, (entity, (kind, possible)) in enumerate(zip(entities, kinds, strict=True)):
            shared = self._entity_symbols(entity, kind, possible, entity is main, entity is lead)
            offsets = [(line.spans[span.start][0], line.spans[span.end - 1][1]) for line, span in entity.places]
            written = [" ".join(source.text[start:end].split()) for start, end in offsets]
            fullest, broad = max(written, key=len), self.lexicon.broad(kind)
            doubtful = entity in doubted
            concept = entity.instance.iri if entity.instance else None
            for index, ((line, span), (start, end)) in enumerate(zip(entity.places, offsets, strict=True)):
                text = source.text[start:end]
                mention = Mention(start, end, text, broad, fullest, concept, entity.ticker, doubtful=doubtful)
                own = {literal(written[index]), _name_shape(line, span), *(() if index else ("FIRST",))} - {""}
                names[id(line)][span.start] = _Name(span.end, number, mention, shared | own)
        numbers = count(len(entities))
        return Document(source.text, [self._sentence(line, names[id(line)], numbers) for line in lines])

    def _entity_symbols(self, entity: Entity, kind: str, possible: Sequence[str], main: bool, lead: bool) -> Symbols:
        roles = {
            "MAIN": main,
            "LEAD": lead,
            "HEADLINED": entity.places[0][0].headline,
            "ONCE": len(entity.places) == 1,
            "TICKER": entity.ticker,
            "INCORPORATED": entity.incorporated,
            "KNOWN": entity.instance,
            CONCEPT + entity.local: entity.local,
        }
        held = (role for role, holds in roles.items() if holds)
        return self.lexicon.classes(kind).union(held, (MAYBE + kind for kind in possible))

    def _sentence(self, line: Line, names: dict[int, _Name], numbers: "count[int]") -> Sentence:
        symbols = self.lexicon.symbols(line.words)
        sentence = Sentence(line.spans[0][0], line.spans[-1][1], [], [], [])
        done = 0
        for at in sorted({*names, *line.quantities}):
            if at < done:
                continue
            sentence.words += [word.text for word in line.words[done:at]]
            sentence.symbols += symbols[done:at]
            name = names.get(at) or self._quantity(line, at, next(numbers))
            position = len(sentence.words)
            sentence.arguments.append(Argument(position, name.mention, name.entity, position, position))
            sentence.words.append(name.mention.text)
            sentence.symbols.append(name.symbols)
            done = name.end
        sentence.words += [word.text for word in line.words[done:]]
        sentence.symbols += symbols[done:]
        mark_lists(sentence)
        if line.headline:
            sentence.symbols = [token | _HEADLINE for token in sentence.symbols]
        return sentence

    def _quantity(self, line: Line, at: int, entity: int) -> _Name:
        kind = narrow = line.quantities[at]
        text, amount = line.words[at].text, None
        if kind == "CurrencyValue":
            amount = self._money.read(text)
            narrow = "LargeAmount" if amount.value >= 1_000_000 else kind
        elif len(text) == 4 and text.isdigit() and "1500" < text < "2200":
            kind = narrow = "Year"
        mention = Mention(*line.spans[at], text, kind, text, amount=amount)
        return _Name(at + 1, entity, mention, self.lexicon.classes(narrow) | {literal(text)})


def _first_in_body(entity: Entity) -> int:
    return next(line.spans[span.start][0] for line, span in entity.places if not line.headline)


def _name_shape(line: Line, span: Span) -> str:
    return shape(" ".join(word.text for word in line.words[span.start : span.end]))
