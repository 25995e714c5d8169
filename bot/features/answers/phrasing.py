"""The sentences of a reply, as plain text, for Slack and the terminal to lay out."""

from collections.abc import Iterable

from bot.app.tools import tool_title
from bot.app.unreadable import why_unread
from bot.wording import say
from graphs.answer.outcome import Answered, Failed, HandedOver, NeedsDetail
from graphs.answer.question import LONGEST_QUESTION
from graphs.answer.run import Run
from knowledge.audience import Audience
from knowledge.language.text import Language, shorten
from knowledge.shortfall import Shortfall

QUESTIONS_PER_MINUTE = 60


def lead(outcome: Answered | NeedsDetail | HandedOver | Failed, language: Language) -> str:
    """What the reply opens with. Empty for a written answer that needs no label."""
    match outcome:
        case Answered(from_web=True):
            only = all(citation.evidence.tool == "web" for citation in outcome.citations)
            return say(language, "answer.from_web" if only else "answer.partly_from_web")
        case Answered(is_quotation=True) if all(each.evidence.said or each.is_runner_up for each in outcome.citations):
            said = outcome.citations[0].evidence.said
            return say(language, "answer.only_shared" if said and said.is_file else "answer.only_said")
        case Answered(is_quotation=True):
            is_found = any(citation.evidence.score is not None for citation in outcome.citations)
            return (
                say(language, "answer.two_quotations" if outcome.has_rivals else "answer.quotation") if is_found else ""
            )
        case Answered():
            return ""
        case NeedsDetail():
            return outcome.question or say(language, "answer.needs_detail")
        case HandedOver():
            return say(language, f"answer.{outcome.reason}")
        case Failed(reason="too_long"):
            return say(language, "common.too_long", longest=LONGEST_QUESTION)
        case Failed():
            return say(language, f"answer.{outcome.reason}", most=QUESTIONS_PER_MINUTE)


def lead_of(run: Run) -> str:
    language = run.question.language
    if _shortfalls_lead(run):
        return "\n".join(shortfall_lines(run.shortfalls, language))
    return say(language, "answer.not_searched") if documents_failed(run) else lead(run.outcome, language)


def still_open(answer: Answered | HandedOver, language: Language) -> str:
    return "\n".join(say(language, "answer.still_open", part=shorten(part, 300)) for part in answer.unanswered)


def caveats(run: Run) -> list[str]:
    """What could not be done."""
    language = run.question.language
    said = [not_checked(run, language)] if run.unchecked else []
    if not _shortfalls_lead(run):
        said += shortfall_lines((each for each in run.shortfalls if _is_worth_saying(each, run)), language)
    if run.model_trouble:
        said.append(say(language, "answer.without_model", cause=say(language, f"common.{run.model_trouble}")))
    return said


def _is_worth_saying(shortfall: Shortfall, run: Run) -> bool:
    if shortfall.kind == "stale_source" and isinstance(run.outcome, Answered) and not run.outcome.unanswered:
        # Under another source's quote, it would read as a doubt about that.
        return any(citation.evidence.source == shortfall.source for citation in run.outcome.citations)
    return shortfall.kind != "unknown_room"  # The room's own note says so.


def shortfall_lines(shortfalls: Iterable[Shortfall], language: Language) -> list[str]:
    shortfalls = list(shortfalls)
    lines = (
        say(
            language,
            f"shortfalls.{each.kind.replace('unread', 'part_of') if each.is_partial else each.kind}",
            file=each.document,
            count=sum(other.kind == each.kind for other in shortfalls),
            cause=shorten(why_unread(language, *each.causes), 300),
        )
        # That one ends by saying that the rest had no answer.
        for each in sorted(shortfalls, key=lambda each: each.kind == "unknown_channel")
    )
    return list(dict.fromkeys(lines))


def _shortfalls_lead(run: Run) -> bool:
    """They then stand in place of "I could not find this"."""
    is_unfound = isinstance(run.outcome, HandedOver) and run.outcome.reason in ("nothing_found", "cannot_answer")
    return is_unfound and any(each.kind not in ("unread_attachment", "stale_source") for each in run.shortfalls)


def not_checked(run: Run, language: Language) -> str:
    names = (tool_title(tool, language) for tool in run.unchecked)
    return say(language, "answer.unchecked", tools=", ".join(names))


def documents_failed(run: Run) -> bool:
    """Then "nothing found" would be untrue."""
    return _shortfalls_lead(run) or (
        isinstance(run.outcome, HandedOver) and run.outcome.reason == "nothing_found" and "documents" in run.unchecked
    )


def trace_sections(run: Run, viewer: Audience, language: Language) -> dict[str, list[str]]:
    """A run's trace under headings, without a sign of anything that the viewer may not read."""
    trace = run.trace
    findings = [finding for finding in trace.findings if viewer.may_read(finding.evidence.label)]
    sees_all = viewer.may_read_all(run.labels)

    def listed(kept: bool) -> list[str]:
        chosen = (finding.evidence for finding in findings if finding.kept == kept)
        return [item.heading + ("" if item.score is None else f" ({item.probability:.0%})") for item in chosen]

    sections = {
        "searched": [*trace.searches, *(trace.lookups if sees_all else ())],
        "searched_web": [trace.web_search] if trace.web_search else [],
        "kept": listed(kept=True),
        "rejected": listed(kept=False),
        "faults": [say(language, f"trace.{fault}") for fault in trace.faults],
        "judged": [say(language, "trace.scores", **dict(trace.scores))] if trace.scores else [],
        "steps": [
            " → ".join(f"{node} {seconds:.2f}" for node, seconds in trace.steps),
            say(language, "trace.cost", seconds=run.seconds, calls=run.usage.calls, tokens=run.usage.tokens, id=run.id),
        ],
    }
    return {say(language, f"trace.{name}"): lines for name, lines in sections.items() if lines}
