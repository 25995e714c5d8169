"""A comparison's sentences, for Slack and the terminal."""

from bot.features.compare.settings import CompareSettings
from bot.wording import say
from graphs.answer.question import LONGEST_QUESTION
from graphs.compare.outcome import Contrast, Opinion
from knowledge.language.text import Language


def refusal(settings: CompareSettings, question: str, language: Language) -> str | None:
    if not settings.compare:
        return say(language, "compare.no_models")
    if not question.strip():
        return say(language, "compare.usage", models=", ".join(entry.title for entry in settings.compare))
    return say(language, "common.too_long", longest=LONGEST_QUESTION) if len(question) > LONGEST_QUESTION else None


def about(opinion: Opinion, language: Language) -> str:
    if opinion.trouble:
        return say(language, "compare.failed", cause=say(language, f"common.{opinion.trouble}"))
    return say(language, "compare.about", seconds=opinion.seconds, tokens=opinion.tokens)


def last_note(contrast: Contrast, language: Language) -> str:
    if contrast.answered < 2:
        return say(language, "compare.too_few")
    if contrast.difference is None:
        return say(language, "compare.alike")
    positions = "; ".join(f"{name}: {said}" for name, said in contrast.difference.positions.items())
    return say(language, f"compare.{contrast.difference.about}", positions=positions)
