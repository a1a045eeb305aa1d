"""Cut text into sentences of words, leaving out datelines, credits and tickers."""

import re

from ontology.amounts import NUMBER
from ontology.lexicon import Lexicon, Word
from ontology.lines import Line, is_title_case, without_subheading

MAX_SENTENCE = 250
"""Pairs grow with the square of a sentence, so a table or a run-on is cut into pieces of this many words."""

_SHORT = (
    "Inc|Corp|Cos?|Ltd|Pvt|Bros|Mrs?|Ms|Dr|Prof|Jr|Sr|St|Sen|Rep|Gov|Gen|Mt|vs|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|Calif|Adj"
)
_SLUGS = "UPDATE|WRAPUP|CORRECTED|REFILE|RPT|FACTBOX|TIMELINE|EXCLUSIVE|ANALYSIS|INTERVIEW|PREVIEW|BRIEF"
_RIC = r"[A-Z0-9][A-Za-z0-9_]{0,7}\.[A-Z]{1,2}"
_PATTERNS = {
    # Most words take this first branch and try no other.
    "plain": r"[a-z]+(?=[ ,])(?<!n't)",
    "line": r"\n\s*(?:(?:[^\n()]{0,60}\((?:[A-Z][A-Za-z]+ ?){1,3}\)"
    r"|[A-Z]{4}[^\n]{0,50}/(?:PRNewswire|CNW)[\w-]*/)\s?[-–—]{1,2}\s)?",
    "skip": r"\((?:Additional [rR]|R)eporting [bB]y[^()]{0,400}\)|\((?:Editing|Writing) [bB]y[^()]{0,200}\)"
    rf"|(?:{_SLUGS})(?: \d\d?)?-(?=[A-Z])"
    r"|\(\$1 ?=[^()]{0,40}\)"
    r"|(?:https?://|www\.)[^\s()]+|(?<= )\.[A-Z]{2,6}\b|\[?(?:ID:)?\bn[A-Z][A-Za-z]{0,2}\d{5,}\]?",
    "ticker": rf"\((?:[A-Za-z ]{{2,20}}: ?[A-Z0-9.]{{1,8}}|{_RIC}|[A-Z]{{1,5}}(?:-[A-Z])?)"
    rf"(?:[,:;][ A-Z][^()]{{0,60}})?\)"
    rf"|(?!U\.[SKN]\b)(?=\w\w|\w\.[NO]\b(?!\.)){_RIC}\b(?!\.[A-Z])",
    "CurrencyValue": "{money}",
    "Percentage": rf"{NUMBER}(?:\s?%|[-\s](?i:percent|per cent|pct)\b)",
    "Number": rf"{NUMBER}(?:\s(?:[mb]illion|trillion))?(?![-.]?\w)",
    "word": rf"(?:[A-Za-z]\.){{2,}}|(?:{_SHORT})\.|No\.(?= ?\d)|[A-Z]\.(?= [\"“]?[A-Z])|\w+?(?=n['’]t\b)|n['’]t\b"
    r"|(?<=[\w.)])['’](?i:s|re|ve|ll|d|m)\b|(?:(?i:ex|then)|non|all|pro|anti|mid|end|pre|post)-(?=i?[A-Z])|(?<=[\w.])-(?=[a-zA-Z])\w+"
    r"|(?=[ei]?[A-Z])(?!Co-|E-)\w+(?:[&.]\w+|-[A-Z0-9]\w*)*(?=-(?:[a-z]{3}|Owned|Based|Like\b|Backed|Rival|Led\b))"
    r"|\b(?:[A-Z]/)+[A-Z]\b|\w+(?:[-&*]\w+|\.[a-z0-9]\w*|['’](?!(?i:s|re|ve|ll|d|m|t)\b)\w+)*\+?|--|\S",
}
_GLUED = re.compile(r"([A-Za-z][a-z]{3,})(?=[A-Z])")
_STOPS = frozenset(".?!")
_CLOSERS = frozenset("\"'”’)")


