"""Say what a reported figure measures and which period it covers, from the words around it."""

import re
from collections.abc import Iterable

UNKNOWN = "unknown"


def _alternatives(patterns: dict[str, str]) -> re.Pattern[str]:
    return re.compile("|".join(rf"\b(?P<{name}>{pattern})(?!\w)" for name, pattern in patterns.items()), re.IGNORECASE)


_RESULT = r"(?:profits?|loss(?:es)?|income|earnings|earned|lost|results?)"
_MEASURES = _alternatives(
    {
        "ebitda": r"ebitdar?|oibda|(?:earnings|profit|income) before interest,? tax(?:es|ation)?,? depreciation|core (?:profit|earnings)",
        "operating": rf"ebita?|(?:earnings|profit) before interest(?:,| and) tax(?:es)?|(?:operating|trading) (?:\w+ )?{_RESULT}|{_RESULT} from operations",
        "pretax": rf"pre-?\s?tax (?:\w+ )?{_RESULT}|{_RESULT} before (?:income )?tax(?:es|ation)?",
        "gross": r"gross (?:profit|margin)",
        "net": rf"net (?:\w+ ){{0,2}}?{_RESULT}|after-tax {_RESULT}|{_RESULT} (?:after tax|attributable)",
        "total": r"revenues?|sales|turnover",
        "plain": _RESULT,
    }
)  # fmt: skip
_ADJUSTED = re.compile(
    r"\b(?:adjusted|underlying|non-GAAP|pro[- ]forma|normali[sz]ed|recurring|exclud(?:ing|es)|stripping out|headline \w+"
    r"|before (?:\S+ ){0,2}(?:items|charges|exceptionals?)|cash (?:profit|earnings))\b",
    re.IGNORECASE,
)
_PER_SHARE = re.compile(r"\bor (?:\S+ ){1,4}(?:per|a) (?:\w+ )?(?:share|ADS|ADR)\b")
_AFTER = re.compile(r" (?:(?:in|of) )?(?:[\w-]+ ){0,3}?")
_PERIODS = _alternatives(
    {
        "q1": r"(?:first|1st)[- ](?:fiscal[- ])?(?:quarter|qtr)|q1|1q|first three months",
        "q2": r"(?:second|2nd)[- ](?:fiscal[- ])?(?:quarter|qtr)|q2|2q",
        "q3": r"(?:third|3rd)[- ](?:fiscal[- ])?(?:quarter|qtr)|q3|3q",
        "q4": r"(?:fourth|4th|final)[- ](?:fiscal[- ])?(?:quarter|qtr)|q4|4q",
        "nine_months": r"(?:nine|9)[- ]months?|first three quarters",
        "half": r"(?:first|second|1st|2nd)[- ]half|half[- ]year(?:ly)?|(?:six|6)[- ]months?|h[12]|26 weeks",
        "quarter": r"quarter(?:ly)?|(?:three|3)[- ]months?|13 weeks|jan\w*-mar\w*|apr\w*-june?|july?-sep\w*|oct\w*-dec\w*",
        "year": r"full[- ]year|annual|yearly|(?:fiscal|financial|business) (?:year|(?:19|20)\d\d)|fy\s?\d*|(?:12|twelve) months"
        r"|5[23] weeks|year (?:to|ended|ending|through)|for (?:the|all of) (?:year|(?:19|20)\d\d)",
        "month": r"monthly|for the month|(?:four|five) weeks",
        "dated": r"last year(?!['’])|(?<!from )(?<!since )(?<!\d, )(?:19|20)\d\d",
    }
)  # fmt: skip
_COMPARISON = re.compile(
    r"\b(?:from|compared|versus|vs|against|beating|missing|topping|above|below|ahead of|short of|while|but|after"
    r"|forecasts?|expects?|expected|outlook|guidance|raised?|sees)\b",
    re.IGNORECASE,
)
_QUARTERS = ("q1", "q2", "q3", "q4")
_CONTEXT = 600
"""Characters of the lead, and of the text before the sentence, in which the period may have been named."""


def measure(sentence: str, start: int, end: int) -> str:
    """`start` and `end` locate the amount in the sentence."""
    before, after = sentence[:start], sentence[end:]
    cues = list(_MEASURES.finditer(before))
    following = _MEASURES.search(after)
    if (
        following
        and _AFTER.fullmatch(after, 0, following.start())
        and not _COMPARISON.search(after[: following.start()])
    ):
        if following.lastgroup != "plain" or not cues or cues[-1].lastgroup == "total":
            cues.append(following)  # "a $2 million net loss"
    if not cues:
        return UNKNOWN
    name = cues[-1].lastgroup or UNKNOWN
    if name in ("total", "ebitda"):
        return name
    earlier_amount = max((found.end() for found in re.finditer(r"illion\b", before)), default=0)
    if _ADJUSTED.search(before, earlier_amount) or _ADJUSTED.match(after.lstrip(", ")):
        return "adjusted"
    if name == "plain":
        # "Earned $5 million, or 10 cents a share" is how the bottom line is reported.
        return "net" if _PER_SHARE.search(after[:60]) else UNKNOWN
    return name


def period(text: str, sentence: tuple[int, int], start: int, end: int) -> str:
    """Offsets are those of the article's text."""
    first, last = sentence
    trailing = _COMPARISON.split(text[end:last], maxsplit=1)[0]
    before = _periods(text[first:start])
    # In "sales of $1 billion in the year", the words after the amount are the nearer.
    own = [*_periods(trailing[:40]), *reversed(before), *_periods(trailing)]
    found = next((name for name in own if name != "dated"), "year" if own else None)
    if found not in (None, "quarter"):
        return str(found).replace("_", "-")
    lead = _reported(text[: min(_CONTEXT, first)].splitlines())
    recent = _reported(re.split(r"(?<=[.!?])\s+(?=[A-Z\"])", text[max(0, first - _CONTEXT) : first]))
    around = [*reversed(recent), *lead]
    if found == "quarter" or around[:1] == ["quarter"]:
        return next((name for name in around if name in _QUARTERS), "quarter")
    return around[0].replace("_", "-") if around else UNKNOWN


def _periods(text: str) -> list[str]:
    return [match.lastgroup or UNKNOWN for match in _PERIODS.finditer(text)]


def _reported(sentences: Iterable[str]) -> list[str]:
    """The periods that these sentences give results for, as against forecasts and comparisons."""
    heads = (_COMPARISON.split(sentence, maxsplit=1)[0] for sentence in sentences)
    return [name for head in heads if _MEASURES.search(head) for name in _periods(head) if name != "dated"]
