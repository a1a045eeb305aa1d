"""The health of the feeds and of the queue."""

from fastapi import Response

from daemon.jobs import operations
from daemon.jobs.status import status
from daemon.spelling import counted
from daemon.web.pages.base import Done, Visit, page_router

router = page_router()


@router.get("/feeds")
def feeds(visit: Visit) -> Response:
    return visit.render("feeds.html", status=status(visit.service))


@router.post("/feeds/retry")
def retry(visit: Visit) -> Done:
    return Done(f"{counted(operations.retry(visit.service), 'article')} will be read again.")
