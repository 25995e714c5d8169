"""Durable jobs on DBOS.

Every job is one workflow with no steps, so no upgrade can strand a job between steps. In return a job must be safe
to run again from the top: posts have keys, and model calls are logged.
"""

import contextvars
import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, ClassVar, Literal, NamedTuple

from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID
from dbos import error as dbos_error
from sqlalchemy import Engine
from structlog.contextvars import bound_contextvars
from tenacity import RetryCallState, retry, retry_if_exception, wait_exponential

from bot.app.context import Bot
from bot.app.environment import variable
from bot.runtime import metrics
from bot.runtime.tables import HAS_RUN
from bot.slack.api import LookupFailed, SlackBusy, SlackRefused, TokenRefused, look_up
from bot.slack.blocks import notice
from bot.slack.delivery import EXPIRED_URL
from bot.slack.payloads import Click, Command
from bot.slack.waiting import seated, standing_aside
from bot.wording import say
from knowledge.errors import JibikiError
from knowledge.store.database import Database, connect, is_outage, sqlite_url
from knowledge.value import Value

log = logging.getLogger(__name__)

Lane = Literal["conversation", "background"]

_WORKERS: dict[Lane, int] = {"conversation": 16, "background": 4}
# A job that waits for Slack lends its seat to another, so more are in hand than at work.
_IN_HAND_PER_WORKER = 4
_seats = {lane: threading.Semaphore(workers) for lane, workers in _WORKERS.items()}
_LONGEST_PAUSE_SECONDS = 120
_TOKEN_PAUSE_SECONDS = 15
_LOOKUPS_WHILE_SOMEONE_WAITS = 2
_kinds: dict[str, type["Job"]] = {}
_running: list[Bot] = []
_in_hand: set[str] = set()
_stopping = threading.Event()
# Two minutes apart for a week, while Slack is too far down even to be told that a job has failed.
_LAST_RESORTS = 7 * 24 * 30
_KEYS_ONLY: dict[str, Any] = {"load_input": False, "load_output": False}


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

    def run(self, bot: Bot) -> None:
        raise NotImplementedError

    def give_up(self, bot: Bot, error: Exception) -> None:
        """Called after the last attempt, or at once when Slack refuses."""
        if not isinstance(error, SlackRefused) and (awaited := self.awaited_by()):
            phrase = "common.try_again" if isinstance(error, SlackBusy) else "common.went_wrong"
            message = notice(say(bot.directory.language_of(awaited.user), phrase))
            if isinstance(awaited, Click):
                bot.delivery.whisper(awaited, message)
            else:
                bot.delivery.respond(awaited.response_url, message)

    def awaited_by(self) -> Click | Command | None:
        return next((value for _, value in self if isinstance(value, Click | Command)), None)


class Started(NamedTuple):
    key: str
    executor: str
    lane: str | None
    line: str | None


def enqueue(key: str, job: Job, *, after_others_in: str | None = None) -> None:
    """A key that was enqueued before is ignored. Jobs that name the same line run one at a time, in order."""

    def add() -> None:
        with SetWorkflowID(key), SetEnqueueOptions(queue_partition_key=after_others_in or key):
            DBOS.enqueue_workflow(job.lane, _workflow, type(job).__name__, job.model_dump_json())

    contextvars.Context().run(add)  # Outside the calling job's context, where DBOS allows no enqueueing.
    DBOS.wake_queue(job.lane)


def jobs_engine(database: Database) -> Engine:
    """On SQLite, jobs have a file of their own, so that a long sync never delays an acknowledgement."""
    return connect(variable("JIBIKI_DATABASE_URL") or sqlite_url(database.folder / "jobs.db"))


def forget_finished_jobs(database: Database, before: datetime) -> None:
    """A job's fields can hold people's words. This works from the terminal too, where DBOS must not be launched."""
    if not database.note(HAS_RUN):
        return
    engine = jobs_engine(database)
    client = DBOSClient(system_database_engine=engine, serializer=DBOSPortableJSONSerializer())
    try:
        finished: dict[str, Any] = {"status": ["SUCCESS", "ERROR", "CANCELLED"], **_KEYS_ONLY}
        while jobs := client.list_workflows(end_time=before.isoformat(), limit=500, **finished):
            client.delete_workflows([job.workflow_id for job in jobs])
    finally:
        client.destroy()
        engine.dispose()


def start_jobs(bot: Bot, engine: Engine, executor: str) -> None:
    """Also resumes the jobs that this executor left unfinished."""
    _running[:] = [bot]
    _stopping.clear()
    config: DBOSConfig = {
        "name": "jibiki",
        "system_database_url": engine.url.render_as_string(hide_password=False),
        "system_database_engine": engine,
        "application_version": "1",  # The default changes with the code, and strands the jobs of the last release.
        "executor_id": executor,
        "serializer": DBOSPortableJSONSerializer(),
        "use_listen_notify": False,
        "notification_listener_polling_interval_sec": 0.1,  # It has nothing to poll, but a stop waits for it.
        "log_level": "WARNING",
    }
    DBOS(config=config)
    DBOS.launch()
    bot.database.set_note(HAS_RUN, "yes")
    for lane, workers in _WORKERS.items():
        in_hand = workers * _IN_HAND_PER_WORKER
        DBOS.register_queue(lane, worker_concurrency=in_hand, partition_concurrency=1, on_conflict="always_update")


def stop_jobs(patience_seconds: int) -> None:
    _stopping.set()
    DBOS.destroy(workflow_completion_timeout_sec=patience_seconds if _in_hand else 0)  # Any wait takes a second.


