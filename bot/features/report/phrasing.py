"""The report's sentences, for Slack and the terminal to lay out."""

from collections.abc import Callable

from bot.features.report.usage import Page, Usage
from bot.wording import day, say
from knowledge.language.text import Language, shorten

_MOST_SHOWN = 5


def title(usage: Usage, language: Language) -> str:
    return say(language, "report.title", first=day(language, usage.first), last=day(language, usage.last))


def figures(usage: Usage, language: Language) -> list[str]:
    total, lines = usage.total, []

    def add(name: str, **values: object) -> None:
        lines.append(say(language, f"report.{name}", **values))

    add("questions", count=total.questions, private=total.private)
    if total.questions:
        add("answered", count=total.answered, share=total.answered / total.questions)
        if rated := total.helpful + total.not_helpful:
            add("helpful", count=total.helpful, rated=rated, share=total.helpful / rated)
        else:
            add("unrated")
        handed = {"answered": usage.answered_by_people, "waiting": usage.still_waiting}
        add("handed_over", count=total.handed_over, share=total.handed_over / total.questions, **handed)
    if usage.median_seconds is not None and usage.slowest_seconds is not None:
        add(
            "wait", median=_duration(usage.median_seconds, language), slowest=_duration(usage.slowest_seconds, language)
        )
    add("tokens", count=total.tokens)
    return lines


def lists(
    usage: Usage, language: Language, text: Callable[[str], str], name: Callable[[Page], str]
) -> dict[str, list[str]]:
    """By heading. `text` and `name` make what people wrote fit for the page."""
    disputed = sorted((page for page in usage.pages if page.disputed), key=lambda page: -page.disputed)
    listed = {
        "gaps": [_gap(text(shorten(gap.question, 160)), gap.times, language) for gap in usage.gaps],
        "most_used": [say(language, "report.times", what=name(page), count=page.used) for page in usage.pages],
        "most_disputed": [
            say(language, "report.disputed", what=name(page), count=page.disputed, used=page.used) for page in disputed
        ],
    }
    return {say(language, f"report.{heading}"): lines[:_MOST_SHOWN] for heading, lines in listed.items() if lines}


def notes(usage: Usage, language: Language) -> list[str]:
    private = [say(language, "report.private_gaps", count=usage.private_gaps)] * bool(usage.private_gaps)
    return private + [say(language, "report.partly_deleted")] * usage.is_partly_deleted


def _gap(question: str, times: int, language: Language) -> str:
    return say(language, "report.gap", what=question, count=times - 1) if times > 1 else question


def _duration(seconds: float, language: Language) -> str:
    minutes = max(round(seconds / 60), 1)
    if minutes < 90:
        return say(language, "report.minutes", count=minutes)
    hours = minutes / 60
    return (
        say(language, "report.hours", count=round(hours, 1))
        if hours < 48
        else say(language, "report.days", count=round(hours / 24, 1))
    )
