"""Say what a reported figure measures and which period it covers, from the words around it."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

UNKNOWN = "unknown"


def _alternatives(**patterns: str) -> re.Pattern[str]:
    named = "|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items())
    return re.compile(rf"\b(?=\w)(?:{named})(?!\w)".replace(" ", r"\s"), re.IGNORECASE)  # lines may be wrapped


_RESULT = r"(?:profits?|loss(?:es)?|income|earnings|earned|lost|results?)"
_MEASURES = _alternatives(
    ebitda=r"ebitdar?|oibda|(?:earnings|profit|income) before interest,? tax(?:es|ation)?,? depreciation"
    r"|(?:operating )?(?:income|profit) before depreciation|core (?:profit|earnings)",
    operating=r"ebita?|(?:earnings|profit) before interest(?:,| and) tax(?:es)?"
    rf"|(?:operating|trading) (?:\w+ )?{_RESULT}|{_RESULT} from operations",
    pretax=rf"pre-?\s?tax (?:\w+ )?{_RESULT}|{_RESULT} before (?:income )?tax(?:es|ation)?",
    gross=r"gross (?:profit|margin)",
    net=rf"net (?:\w+ ){{0,2}}?{_RESULT}|after-tax {_RESULT}|{_RESULT} (?:after tax|attributable)"
    r"|(?:lost|earned) a net",
    total=r"revenues?|sales|turnover",
    plain=_RESULT,
)
_ADJUSTED = re.compile(
    r"\b(?:(?<!non-)adjusted|economic net|underlying|non-GAAP|pro[- ]forma|normali[sz]ed|recurring"
    r"|exclud(?:ing|es)|stripping out|headline \w+"
    r"|before (?:\S+ ){0,2}(?:items|charges|exceptionals?)|cash (?:profit|earnings))\b",
    re.IGNORECASE,
)
_PER_SHARE = re.compile(r"\bor (?:\S+ ){1,4}(?:per|a) (?:\w+ )?(?:share|ADS|ADR|Deposit[ao]ry)\b")
_AFTER = re.compile(r" (?:(?:in|of) )?(?:[\w-]+ ){0,3}?")
_YEAR = r"(?:19|20)\d\d"
_OF_A_YEAR = rf"(?: (?:of|in) (?:its |the )?(?:fiscal |financial )?(?:year|{_YEAR}))?"
_PERIODS = _alternatives(
    **{
        f"q{number}": rf"(?:(?:{ordinal})[- ]+(?:fiscal[- ])?(?:quarter|qtr)|q{number}|{number}q){_OF_A_YEAR}"
        for number, ordinal in enumerate(("first|1st", "second|2nd", "third|3rd", "fourth|4th|final"), 1)
    },
    nine_months=rf"(?:(?:nine|9)[- ]months?|first three quarters){_OF_A_YEAR}",
    half=r"(?:(?:first|second|1st|2nd)[- ]half|half[- ]year(?:ly)?|(?:six|6)[- ]months?|h[12]|26 weeks|jan\w*-june?"
    rf"|apr\w*-sep\w*){_OF_A_YEAR}",
    quarter=r"quarter(?:ly)?|(?:three|3)[- ]months?|13 weeks|jan\w*-mar\w*|apr\w*-june?|july?-sep\w*|oct\w*-dec\w*",
    year=r"full[- ]year|annual(?:ly)?(?! (?:report|meeting))|yearly|(?:12|twelve) months|5[23] weeks|fy\s?\d*"
    rf"|(?:fiscal|financial|business) (?:year|{_YEAR})(?! (?:first|second|third|fourth))"
    rf"|year (?:to|ended|ending|through)|for (?:the|all of) (?:year(?!-)|{_YEAR})",
    month=r"monthly|(?:for|in) the month|(?:four|five)[- ]weeks?",
    dated=rf"last year(?!['’])|(?<!from )(?<!since )(?<!\d, ){_YEAR}",
)
_FORECAST = r"forecasts?|(?<!than.)(?<!than- )expected|outlook|guidance|will|would|to be"
_COMPARISON = re.compile(
    rf"\b(?:{_FORECAST}|expect(?:s|ing|ations?)?|project(?:s|ed)|raised?|sees|from(?! continuing)|compared|versus|vs"
    r"|against|beating|missing|topping|above|below|ahead of|short of|while|but|after)\b",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?:[^\n.!?]+|[.!?](?! +[A-Z\"“][a-zA-Z]))+")
_BREAK = re.compile(r"\n|illion\b|/S\. |\b[A-Z]{3,},? [A-Z]{3,} (?=[A-Z][a-z])")
"""What ends the reach of an "adjusted": a line, another amount or a heading."""
_TIMELY = re.compile(r"uarter|QUARTER|[qQ]tr|Q\d|half|month|year|nnual|iscal")
"""Far cheaper than `_PERIODS`, and rules out most sentences."""
_QUARTERS = ("q1", "q2", "q3", "q4")
_CLOSED = re.compile(r" \w+[- ]quarter,? (?:that |which )?ended")
_LEAD, _FORECAST_REACH = 600, 30


class _Result(NamedTuple):
    """A sentence that gives results for a period, as against a forecast or a comparison."""

    start: int
    period: str
    has_amount: bool


def measure(sentence: str, start: int, end: int) -> str:
    """`start` and `end` locate the amount in the sentence."""
    before, after = sentence[:start], sentence[end:]
    cues = [cue.lastgroup for cue in _MEASURES.finditer(before)]
    if following := _MEASURES.search(after, 0, 80):
        gap = after[: following.start()]
        tells_more = following.lastgroup != "plain" or cues[-1:] in ([], ["total"])
        if tells_more and _AFTER.fullmatch(gap) and not _COMPARISON.search(gap):
            cues.append(following.lastgroup)  # "a $2 million net loss"
    name = (cues[-1] if cues else None) or UNKNOWN
    if name in ("total", "ebitda", UNKNOWN):
        return name
    if _ADJUSTED.search(_BREAK.split(before)[-1]) or _ADJUSTED.match(after.lstrip(", ")):
        return "adjusted"
    if name == "plain":
        # "Earned $5 million, or 10 cents a share" is how the bottom line is reported.
        return "net" if _PER_SHARE.search(after[:60]) else UNKNOWN
    return name


def period(text: str, sentence: tuple[int, int], start: int, end: int) -> str:
    """Offsets are those of the article's text."""
    first, last = sentence
    trailing = _COMPARISON.split(text[end:last], maxsplit=1)[0]
    # In "sales of $1 billion in the year", the words after the amount are the nearer.
    own = [*_periods(trailing[:40]), *reversed(_periods(text[first:start])), *_periods(trailing)]
    found = next((name for name in own if name != "dated"), "year" if own else None)
    if found in (None, "quarter"):
        around = _around(_results(text), first)
        found = found or next(iter(around), UNKNOWN)
        if found == "quarter":
            votes = Counter(name for name in (*own, *around) if name in _QUARTERS)
            found = max(votes, key=votes.__getitem__, default="quarter")
    return str(found).replace("_", "-")


