"""The replies to a question."""

from collections.abc import Mapping

from bot.features.answers import phrasing
from bot.features.answers.answer_blocks import answer_blocks, answer_text, quote_blocks
from bot.features.answers.escalation import HandoverResult
from bot.features.answers.footnotes import footnotes
from bot.slack.blocks import Block, Message, actions, button, context, notice, sections
from bot.slack.directory import Room
from bot.slack.markup import bold, escape, link
from bot.wording import say
from graphs.answer.outcome import Answered, HandedOver
from graphs.answer.run import Run
from knowledge.audience import Audience
from knowledge.language.text import Language, shorten

_MOST_TRACE_LINES = 12


def reply(
    run: Run, room: Room, handed: HandoverResult | None, help_links: Mapping[str, str], *, offers_web: bool = False
) -> Message:
    language, outcome = run.question.language, run.outcome
    notes = [escape(caveat) for caveat in phrasing.caveats(run)]
    if not room.is_staff_only:
        notes.append(say(language, "conversation.outsiders" if room.is_known else "conversation.unknown_room"))
    if isinstance(outcome, Answered):
        quotes_button = [] if outcome.is_quotation else ["quotes"]
        choices = _buttons(run, *quotes_button, "helpful", "not_helpful", "ask_person", "why")
        blocks = [*answer_blocks(outcome, language, with_quotes=False), *context("\n".join(notes)), choices]
        return Message(answer_text(outcome), blocks)

    lead = phrasing.lead_of(run)
    blocks = sections(f"{escape(lead)}\n{handed.markup}" if handed else escape(lead))
    if not isinstance(outcome, HandedOver):
        return Message(lead, [*blocks, *context("\n".join(notes))])
    blocks += quote_blocks(footnotes(outcome.closest, language))
    blocks += sections(escape(phrasing.still_open(outcome, language)))
    if help_links and room.is_staff_only:
        links = ", ".join(link(url, name) for name, url in help_links.items())
        blocks += sections(say(language, "answer.help_links", links=links))
    if offers_web:
        notes.append(say(language, "conversation.web_hint"))
    names = ["answers_it", "ask_person"] if outcome.closest else ["share"] * bool(handed and handed.awaits_consent)
    names += ["search_web"] * offers_web
    return Message(lead, [*blocks, *context("\n".join(notes)), _buttons(run, *names, "why")])


def later(run: Run, cause: str) -> Message:
    """In place of a reply that a search which is not full cannot give."""
    text = say(run.question.language, f"shortfalls.after_{cause}")
    return Message(text, [*sections(escape(text)), _buttons(run, "ask_person")])


def told(run: Run, handed: HandoverResult) -> Message:
    """After "Ask a person" or "Share"."""
    consent = [_buttons(run, "share")] if handed.awaits_consent else []
    return Message(say(run.question.language, "conversation.ask_person"), [*sections(handed.markup), *consent])


def from_the_web(run: Run) -> Message:
    language = run.question.language
    notes = context(escape("\n".join(phrasing.caveats(run))))
    if isinstance(run.outcome, Answered):
        return Message(answer_text(run.outcome), [*answer_blocks(run.outcome, language), *notes])
    text = "\n".join(phrasing.caveats(run)) if run.unchecked else say(language, "conversation.web_empty")
    return Message(text, sections(escape(text)))


def quotes(run: Run, viewer: Audience) -> Message:
    """Behind a written answer. Who may read it can have changed since it was posted."""
    language, answer = run.question.language, run.outcome
    if not isinstance(answer, Answered) or not viewer.may_read_all(run.labels):
        return notice(say(language, "written.hidden"))
    notes = footnotes(answer.citations, language, compare_dates=answer.has_rivals)
    return Message(
        say(language, "conversation.quotes"), context(say(language, "answer.quotation")) + quote_blocks(notes)
    )


def why(run: Run, viewer: Audience, language: Language) -> Message:
    blocks = []
    for heading, lines in phrasing.trace_sections(run, viewer, language).items():
        listed = "\n".join(f"• {escape(shorten(line, 300))}" for line in lines[:_MOST_TRACE_LINES])
        blocks += sections(f"{bold(heading)}\n{listed}")
    return Message(say(language, "conversation.why"), blocks)


def _buttons(run: Run, *names: str) -> Block:
    labelled = ((name, say(run.question.language, f"conversation.{name}")) for name in names)
    return actions(*(button(label, name, run.id, "primary" if name == "share" else None) for name, label in labelled))
