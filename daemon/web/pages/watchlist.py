"""The names that an analyst follows, and how much news each has."""

import re
from typing import Annotated

from fastapi import Form, Response

from daemon.spelling import counted
from daemon.web.pages.base import Done, Visit, page_router

router = page_router()

# A comma parts names too, except before a legal form: "Acme, Inc.".
_LEGAL_FORM = r"\s*(?i:inc|corp|co|ltd|llc|l\.?p|plc|s\.?a|n\.?v|ag)\.?\s*(?:[,;\"\r\n\t]|$)"
_BETWEEN = re.compile(rf"[\r\n\t;]|,(?!{_LEGAL_FORM})")


@router.get("/watchlist")
def coverage(visit: Visit) -> Response:
    return visit.render("watchlist.html", watched=visit.store.read.coverage())


@router.post("/watchlist")
def add(visit: Visit, names: Annotated[str, Form()] = "", name: Annotated[str, Form()] = "") -> Done:
    """`names` is pasted text; `name` is one name, whatever it holds."""
    archive = visit.store.archive
    before = archive.watchlist()
    archive.set_watchlist([*before, name, *(term.strip(' "') for term in _BETWEEN.split(names))])
    return Done(f"Added {counted(len(archive.watchlist()) - len(before), 'name')} to the watchlist.")


@router.post("/watchlist/remove")
def remove(visit: Visit, name: Annotated[list[str], Form()]) -> Done:
    archive = visit.store.archive
    archive.set_watchlist([term for term in archive.watchlist() if term not in name])
    return Done(f"No longer watching {', '.join(name)}.")