def _around(results: tuple[_Result, ...], position: int) -> list[str]:
    """The likeliest first: a figure carries on from the figure before it, and failing that from the lead."""
    figures = [result for result in results if result.has_amount]
    earlier = [result for result in reversed(figures) if result.start < position]
    lead = [result for result in results if result.start < _LEAD]
    near = [result for result in earlier if position - result.start < 2 * _LEAD]
    later = [result for result in figures if position < result.start < position + _LEAD]
    further = [result for result in results if position - 2 * _LEAD < result.start < position]
    ranked = [*near, *lead, *later, *reversed(further)]
    return [result.period for result in (*ranked, *(results if ranked else ()))]


def _periods(text: str) -> list[str]:
    return [match.lastgroup or UNKNOWN for match in _PERIODS.finditer(text)]


@lru_cache(maxsize=1)
def _results(text: str) -> tuple[_Result, ...]:
    found = []
    for sentence in _SENTENCE.finditer(text):
        if _TIMELY.search(sentence[0]):
            head, *rest = _COMPARISON.split(sentence[0], maxsplit=1)
            if closed := _CLOSED.search(sentence[0], len(head)):
                head = sentence[0][: closed.end()]  # "rose from $1 million in the first quarter ended May 31"
            elif rest and re.match(_FORECAST, sentence[0][len(head) :].lower()):
                head = head[: max(0, len(head) - _FORECAST_REACH)]  # "its full-year profit forecast"
            if _MEASURES.search(head) and (names := [name for name in _periods(head) if name != "dated"]):
                exact = next((name for name in names if name in _QUARTERS), names[0])
                found.append(_Result(sentence.start(), exact, "illion" in head))
    return tuple(found)