def backlog() -> Iterator[tuple[Lane, int, float]]:
    """For each lane, how many jobs wait, and the age of the oldest that waits or runs."""
    for lane in _WORKERS:
        jobs = DBOS.list_workflows(status=["ENQUEUED", "PENDING"], queue_name=lane, **_KEYS_ONLY)
        ages = (time.time() - job.created_at / 1000 for job in jobs if job.created_at)
        yield lane, sum(job.status == "ENQUEUED" for job in jobs), max(ages, default=0)


def unattended_jobs(executor: str) -> list[Started]:
    """Those that were started and that this process is not running. On a full disk, even its own can end unrecorded."""
    return [
        Started(job.workflow_id, job.executor_id or "", job.queue_name, job.queue_partition_key)
        for job in DBOS.list_workflows(status="PENDING", **_KEYS_ONLY)
        if job.executor_id != executor or job.workflow_id not in _in_hand
    ]


def start_again(jobs: Collection[Started], executor: str) -> None:
    # Recovery passes over the jobs that a quicker peer has taken, but cannot be limited to some of our own.
    others = {job.executor for job in jobs} - {executor}
    resumed = DBOS.recover_workflows(sorted(others))
    for job in jobs:
        if job.executor == executor:
            resumed.append(DBOS.resume_workflow(job.key, queue_name=job.lane, queue_partition_key=job.line))
    if resumed:
        metrics.takeovers.inc(len(resumed))
        log.warning("Taking over %d abandoned jobs.", len(resumed))


@DBOS.workflow(name="job", max_recovery_attempts=1000)
def _workflow(kind: str, fields: str) -> None:
    key, job = DBOS.workflow_id or "", _kinds[kind].model_validate_json(fields)
    _in_hand.add(key)
    try:
        contextvars.Context().run(_keep_trying, key, job)  # Where DBOS records no steps.
    finally:
        _in_hand.discard(key)
    threading.Timer(0.05, _wake, [job.lane]).start()  # Its place is free only once DBOS has recorded its end.


def _wake(lane: Lane) -> None:
    with suppress(dbos_error.DBOSException):  # Stopped meanwhile.
        DBOS.wake_queue(lane)


def _keep_trying(key: str, job: Job) -> None:
    """Not DBOS's own retries. They store a time of day to wake at, which may be a year away once a clock is mended."""
    with bound_contextvars(job=type(job).__name__, key=key):
        for attempt in range(job.attempts + _LAST_RESORTS):
            with seated(_seats[job.lane]):
                if not _try(job, attempt):
                    return
            _pause(min(2**attempt, _LONGEST_PAUSE_SECONDS))


def _pause(seconds: float) -> None:
    with standing_aside():
        if _stopping.wait(seconds):
            raise _Stopped


def _try(job: Job, attempt: int) -> Exception | None:
    """Returns the error if there should be another attempt."""
    (bot,) = _running
    kind, started = type(job).__name__, time.monotonic()
    try:
        _with_a_token(lambda: job.run(bot))
    except Exception as error:  # The edge of a job.
        log.exception("The job failed.")
        is_last = _is_last(bot, job, attempt, error)
        metrics.attempts.labels(kind, "gave_up" if is_last else "failed").inc()
        return _give_up(bot, job, error) if is_last else error
    metrics.attempts.labels(kind, "done").inc()
    metrics.job_seconds.labels(kind).observe(seconds := time.monotonic() - started)
    log.info("The job took %.2f s.", seconds)
    return None


def _is_last(bot: Bot, job: Job, attempt: int, error: Exception) -> bool:
    if isinstance(error, LookupFailed) and job.awaited_by():
        return attempt + 1 >= _LOOKUPS_WHILE_SOMEONE_WAITS
    if attempt + 1 < job.attempts:
        return isinstance(error, SlackRefused)
    if isinstance(error, SlackBusy):
        try:
            look_up(bot.client.auth_test)
        except JibikiError:  # All of Slack is down, which is no reason to give up on one job.
            return False
    return True


def _give_up(bot: Bot, job: Job, cause: Exception) -> Exception | None:
    try:
        _with_a_token(lambda: _say_that_it_failed(bot, job, cause))
    except Exception as error:  # The edge of a job.
        log.exception("The job could not say that it failed.")
        return error if isinstance(error, SlackBusy) else None
    return None


def _say_that_it_failed(bot: Bot, job: Job, cause: Exception) -> None:
    if isinstance(cause, SlackRefused) and cause.code == EXPIRED_URL and (awaited := job.awaited_by()):
        message = notice(say(bot.directory.language_of(awaited.user), "common.too_late"))
        bot.delivery.post(f"too-late:{awaited.id}", bot.delivery.direct_channel(awaited.user), message)
    else:
        job.give_up(bot, cause)


def _with_a_token(work: Callable[[], None]) -> None:
    """A refused token is not the job's fault either. It waits, here or after a restart, for one that works."""
    pause = 0.5
    while True:
        try:
            return _through_outages(work)
        except TokenRefused as error:
            log.error("The job waits. %s", error)
        _pause(pause := min(2 * pause, _TOKEN_PAUSE_SECONDS))


class _Stopped(BaseException):
    """Leaves the job as a kill would, to be resumed."""


def _note_outage(attempt: RetryCallState) -> None:
    log.error("The job waits for the database.", exc_info=attempt.outcome.exception() if attempt.outcome else None)


@retry(retry=retry_if_exception(is_outage), wait=wait_exponential(max=15), before_sleep=_note_outage)
def _through_outages(work: Callable[[], None]) -> None:
    """A full disk is not the job's fault, and must not use up its attempts."""
    work()
