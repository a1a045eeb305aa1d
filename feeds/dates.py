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
    """A date that starts with its year or names its month, in UTC. 01/02/2024 could be either of two days: None."""
    text = re.sub(r"\b[A-Z]+$", lambda zone: ZONES.get(zone[0], zone[0]), text.strip())
    text = re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", text)
    for parse in (datetime.fromisoformat, parsedate_to_datetime, lambda day: parsedate_to_datetime(f"{day} 00:00")):
        try:
            moment = parse(text)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            continue
    return None
