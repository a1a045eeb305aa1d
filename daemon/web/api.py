"""The JSON interface for scripts."""

from fastapi import APIRouter

from daemon.jobs import operations
from daemon.jobs.service import Service


def api_router(service: Service) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/watchlist")
    def watchlist() -> list[str]:
        return service.store.archive.watchlist()

    @router.put("/watchlist")
    def replace_watchlist(terms: list[str]) -> list[str]:
        service.store.archive.set_watchlist(terms)
        return watchlist()

    @router.post("/retry")
    def retry() -> dict[str, int]:
        return {"queued": operations.retry(service)}

    return router
