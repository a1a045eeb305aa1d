"""Words between users and the code: names typed in any case, with or without `kb:`, and counts of things."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from ontology.errors import InputError


def respelt(name: str, known: Iterable[str]) -> str:
    """As `known` spells it. A new name stays as it was typed."""
    bare = name.strip().removeprefix("kb:")
    return min((other for other in known if other.lower() == bare.lower()), key=bare.__ne__, default=bare)


def spelt(name: str, known: Collection[str], problem: str = "unknown relation {}") -> str:
    if (found := respelt(name, known)) in known:
        return found
    by_lower = {other.lower(): other for other in known}
    close = get_close_matches(found.lower(), by_lower, n=1, cutoff=0.8)
    hint = f"did you mean {by_lower[close[0]]}?" if close else f"choose from {', '.join(sorted(known))}"
    raise InputError(f"{problem.format(found)}: {hint}")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
