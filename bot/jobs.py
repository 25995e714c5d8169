"""Durable jobs on DBOS.

Every job is one step of one workflow, so no upgrade can strand a job between steps. In return a job must be safe
to run again from the top: posts have keys, and model calls are logged.
"""

import contextvars
import logging
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID
from sqlalchemy import Engine

from bot.settings.environment import variable
from bot.slack.api import SlackRefused
from knowledge.store.database import Database, connect
from knowledge.value import Value

if TYPE_CHECKING:
    from bot.context import Bot

log = logging.getLogger(__name__)

Lane = Literal["conversation", "background"]

_WORKERS: dict[Lane, int] = {"conversation": 16, "background": 4}
_HAS_RUN = "jobs_have_run"
_kinds: dict[str, type["Job"]] = {}
_running: list["Bot"] = []


class Job(Value):
    """Stored as its class name and fields, so neither may change in a way that old jobs cannot be read."""

    lane: ClassVar[Lane] = "conversation"
    """Slow work that nobody is waiting for goes in "background"."""
    attempts: ClassVar[int] = 10
    """The pause between them doubles from one second to two minutes."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if _kinds.setdefault(cls.__name__, cls) is not cls:
            raise TypeError(f"Two jobs are named {cls.__name__}")

    def run(self, bot: "Bot") -> None:
        raise NotImplementedError

    def give_up(self, bot: "Bot", error: Exception) -> None:
        """Called after the last attempt, or at once when Slack refuses."""


def enqueue(key: str, job: Job, *, after_others_in: str | None = None) -> None:
    """A key that was enqueued before is ignored. Jobs that name the same line run one at a time, in order."""

    def add() -> None:
        with SetWorkflowID(key), SetEnqueueOptions(queue_partition_key=after_others_in or key):
            DBOS.enqueue_workflow(job.lane, _workflow, type(job).__name__, job.model_dump_json())

    contextvars.Context().run(add)  # Outside the calling job's context, where DBOS allows no enqueueing.
    DBOS.wake_queue(job.lane)


def jobs_engine(database: Database) -> Engine:
    """On SQLite, jobs have a file of their own, so that a long sync never delays an acknowledgement."""
    return connect(variable("JIBIKI_DATABASE_URL") or f"sqlite:///{database.folder / 'jobs.db'}")


def forget_finished_jobs(database: Database, before: datetime) -> None:
    """A job's fields can hold people's words. This works from the terminal too, where DBOS must not be launched."""
    if not database.note(_HAS_RUN):
        return
    engine = jobs_engine(database)
    client = DBOSClient(system_database_engine=engine, serializer=DBOSPortableJSONSerializer())
    try:
        finished: dict[str, Any] = {
            "status": ["SUCCESS", "ERROR", "CANCELLED"],
            "load_input": False,
            "load_output": False,
        }
        while jobs := client.list_workflows(end_time=before.isoformat(), limit=500, **finished):
            client.delete_workflows([job.workflow_id for job in jobs])
    finally:
        client.destroy()
        engine.dispose()


def start_jobs(bot: "Bot", engine: Engine, executor: str) -> None:
    """Also resumes the jobs that this executor left unfinished."""
    _running[:] = [bot]
    config: DBOSConfig = {
        "name": "jibiki",
        "system_database_url": engine.url.render_as_string(hide_password=False),
        "system_database_engine": engine,
        "application_version": "1",  # The default changes with the code, and strands the jobs of the last release.
        "executor_id": executor,
        "serializer": DBOSPortableJSONSerializer(),
        "use_listen_notify": False,
        "log_level": "WARNING",
    }
    DBOS(config=config)
    DBOS.launch()
    bot.database.set_note(_HAS_RUN, "yes")
    for lane, workers in _WORKERS.items():
        DBOS.register_queue(lane, worker_concurrency=workers, partition_concurrency=1, on_conflict="always_update")


def stop_jobs(patience_seconds: int) -> None:
    DBOS.destroy(workflow_completion_timeout_sec=patience_seconds)


@DBOS.workflow(name="job", max_recovery_attempts=1000)
def _workflow(kind: str, fields: str) -> None:
    job = _kinds[kind].model_validate_json(fields)
    DBOS.run_step(
        {
            "name": "run",
            "retries_allowed": True,
            "max_attempts": job.attempts + 1,
            "max_interval_seconds": 120,
        },
        _attempt,
        job,
    )
    DBOS.wake_queue(job.lane)


def _attempt(job: Job) -> None:
    (bot,) = _running
    try:
        job.run(bot)
    except Exception as error:  # The edge of a job.
        log.exception("The job %s failed", type(job).__name__)
        attempt = (DBOS.step_status and DBOS.step_status.current_attempt) or 0
        if attempt + 1 < job.attempts and not isinstance(error, SlackRefused):
            # DBOS logs and stores what is raised, and the error's own message may hold someone's words.
            raise RuntimeError(type(error).__name__) from None
        job.give_up(bot, error)
