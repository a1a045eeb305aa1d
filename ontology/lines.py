"""A line of words, and whether it is a heading or running text."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ontology.lexicon import Lexicon, Word

_ENDINGS = frozenset('.,;:"”)')
_IN_A_SUBHEADING = frozenset((",", ":", "?", "&", "'", "’", '"', "'S", "’S", "-"))


@dataclass(slots=True)
class Line:
    """A sentence before its names are found."""

    words: list[Word] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)
    quantities: dict[int, str] = field(default_factory=dict)
    """The class of each word that is a quantity."""
    tickers: dict[int, str] = field(default_factory=dict)
    """What stood in brackets after a word: a ticker or an abbreviation."""
    headline: bool = False
    titled: bool = False
    """In Title Case or in capitals, so that a capital says nothing about names."""


def is_title_case(line: Line) -> bool:
    sentence = not line.headline and line.words[-1].text[-1] in _ENDINGS
    words = []
    for word in line.words[1:]:
        if word.text[0].isalpha() and not word.function and word.plain != "n't":
            if sentence and not word.capital:
                return False
            words.append(word)
    fits = len(words) > 3 if sentence else sum(not word.capital for word in words) * 5 <= len(words)
    return fits and any(word.common for word in words)


def without_subheading(line: Line, lexicon: Lexicon) -> Iterator[Line]:
    """Wire stories run a subheading in capitals into the next sentence: "CASH COW Orlo may be looking"."""
    words = line.words
    end = next((at for at, it in enumerate(words) if not (it.text.isupper() or it.text in _IN_A_SUBHEADING)), 0)
    if end:
        last, following = words[end - 1].text, words[end].text
        end -= not following[0].isupper() or last == "A" or (last, following) in lexicon.openings
    while end and words[end - 1].text == '"' and line.spans[end - 1][1] == line.spans[end][0]:
        end -= 1
    # An acronym may well spell a short word, and "CEO" is no heading.
    letters = [len(word.text) for word in words[:end] if word.common and not (word.title or word.legal)]
    if line.headline or sum(letters) < 5 or not (words[end].capital or words[end].text == '"') or words[end].legal:
        yield line
        return
    yield replace(_part(line, 0, end), titled=True)
    yield _part(line, end, len(words))


def _part(line: Line, start: int, end: int) -> Line:
    quantities, tickers = (
        {at - start: value for at, value in marks.items() if start <= at < end}
        for marks in (line.quantities, line.tickers)
    )
    return Line(line.words[start:end], line.spans[start:end], quantities, tickers)
