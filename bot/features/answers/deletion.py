"""A question that is deleted in Slack leaves none of its words behind."""

from sqlalchemy import delete, update

from bot.app.context import Bot
from bot.features.answers.escalation import People, people_of
from bot.features.answers.questions import StoredQuestion, change_questions, find_questions, in_thread, load_question
from bot.features.answers.tables import feedback, questions
from bot.features.answers.waiting import stop_waiting
from bot.runtime.jobs import Job
from bot.runtime.wiping import wipe_deleted
from bot.wording import say
from graphs.answer.outcome import Failed, HandedOver
from graphs.answer.question import Question
from graphs.answer.run import Run, load_run
from graphs.answer.tables import runs
from graphs.llm.tables import model_calls
from knowledge.store.database import Database


class ForgetQuestion(Job):
    """It runs in the question's line, so after the job that answers it."""

    question_id: str

    def run(self, bot: Bot) -> None:
        database, people = bot.database, people_of(bot)
        if asked := load_question(database, self.question_id):
            for each in (asked, *find_questions(database, questions.c.moved_from == asked.id)):
                _forget(database, people, each)
                for follow_up in _follow_ups(database, each):
                    _forget_history(database, people, follow_up)
        wipe_deleted(database)


def forget_if_erased(database: Database, question_id: str) -> None:
    """Its run may have been stored after the question was erased or deleted."""
    if load_question(database, question_id) is None:
        _delete_runs(database, question_id)
    elif run := load_run(database, question_id):
        _store(database, _without_words(run))
    wipe_deleted(database)


def _forget(database: Database, people: People, asked: StoredQuestion) -> None:
    change_questions(database, questions.c.id == asked.id, is_deleted=True, text="", extras=None)
    stop_waiting(database, asked.id)
    with database.transaction() as sql:
        sql.execute(update(feedback).where(feedback.c.question_id == asked.id).values(reason=None))
    _delete_runs(database, f"{asked.id}-web")
    if run := load_run(database, asked.id):
        _store(database, blank := _without_words(run))
        people.forget(asked.id, blank.question.text)


def _without_words(run: Run) -> Run:
    """The labels stay, since the reply is still in the thread."""
    question = Question(text=say(run.question.language, "conversation.deleted"), audience=run.question.audience)
    outcome = HandedOver(reason=run.outcome.reason) if isinstance(run.outcome, HandedOver) else Failed(reason="empty")
    return Run(id=run.id, at=run.at, question=question, outcome=outcome, labels=run.labels, usage=run.usage)


def _follow_ups(database: Database, asked: StoredQuestion) -> list[StoredQuestion]:
    after = questions.c.ts > asked.ts
    found = find_questions(database, in_thread(asked.channel, asked.thread), after)
    if asked.channel.startswith("D"):  # There, people follow up without a thread.
        unthreaded = questions.c.channel == asked.channel, questions.c.thread == questions.c.ts
        found += find_questions(database, *unthreaded, after)[:1]
    return [*found, *find_questions(database, questions.c.moved_from.in_([each.id for each in found]))]


def _forget_history(database: Database, people: People, asked: StoredQuestion) -> None:
    """A follow-up was searched for, and handed over, together with what was asked before it."""
    run = load_run(database, asked.id)
    if run and asked.extras.files:  # They may have been the deleted message's.
        _store(
            database,
            _without_words(run).model_copy(update={"question": run.question.model_copy(update={"history": ()})}),
        )
    elif run and run.question.history:
        history = tuple(turn.model_copy(update={"text": ""}) for turn in run.question.history)
        trace = run.trace.model_copy(update={"searches": (run.question.text,), "lookups": (), "web_search": None})
        question = run.question.model_copy(update={"history": history})
        _store(database, run.model_copy(update={"question": question, "trace": trace}))
        people.reword(asked.id, run.question.text)


def _store(database: Database, run: Run) -> None:
    """Its outcome still counts in the statistics as what it was."""
    with database.transaction() as sql:
        sql.execute(update(runs).where(runs.c.id == run.id).values(run=run.model_dump_json(exclude_none=True)))
        sql.execute(delete(model_calls).where(model_calls.c.run_id == run.id))


def _delete_runs(database: Database, run_id: str) -> None:
    with database.transaction() as sql:
        sql.execute(delete(runs).where(runs.c.id == run_id))
        sql.execute(delete(model_calls).where(model_calls.c.run_id == run_id))
