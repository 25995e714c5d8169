"""Test questions drawn from what people asked in Slack, labelled as far as their feedback allows."""

from sqlalchemy import select

from bot.features.answers.exports import Said, feedback, questions
from bot.features.evaluation.cases import Case
from bot.features.handovers.tables import handovers
from graphs.answer.outcome import Answered, HandedOver
from graphs.answer.run import Run
from graphs.answer.tables import runs
from knowledge.learned.tables import learned_answers
from knowledge.store.database import Database


class Drawn(Case):
    note: str
    """For whoever checks the labels."""


def past_questions(database: Database) -> list[Drawn]:
    """Private and deleted questions are left out, because the file will be passed around."""
    liked = questions.c.id.in_(select(feedback.c.question_id).where(feedback.c.helpful))
    disliked = questions.c.id.in_(select(feedback.c.question_id).where(~feedback.c.helpful))
    wanted = (
        select(runs.c.run, disliked.label("disliked"), handovers.c.answer, learned_answers.c.answer.label("saved"))
        .add_columns(liked.label("liked"))
        .join_from(questions, runs, runs.c.id == questions.c.id)
        .outerjoin(handovers, handovers.c.id == questions.c.id)
        .outerjoin(learned_answers, learned_answers.c.id == questions.c.id)
        .where(liked | disliked | (runs.c.outcome == "handed_over") | handovers.c.id.is_not(None))
        .where(~questions.c.is_private, ~questions.c.is_deleted)
        .order_by(questions.c.at)
    )
    with database.transaction() as sql:
        rows = sql.execute(wanted).all()
    drawn = (
        _labelled(Run.model_validate_json(row.run), row.liked, row.disliked, row.answer, row.saved) for row in rows
    )
    return list({case.model_dump_json(include={"question", "history"}): case for case in drawn}.values())


def _labelled(run: Run, liked: bool, disliked: bool, expert_said: str | None, saved: str | None) -> Drawn:
    history = [Said(role="user", text=turn.text) for turn in run.question.history if turn.speaker == "asker"]
    case = Drawn(id=run.id, question=run.question.text, history=history or None, note="Handed over.")
    if saved:
        return case.model_copy(update={"answerable": True, "answers": [saved], "note": "An expert saved the answer."})
    if expert_said:
        return case.model_copy(update={"note": f"An expert answered: {expert_said}"})
    if isinstance(run.outcome, HandedOver) and run.outcome.closest:
        pages = ", ".join(dict.fromkeys(each.evidence.document or each.evidence.title for each in run.outcome.closest))
        return case.model_copy(update={"note": f"{'One of these answered it' if liked else 'Not sure of'}: {pages}"})
    if not isinstance(run.outcome, Answered):
        return case
    cited = list(dict.fromkeys(path for citation in run.outcome.citations if (path := citation.evidence.document)))
    if disliked:
        return case.model_copy(update={"note": f"Marked not helpful. It cited: {', '.join(cited) or 'no document'}"})
    return case.model_copy(
        update={"answerable": True if cited else None, "documents": cited, "note": "Marked helpful."}
    )
