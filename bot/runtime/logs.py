"""Logs go to stderr, and hold neither secrets nor people's words.

Our own messages are written with that in mind. A library's message and an exception's may quote anything, so of
those only the fixed part is kept.
"""

import logging
import os
import re
import sys
import threading
import traceback
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Any

from knowledge.errors import JibikiError

log = logging.getLogger(__name__)

EventDict = MutableMapping[str, Any]

_OURS = ("bot", "graphs", "knowledge")
_FIXED_START = re.compile(r"[\w .,-]*")
_SECRET_NAME = re.compile(r"(TOKEN|SECRET|KEY|PASSWORD)$")
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s@]+(?=@)")


def start_logging(*, structured: bool = False) -> None:
    """Structured lines are for the running bot: JSON, unless a person is watching."""
    handler = logging.StreamHandler()
    handler.setFormatter(_structured() if structured else _Sentences())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=structured)
    if structured:
        for package in _OURS:
            logging.getLogger(package).setLevel(logging.INFO)
        logging.getLogger("dbos").handlers = [logging.NullHandler()]  # Or DBOS adds one that prints everything.
        logging.getLogger("dbos").propagate = True
        logging.captureWarnings(True)
        threading.excepthook = lambda failure: log.error("A thread failed.", exc_info=failure.exc_value)
        sys.excepthook = lambda _, error, __: log.critical("Jibiki failed.", exc_info=error)


def describe(error: BaseException) -> str:
    """Its kind, and its message if that is known to quote nobody."""
    from sqlalchemy.exc import DBAPIError  # Here, so that commands with no database start sooner.

    from knowledge.store.database import cause_of

    match error:
        case JibikiError():
            return _mask(str(error))
        case DBAPIError():
            return _mask(f"The database failed: {cause_of(error).rstrip('.')}.")
        case OSError(strerror=str(cause)):
            return f"{type(error).__name__}: {cause}."
    return type(error).__name__


def _keep_what_is_safe(_: object, __: str, entry: EventDict) -> EventDict:
    record: logging.LogRecord = entry["_record"]
    if record.name.partition(".")[0] not in _OURS:
        fixed = _FIXED_START.match(str(record.msg))
        entry["event"] = f"{fixed[0].strip() if fixed else ''} [{record.filename}:{record.lineno}]"
    entry["event"] = _mask(entry["event"])
    if error := entry.pop("exc_info", (None, None))[1]:
        entry["error"] = " <- ".join(map(describe, _chain(error)))
        frames = traceback.extract_tb(error.__traceback__)
        entry["stack"] = [f"{'/'.join(Path(at.filename).parts[-2:])}:{at.lineno} {at.name}" for at in frames]
    return entry


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _mask(text: str) -> str:
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value) >= 6:
            text = text.replace(value, "***")
    return _URL_PASSWORD.sub("***", text)


def _structured() -> logging.Formatter:
    import structlog

    return structlog.stdlib.ProcessorFormatter(
        processors=[
            _keep_what_is_safe,
            structlog.contextvars.merge_contextvars,
            structlog.stdlib.add_log_level,
            structlog.stdlib.add_logger_name,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.stdlib.ProcessorFormatter.remove_processors_meta,
            structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer(),
        ]
    )


class _Sentences(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        whole = {"_record": record, "event": record.getMessage(), "exc_info": record.exc_info or (None, None)}
        entry = _keep_what_is_safe(None, "", whole)
        cause = [entry["error"], *entry["stack"][-1:]] if "error" in entry else []
        return " | ".join([entry["event"], *cause])
