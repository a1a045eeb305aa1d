"""Logs go to stderr: readable on a terminal, JSON anywhere else."""

import logging
import sys

import structlog
from structlog.stdlib import ProcessorFormatter
from structlog.typing import Processor


def configure_logs(level: str) -> None:
    terminal = sys.stderr.isatty()
    shared: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="%H:%M:%S" if terminal else "iso", utc=not terminal),
        structlog.processors.format_exc_info,  # unlike the prettier ones it shows no variables, so no credentials
    ]
    renderer = structlog.dev.ConsoleRenderer() if terminal else structlog.processors.JSONRenderer()
    # Through `logging`, which drops a line that it cannot write: a log on a full disk must not end a job.
    own = logging.getLogger("factwire")
    own.setLevel(level.upper())
    structlog.configure(
        processors=[*shared, ProcessorFormatter.wrap_for_formatter],
        wrapper_class=structlog.make_filtering_bound_logger(own.level),
        logger_factory=lambda *_: own,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(ProcessorFormatter(processor=renderer, foreign_pre_chain=shared))
    # Below this level httpx logs each address with its credentials, and trafilatura reports each page as an error.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
    logging.captureWarnings(True)
