"""Find lists of names: "A, B and C", "Ford, Germany's BMW and carmaker Orlo", "Vireo phones and Lumo tablets"."""

from collections.abc import Sequence

from ontology.document import Argument, Sentence, Symbols

_CLOSING = frozenset(('"and', '"or', '"&', '"/', '"well'))
_SEPARATING = _CLOSING | {'",', '";'}
_FILLING = frozenset(('"as', '"the', "kb:Quote", "kb:Place", '"-based'))
_NO_DESCRIPTION = frozenset(("kb:FunctionWord", "kb:Say", "kb:Rivalry", "kb:Alliance", "kb:Ownership", "kb:Unit"))
_MOST_WORDS = 2


def mark_lists(sentence: Sentence) -> None:
    run: list[Argument] = []
    for argument in sentence.arguments:
        token = sentence.symbols[argument.position]
        if "kb:Name" not in token or ("kb:Place" in token and run and run[-1].mention.kind != "Place"):
            continue
        separators = _separators(sentence, run[-1], argument) if run else set()
        if not separators:
            run = [argument]
            continue
        run.append(argument)
        if separators & _CLOSING or len(run) > 2:
            for member in run:
                member.first, member.last = run[0].position, argument.position
                sentence.symbols[member.position] |= {"LISTED"}


def _separators(sentence: Sentence, one: Argument, other: Argument) -> set[str]:
    """The commas and conjunctions between two names, if nothing else but a word or two about either is there."""
    kinds = {one.mention.kind, other.mention.kind}
    between = sentence.symbols[one.position + 1 : other.position]
    if len(between) > 8 or (len(kinds) > 1 and kinds & {"Person", "Place"} and "Name" not in kinds):
        return set()
    marks = [at for at, token in enumerate(between) if token & _SEPARATING]
    if not marks:
        return set()
    after, inner, before = (
        _words(part) for part in (between[: marks[0]], between[marks[0] : marks[-1]], between[marks[-1] :])
    )
    # A kind of goods follows a product, and a kind of business comes before a company.
    described = not after or (one.mention.kind != "Person" and "Company" not in kinds)
    introduced = not before or (kinds == {"Company"} and "kb:TheCompany" in before[-1])
    plain = all("lowerCase" in token and token.isdisjoint(_NO_DESCRIPTION) for token in after + before)
    if inner or max(len(after), len(before)) > _MOST_WORDS or not (described and introduced and plain):
        return set()
    return {symbol for at in marks for symbol in between[at] & _SEPARATING}


def _words(tokens: Sequence[Symbols]) -> list[Symbols]:
    return [
        token
        for at, token in enumerate(tokens)
        if token.isdisjoint(_SEPARATING)
        and token.isdisjoint(_FILLING)
        and not (at and "kb:Possessive" in token and "kb:Place" in tokens[at - 1])
    ]
