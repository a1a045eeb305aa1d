"""Logs go to stderr: readable on a terminal, JSON anywhere else."""

import logging
import sys

import structlog
from structlog.typing import Processor


def configure_logs(level: str) -> None:
    shared: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="%H:%M:%S" if sys.stderr.isatty() else "iso", utc=not sys.stderr.isatty()),
        structlog.processors.format_exc_info,  # unlike the prettier ones it shows no variables, so no credentials
    ]
    renderer = (
        structlog.dev.ConsoleRenderer(pad_event_to=18) if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    )
    structlog.configure(
        processors=[*shared, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=shared))
    # Below this level httpx logs each address with its credentials, and trafilatura reports each page as an error.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("trafilatura").setLevel(logging.CRITICAL)
    logging.captureWarnings(True)
