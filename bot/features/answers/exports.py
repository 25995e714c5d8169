"""What other features may use."""

from bot.features.answers.answer_blocks import answer_blocks, answer_text
from bot.features.answers.asker import tell_asker, tell_asker_privately, was_told
from bot.features.answers.batch import BatchQuestion, Said
from bot.features.answers.escalation import Ending, Escalation, HandoverResult
from bot.features.answers.phrasing import documents_failed, not_checked, shortfall_lines
from bot.features.answers.questions import StoredQuestion, find_questions, in_thread, load_question
from bot.features.answers.services import answerer_of
from bot.features.answers.settings import AnswerSettings
from bot.features.answers.tables import feedback, questions
from bot.features.answers.vectors import vectors_of

__all__ = [
    "AnswerSettings",
    "BatchQuestion",
    "Ending",
    "Escalation",
    "HandoverResult",
    "Said",
    "StoredQuestion",
    "answer_blocks",
    "answer_text",
    "answerer_of",
    "documents_failed",
    "feedback",
    "find_questions",
    "in_thread",
    "load_question",
    "not_checked",
    "questions",
    "shortfall_lines",
    "tell_asker",
    "tell_asker_privately",
    "vectors_of",
    "was_told",
]
