"""What every page shares: the visit, the templates, and how mistakes and changes are answered."""

from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse
from fastapi.routing import APIRoute
from jinja2 import Environment, PackageLoader, StrictUndefined

from daemon.jobs.service import Service
from daemon.spelling import respelt
from daemon.web.pages import wording
from ontology.errors import InputError
from store.store import Store

T = TypeVar("T")
PageNumber = Annotated[int, Query(ge=1, le=100_000)]

_templates = Environment(
    loader=PackageLoader("daemon.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(wording.FILTERS)


class MissingError(InputError):
    """The address names something that is not there."""


@dataclass(frozen=True)
class Done:
    """The answer to a form. The browser goes `to` an address, or reloads, and then shows the notice."""

    notice: str
    to: str | None = None
    undo: str | None = None
    """An address that takes the change back."""


@dataclass(frozen=True)
class Listing(Generic[T]):
    rows: Sequence[T]
    number: int
    more: bool


def paged(fetch: Callable[[int, int], Sequence[T]], number: int, size: int = 40) -> Listing[T]:
    """`fetch` takes a limit and an offset."""
    rows = fetch(size + 1, (number - 1) * size)
    return Listing(rows[:size], number, len(rows) > size)


class _Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.service: Service = request.app.state.service
        self.store: Store = self.service.store

    def render(self, template: str, status: int = 200, /, **values: object) -> Response:
        shared = {
            "path": self.request.url.path,
            "signed_in": self.request.state.signed_in,
            "troubles": dict(self.service.troubles),
            "rereading": self.service.reextracting.locked(),
            "relations": self.service.recipe.ontology.relations,
            "varied": self.varied,
        }
        page = _templates.get_template(template).render(shared | values)
        return HTMLResponse(page, status, {"Cache-Control": "no-store"})

    def relation(self, name: str) -> str:
        """One that is named in an address."""
        return respelt(name, self.service.recipe.ontology.relations)

    def varied(self, **changes: object) -> str:
        """This page's query string, with some of its parameters changed."""
        return "?" + urlencode(
            {name: value for name, value in {**self.request.query_params, **changes}.items() if value}
        )


Visit = Annotated[_Visit, Depends()]


class _PageRoute(APIRoute):
    """A mistake in an address gets a page; one in a form gets a sentence, shown beside what was typed."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        return partial(_answer, super().get_route_handler())


async def _answer(handle: Callable[[Request], Awaitable[Response]], request: Request) -> Response:
    try:
        return await handle(request)
    except RequestValidationError as error:
        message, status = "\n".join(f"{it['loc'][-1]}: {it['msg']}" for it in error.errors()[:5]), 400
    except InputError as error:
        message, status = str(error), 404 if isinstance(error, MissingError) else 400
    if request.method == "POST":
        return PlainTextResponse(wording.sentence(message), status)
    return _Visit(request).render("mistake.html", status, message=message, missing=status == 404)


def not_found(request: Request, error: Exception) -> Response:
    message = "there is no page at this address."
    if "text/html" not in request.headers.get("accept", ""):
        return PlainTextResponse(wording.sentence(message), 404)
    return _Visit(request).render("mistake.html", 404, message=message, missing=True)


def page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute)
