"""Publishers' dates."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

# RFC 822 names only the American zones, and parsers take any other for UTC. IST is left out: it names three.
ZONES = {
    **dict.fromkeys(("BST", "CET", "MET", "WEST"), "+0100"),
    **dict.fromkeys(("CEST", "MEST", "EET", "SAST"), "+0200"),
    **dict.fromkeys(("EEST", "MSK"), "+0300"),
    **dict.fromkeys(("HKT", "SGT", "AWST"), "+0800"),
    **dict.fromkeys(("JST", "KST"), "+0900"),
    "AEST": "+1000",
    "AEDT": "+1100",
    "NZST": "+1200",
    "NZDT": "+1300",
    "ET": "-0500",
}


def parse_date(text: str) -> datetime | None:
    """An ISO 8601 or RFC 822 date, in UTC. None for any other form, as 01/02/2024 could be either of two days."""
    text = re.sub(r"\b[A-Z]+$", lambda zone: ZONES.get(zone[0], zone[0]), text.strip())
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(text)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            continue
    return None
