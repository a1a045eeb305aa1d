"""The workbench: one module for each page, with its template in ../templates."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles

from daemon.web.pages import articles, entities, facts, feeds, learning, query, review, rules, watchlist
from daemon.web.pages.base import not_found


class _Revalidated(StaticFiles):
    """After an upgrade a browser must not pair new pages with the scripts that it kept."""

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"
        return response


def add_pages(app: FastAPI) -> None:
    for page in (facts, entities, watchlist, query, review, articles, rules, learning, feeds):
        app.include_router(page.router)
    app.add_exception_handler(404, not_found)
    app.mount("/static", _Revalidated(directory=Path(__file__).parent.with_name("static")))
