"""Reduce written names to the form in which two of them are compared."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from feeds.article import fingerprint
from ontology.model import SHIPPED

_LEGAL_WORDS = """
    inc incorporated corp corporation co cos company companies ltd limited plc llc lp llp ag sa nv spa se ab asa oyj oy
    gmbh kgaa bv as sas sab cv de bhd berhad pte pty pvt tbk pcl oao pjsc kk holdings holding group groupe and
"""
_LEGAL_FORMS = frozenset(_LEGAL_WORDS.split())
_TRADE_WORDS = """
    international worldwide global industry enterprise technology system solution software communication network
    electronic semiconductor pharmaceutical therapeutic laboratory aircraft airline airway motor automotive store food
    brand resource entertainment interactive bancorp bancshare computer service automobile brewing petroleum mining
    railway outfitter restaurant resort product oil research
"""
FINANCE = frozenset(("financial", "capital", "management", "partners", "associates", "advisors"))
_TRADES = frozenset(_TRADE_WORDS.split())
_SPELLINGS = {f"{word.removesuffix('y')}ies" if word[-2:] in ("gy", "ry") else f"{word}s": word for word in _TRADES} | {
    "bros": "brothers",
    "intl": "international",
    "pharma": "pharmaceutical",
    "tech": "technology",
    "labs": "laboratory",
    "mgmt": "management",
    "advisers": "advisors",
}
_VARIABLE = frozenset((*_SPELLINGS, *_SPELLINGS.values()))
_TITLES = frozenset(("mr", "mrs", "ms", "miss", "dr", "sir", "dame", "lord", "prof"))
_SAME_FIRST_NAMES = """
    alexander alex; andrew andy; anthony tony; benjamin ben; bernard bernie; bradley brad; charles charlie chuck;
    christopher chris; daniel dan danny; david dave; donald don; douglas doug; edward ed eddie; elizabeth liz;
    frederick fred; gerald gerry; gregory greg; henry hank; james jim jimmy jamie; jeffrey jeff; jennifer jen;
    jonathan jon; joseph joe; joshua josh; kenneth ken; lawrence larry laurence; leonard len; leslie les; louis lou;
    margaret meg; martin marty; matthew matt; michael mike; nicholas nick; patrick pat; peter pete; philip phil phillip;
    raymond ray; richard rick dick rich; robert bob rob; ronald ron; samuel sam; stanley stan; stephen steve steven;
    susan sue; thomas tom; timothy tim; virginia ginni; walter walt; william bill will
"""
_FORMAL = {name: group.split()[0] for group in _SAME_FIRST_NAMES.split(";") for name in group.split()}
_LISTINGS = {
    "NASDAQCompany": ("O", "OQ", "NASDAQ", "NASDAQGS", "NASDAQGM", "NASDAQCM"),
    "NYSECompany": ("N", "NYSE"),
    "LSECompany": ("L", "LSE", "LON"),
}
_CLASS_OF_EXCHANGE = {code: kind for kind, codes in _LISTINGS.items() for code in codes}
_SILENT = re.compile(r"\.com\b|[.'’]|(?<=\ba)/(?=s\b)")
_INVERTIBLE = re.compile(r"(?:(.+) )??(department|ministry|federal reserve bank)(?: of (?:the )?(.+))?")
_WORD = re.compile(r"[^\W_]+")
_TICKER = re.compile(r"\$?(?:(?P<before>[^:]+):\s*)?(?P<symbol>.+?)(?:\.(?P<after>[A-Z]{1,2}))?")


@lru_cache(maxsize=50_000)
def words(name: str) -> tuple[str, ...]:
    """Without case, accents or punctuation."""
    plain = name.casefold()
    if not plain.isascii():
        plain = "".join(c for c in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(c))
    plain = _SILENT.sub("", plain).replace("&", " and ").replace("+", " plus ")
    return tuple(_WORD.findall(plain)) or (fingerprint(name),)


def core(name: str) -> tuple[str, ...]:
    """The words of an organisation's name, without its article and legal form."""
    kept = words(name)
    if kept[0] == "the" and len(kept) > 1:
        kept = kept[1:]
    while len(kept) > 1 and kept[-1] in _LEGAL_FORMS:
        kept = kept[:-1]
    return kept