class Tokeniser:
    def __init__(self, lexicon: Lexicon, money: str) -> None:
        self._lexicon, self._word = lexicon, lexicon.word
        branches = (f"(?P<{name}>{pattern.replace('{money}', money)})" for name, pattern in _PATTERNS.items())
        self._scan = re.compile(r"(?! )(?:" + "|".join(branches) + ")").finditer

    def split(self, text: str) -> list[Line]:
        lines = [line := Line()]
        look_up = self._word
        stopped = broken = False  # what lies between the last word and this one
        # The line break in front lets a dateline open the text.
        for match in self._scan("\n" + text):
            kind, (start, end) = match.lastgroup or "", match.span()
            if kind == "line":
                broken = True
                if line.words and match[0].count("\n") > 1:
                    line.headline = len(lines) == 1
                    lines.append(line := Line())
                continue
            if kind == "ticker" and line.words:
                owner = len(line.words) - 1 - (line.words[-1].plain == "'s")
                line.tickers.setdefault(owner, re.split("[,;]", match[0].strip("()"))[0])
            if kind in ("ticker", "skip"):
                continue
            word = look_up(match[0])
            if line.words and (stopped or broken or len(line.words) >= MAX_SENTENCE):
                touching = line.spans[-1][1] == start - 1
                if stopped and touching and word.text in _CLOSERS and len(line.words) < MAX_SENTENCE:
                    line.words.append(word)
                    line.spans.append((start - 1, end - 1))
                    continue
                # Text taken from a page often loses the space between paragraphs.
                apart = not touching or (word.capital and line.words[-1].text in ".”" and len(word.text) > 1)
                ended = apart and _ends(line, word, broken) and not self._breaks_a_name(line, word)
                if ended or len(line.words) >= MAX_SENTENCE:
                    lines.append(line := Line())
            if kind != "plain" and kind != "word":
                line.quantities[len(line.words)] = kind
            elif word.capital and "-" in word.text and self._joins_names(word.text):
                for part in re.split("(-)", word.text)[:-1]:
                    line.words.append(look_up(part))
                    line.spans.append((start - 1, (start := start + len(part)) - 1))
                word = look_up(word.text.rpartition("-")[2])
            elif word.capital and (cut := self._lost_break(word)):
                line.words.append(look_up(word.text[:cut]))
                line.spans.append((start - 1, (start := start + cut) - 1))
                lines.append(line := Line())
                word = look_up(word.text[cut:])
            line.words.append(word)
            line.spans.append((start - 1, end - 1))
            stopped, broken = word.text[-1] in _STOPS, False
        lines = [line for line in lines if line.words]
        if len(lines) == 1 and lines[0].words[-1].text[-1] not in '."”':
            lines[0].headline = True
        lines = [part for line in lines for part in without_subheading(line, self._lexicon)]
        for line in lines:
            line.titled = line.titled or is_title_case(line)
        return lines

    def _breaks_a_name(self, line: Line, following: Word) -> bool:
        """A line that was wrapped by hand may end at the "Ford" of "Ford Motor"."""
        last = line.words[-1]
        if (last.text, following.text) in self._lexicon.openings:
            return True
        return last.given and following.capital and not following.common and len(line.words) > 6

    def _lost_break(self, word: Word) -> int:
        """Where a page's list items ran together, as in "per shareAramco will"."""
        parts = "mixedCaps" in word.symbols and _GLUED.match(word.text)
        if not parts or (word.text,) in self._lexicon.openings or not self._lexicon.word(parts[1]).common:
            return 0
        name = self._lexicon.word(word.text[parts.end() :])
        known = (name.text,) in self._lexicon.names and not name.common and len(name.text) > 2
        return parts.end() if known or (word.text[0].islower() and len(parts[1]) > 4 and name.text.istitle()) else 0

    def _joins_names(self, word: str) -> bool:
        """ "Renault-Nissan", "Anglo-Dutch" and "April-June" are two names each, and "Coca-Cola" is one."""
        lexicon, parts = self._lexicon, word.split("-")
        if (word,) in lexicon.openings:
            return False
        if all(lexicon.word(part).calendar or part == "to" for part in parts):
            return True
        return any(all(lexicon.is_known((part,), kind) for part in parts) for kind in ("Company", "Nationality"))


def _ends(line: Line, following: Word, broken: bool) -> bool:
    """Whether a full stop or a line break after `line` ends it."""
    last = line.words[-1]
    if following.text.islower():
        return False
    if last.text in _STOPS or last.text in _CLOSERS:
        return not (last.text == "!" and len(line.words) > 1 and line.words[-2].capital and not broken)
    if not last.text.endswith("."):
        return not (last.function or last.text == ",")  # a line that was wrapped by hand runs on
    if broken:
        return True
    if last.legal and len(line.words) - 1 not in line.tickers:
        opens = following.text[0].isupper() or following.text in '"“'
        # Early in a sentence, "Acme Inc. Vireo" is a maker and its product.
        return opens and not (following.title or following.legal) and (following.function or len(line.words) > 6)
    return following.function and not last.title
