"""Amounts of money, as business news spells them."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from ontology.model import Currency
from ontology.records import Amount

NUMBER = r"\d+(?:,\d{2,3})*(?:\.\d+)?"
_FRACTION = r"(?:[- ][1357]/[248])"  # London quotes shares at "819-1/2 pence"
SCALES = {
    **dict.fromkeys(("thousand", "k"), 3),
    "lakh": 5,
    **dict.fromkeys(("million", "mln", "mn", "mm", "m"), 6),
    "crore": 7,
    **dict.fromkeys(("billion", "bln", "bn", "b"), 9),
    **dict.fromkeys(("trillion", "trln", "tln", "tn", "t"), 12),
}


def _any_of(forms: Iterable[str]) -> str:
    return "|".join(re.escape(form).replace(r"\ ", r"\s") for form in sorted(forms, key=len, reverse=True)) or "(?!)"


class Money:
    def __init__(self, currencies: Sequence[Currency]) -> None:
        self._signs = {sign: currency for currency in currencies for sign in currency.signs}
        self._words = {word.lower(): currency for currency in currencies for word in currency.words}
        sign, word = _any_of(self._signs), f"(?i:{_any_of(self._words)})"
        scale = rf"(?i:[-\s]?(?:{_any_of(s for s in SCALES if len(s) > 1)})|[kmbt])"
        self.pattern = rf"(?:{sign})\s?{NUMBER}(?:{scale}\b)?(?:\s{word}\b)?|{NUMBER}{_FRACTION}?{scale}?[-\s]?{word}\b"
        self._parts = re.compile(rf"({sign})?\s?({NUMBER}){_FRACTION}?({scale})?[-\s]?({word})?")

    def read(self, text: str) -> Amount:
        """The value of a text that `pattern` matched."""
        parts = self._parts.fullmatch(text)
        assert parts is not None
        sign, number, scale, word = parts.groups()
        named = self._words.get(" ".join(word.lower().split())) if word else None
        signed = self._signs[" ".join(sign.split())] if sign else None
        # "$5 million Canadian dollars" is settled by its word, "C$5 million dollars" by its sign.
        currency = named if named and (not signed or sign == "$") else signed
        assert currency is not None
        whole, comma, rest = number.partition(",")
        digits = f"{whole}.{rest}" if comma and len(rest) == 2 else number.replace(",", "")
        power = SCALES[scale.strip("-").strip().lower()] if scale else 0
        value = Decimal(digits)
        if fraction := re.search(r"(\d)/(\d)", text):
            value += Decimal(fraction[1]) / Decimal(fraction[2])
        return Amount(Decimal(f"{(value.scaleb(power) * currency.worth).normalize():f}"), currency.code)