@lru_cache(maxsize=50_000)
def stem(name: str) -> str:
    """Spaces go too, so that "Wal-Mart Inc" is "Walmart"."""
    return "".join(core(name))


def product_stem(name: str) -> str:
    """The SE of a phone is no legal form, and "Orlo TVs" are the "Orlo TV"."""
    return "".join(words(re.sub(r"^The |(?<=[A-Z]{2})s$", "", name)))


def singular(product: str) -> str:
    """ "Darts" and "Z100s" are plurals. The "Dart 5s" and the "Dart XS" are models."""
    return product_stem(re.sub(r"(?:(?<=[A-Za-z]{2})|(?<=\d{3}))s$", "", product))


def respelled(name: str) -> str | None:
    """Alike for "Orlo Bros" and "Orlo Brothers", and for "Orlo Technology" and "Orlo Technologies".

    None for a name that has one spelling only.
    """
    first, *rest = core(name)
    if _VARIABLE.isdisjoint(rest):
        return None
    return "".join((first, *(_SPELLINGS.get(word, word) for word in rest)))


def uninverted(name: str) -> str | None:
    """Alike for "Ministry of Trade" and "Trade Ministry". Two universities may differ by no more than that."""
    parts = _INVERTIBLE.fullmatch(" ".join(core(name)))
    return " ".join(filter(None, parts.group(1, 3, 2))) if parts else None


def are_trades(some: Iterable[str]) -> bool:
    return all(_SPELLINGS.get(word, word) in _TRADES or word in FINANCE for word in some)


def lead(name: str) -> str:
    """The first word, and the second too where many names start with the first: "St", "Monster"."""
    first, *rest = core(name)
    return " ".join((first, *rest[:1])) if first in common_words() or first == "st" else first


def short_stems(name: str) -> list[str]:
    """What is left as the words for a trade go from the end: "orlo" for "Orlo Aircraft Industries Inc"."""
    kept = core(name)
    stems = [kept[0]] if len(kept) == 2 and "-" in name else []  # "Orlo" for "Orlo-Pell"
    if len(kept) > 1 and kept[0] in ("pt", "oao", "grupo", "groupe"):  # legal forms that come first
        stems.append("".join(kept[1:]))
    if len(kept) > 2 and common_words().isdisjoint(kept[:3]):  # a firm of several partners goes by the first two
        stems.append("".join(kept[:2]))
    while len(kept) > 1 and are_trades(kept[-1:]):
        kept = core(" ".join(kept[:-1]))
        stems.append("".join(kept))
    return stems


@cache
def common_words() -> frozenset[str]:
    return frozenset((SHIPPED / "common-words.txt").read_text(encoding="utf-8").split())


def has_legal_form(name: str) -> bool:
    return len(words(name)) > 1 and words(name)[-1] in _LEGAL_FORMS


@lru_cache(maxsize=50_000)
def personal(name: str) -> tuple[str, ...]:
    """The words of a person's name, without titles and middle initials, and with the formal first name."""
    first, *rest = [word for word in words(name) if word not in _TITLES] or words(name)
    if not rest:
        return (first,)
    if len(first) == 1 and len(rest) > 1:
        first, *rest = rest
    return (_FORMAL.get(first, first), *(word for word in rest[:-1] if len(word) > 1), rest[-1])


@lru_cache(maxsize=50_000)
def parse_ticker(ticker: str) -> tuple[str, str | None]:
    """The bare symbol, and the class of company that its exchange implies."""
    parts = _TICKER.fullmatch(ticker.strip())
    if parts is None:
        return ticker, None
    return parts["symbol"].upper(), _CLASS_OF_EXCHANGE.get((parts["before"] or parts["after"] or "").strip().upper())
