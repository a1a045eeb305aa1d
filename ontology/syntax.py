"""Tag and parse single sentences with spaCy, only when a rule needs them, and keep the result."""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial

from ontology.document import CONCEPT, WITH, Sentence, Symbols, Syntax
from ontology.language import DEFAULT_MODEL

Analysis = tuple[list[str], list[int], list[str]]
"""Tags, heads and arcs."""

_UNIVERSAL = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP",
    "SYM": "SYM $",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "FW LS ADD XX",
}
_POS = {tag: pos for pos, tags in _UNIVERSAL.items() for tag in tags.split()}
_POS_BY_ARC = {"aux": {"VERB": "AUX"}, "auxpass": {"VERB": "AUX"}, "mark": {"ADP": "SCONJ"}}
TAGS = frozenset({*_UNIVERSAL, "SCONJ", *(tag for tag in _POS if tag[0].isalpha())})
_ARCS = (
    "acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp compound conj csubj csubjpass dative dep "
    "det dobj expl intj mark meta neg nmod npadvmod nsubj nsubjpass nummod oprd parataxis pcomp pobj poss preconj "
    "predet prep prt punct quantmod relcl xcomp"
)
ARCS = frozenset(_ARCS.split())
# The parser sees one familiar word for each name or amount: fewer tokens, and fewer mistakes inside them.
_STAND_INS = {"Company": "Microsoft", "Person": "Smith", "CurrencyValue": "500", "Percentage": "percent"}
_COMMON_TOKENS = 10_000


class Parser:
    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self._model = model

    def parse(self, sentences: Iterable[Sentence], kept: dict[str, Analysis] | None = None) -> dict[Sentence, str]:
        """Give each sentence its syntax. `kept` is read and added to; the result is each sentence's key in it."""
        kept = {} if kept is None else kept
        words = {sentence: _words(sentence) for sentence in sentences}
        keys = {sentence: self._key(its) for sentence, its in words.items()}
        missing = {key: words[sentence] for sentence, key in keys.items() if key not in kept}
        if missing:
            kept.update(zip(missing, self._analyse(list(missing.values())), strict=True))
        for sentence, key in keys.items():
            sentence.syntax = _syntax(sentence, *kept[key])
        return keys

    def _key(self, words: Sequence[str]) -> str:
        return hashlib.blake2b(" ".join((self._model, *words)).encode(errors="replace"), digest_size=8).hexdigest()

    @cached_property
    def _analyse(self) -> Callable[[Sequence[list[str]]], Iterable[Analysis]]:
        from ontology import tagging

        return partial(tagging.analyse, tagging.load(self._model))


def pack(kept: dict[str, Analysis]) -> bytes:
    return zlib.compress(json.dumps(kept, sort_keys=True, separators=(",", ":")).encode(), 3) if kept else b""


def unpack(packed: bytes) -> dict[str, Analysis]:
    kept: dict[str, Analysis] = json.loads(zlib.decompress(packed)) if packed else {}
    return kept


def _words(sentence: Sentence) -> list[str]:
    words = [word.replace("’", "'").encode(errors="replace").decode() for word in sentence.words]
    if "HEADLINE" in sentence.symbols[0]:
        words[1:] = [word.lower() if word.istitle() else word for word in words[1:]]
    for argument in sentence.arguments:
        mention = argument.mention
        words[argument.position] = _STAND_INS.get(mention.kind) or (
            "Windows" if mention.kind == "Product" else mention.text.split()[-1].encode(errors="replace").decode()
        )
    return words


def _syntax(sentence: Sentence, tags: list[str], heads: list[int], arcs: list[str]) -> Syntax:
    symbols = list(map(_tagged, sentence.symbols, tags, arcs))
    for position, (token, head) in enumerate(zip(sentence.symbols, heads, strict=True)):
        if head != position and "kb:Name" not in token and (concepts := _as_dependent(token)):
            symbols[head] |= concepts
    return Syntax(symbols, heads, arcs)


@lru_cache(maxsize=_COMMON_TOKENS)
def _tagged(token: Symbols, tag: str, arc: str) -> Symbols:
    pos = _POS.get(tag, "X")
    return token.union((tag, _POS_BY_ARC[arc].get(pos, pos) if arc in _POS_BY_ARC else pos))


@lru_cache(maxsize=_COMMON_TOKENS)
def _as_dependent(token: Symbols) -> Symbols:
    return frozenset(WITH + symbol[len(CONCEPT) :] for symbol in token if symbol.startswith(CONCEPT))
