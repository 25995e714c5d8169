"""A comparison's models and sentences, for Slack and the terminal."""

from bot.app.settings import Settings
from bot.features.answers import phrasing
from bot.wording import say
from graphs.answer.outcome import Failed
from graphs.answer.question import LONGEST_QUESTION
from graphs.compare.outcome import Contrast, Opinion
from graphs.llm.provider import Provider
from knowledge.language.text import Language


def models_to_compare(settings: Settings) -> dict[str, Provider]:
    timeout = settings.models.timeout_seconds
    return {entry.title: Provider(entry.model, entry.url, entry.key, timeout, retries=0) for entry in settings.compare}


def refusal(settings: Settings, question: str, language: Language) -> str | None:
    if not settings.compare:
        return say(language, "compare.no_models")
    if not question.strip():
        return say(language, "compare.usage", models=", ".join(entry.title for entry in settings.compare))
    return phrasing.lead(Failed(reason="too_long"), language) if len(question) > LONGEST_QUESTION else None


def about(opinion: Opinion, language: Language) -> str:
    if opinion.trouble:
        return say(language, "compare.failed", cause=say(language, f"answer.{opinion.trouble}"))
    return say(language, "compare.about", seconds=opinion.seconds, tokens=opinion.tokens)


def last_note(contrast: Contrast, language: Language) -> str:
    if contrast.answered < 2:
        return say(language, "compare.too_few")
    if contrast.difference is None:
        return say(language, "compare.alike")
    positions = "; ".join(f"{name}: {said}" for name, said in contrast.difference.positions.items())
    return say(language, f"compare.{contrast.difference.about}", positions=positions)
