"""The web application."""

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse

from daemon.jobs.service import Service
from daemon.web.access import Access
from daemon.web.api import api_router
from daemon.web.atom import atom_router
from daemon.web.monitoring import monitoring_router
from daemon.web.pages import add_pages
from daemon.web.sparql import sparql_router
from ontology.errors import InputError
from store.database import StorageError


def create_app(service: Service) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from another host.
    app = FastAPI(openapi_url=None)
    app.state.service = service
    app.add_middleware(Access, settings=service.settings, token=service.home.token())
    app.add_exception_handler(InputError, _refuse)
    app.include_router(sparql_router(service.store))
    app.include_router(atom_router(service.store))
    app.include_router(monitoring_router(service))
    app.include_router(api_router(service))
    add_pages(app)
    return app


def _refuse(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 507 if isinstance(error, StorageError) else 400)
