import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Self

from bot.slack.api import SlackError
from bot.slack.blocks import Block, Message, actions, button, context, field, menu, modal, sections, text_box
from bot.slack.directory import Directory
from bot.slack.markup import bold, escape, link, mention, quoted, with_links
from bot.wording import day, say
from knowledge.audience import COMPANY, PUBLIC, STAFF
from knowledge.corrected import CorrectedPage
from knowledge.language.text import Language, shorten
from knowledge.learned.answers import LearnedAnswer
from knowledge.value import Value

NO_PAGE = "none"


class Teaching(Value):
    """What the form remembers."""

    id: str
    url: str | None = None
    run_id: str | None = None
    """Of the bot's answer, whose pages it may correct."""
    sends: bool = False
    """The answer also goes to that question's asker."""
    begun: datetime | None = None

    @classmethod
    def of(cls, state: str) -> Self:
        """In 0.1.0 it was the id and the link."""
        answer_id, _, url = state.partition(" ")
        return cls.model_validate_json(state) if state.startswith("{") else cls(id=answer_id, url=url or None)


def page_key(page: CorrectedPage) -> str:
    return hashlib.sha256(page.document.encode()).hexdigest()[:16]


def teaching_form(
    directory: Directory, proposed: LearnedAnswer, language: Language, state: Teaching, pages: Sequence[CorrectedPage]
) -> Block:
    def phrase(name: str) -> str:
        return say(language, f"learning.{name}")

    audiences = {label: audience_name(directory, label, language) for label in (proposed.label, COMPANY, PUBLIC)}
    calendar = {"type": "datepicker", "initial_date": proposed.review_on.isoformat()}
    blocks = [
        field(
            "question", phrase("question"), text_box(" ".join(proposed.question.split())), hint=phrase("question_hint")
        ),
        field("answer", phrase("answer"), text_box(proposed.answer, multiline=True)),
        field("audience", phrase("audience"), menu(phrase("audience"), "audience", audiences, proposed.label)),
        field("review_on", phrase("review_on"), calendar, hint=phrase("review_hint")),
    ]
    if pages:
        options = {page_key(page): page.title for page in pages} | {NO_PAGE: phrase("no_page")}
        chosen = menu(
            phrase("corrects"), "corrects", options, page_key(proposed.corrects) if proposed.corrects else NO_PAGE
        )
        blocks.insert(2, field("corrects", phrase("corrects"), chosen, hint=phrase("corrects_hint")))
    title, submit = (
        (phrase("correct_title"), phrase("send_and_save")) if state.sends else (phrase("form_title"), phrase("save"))
    )
    return modal("teach", title, blocks, submit=submit, close=phrase("cancel"), state=state.model_dump_json())


def saved_answer(directory: Directory, answer: LearnedAnswer, language: Language, longest: int = 3000) -> list[Block]:
    audience = escape(audience_name(directory, answer.label, language))
    return [
        *sections(
            f"{bold(escape(shorten(answer.question, 300)))}\n{quoted(with_links(shorten(answer.answer, longest)))}"
        ),
        *context(say(language, "learning.about", audience=audience, date=day(language, answer.review_on))),
    ]


def out_of_date(saved: LearnedAnswer, page: CorrectedPage, language: Language) -> Message:
    """For the admins, who may read only what all staff may."""
    title, expert = say(language, "learning.out_of_date_title"), mention(saved.owner or "")
    if not STAFF.may_read(page.label):
        return Message(title, sections(say(language, "learning.out_of_date_restricted", expert=expert)))
    lines = [
        say(language, "learning.out_of_date", expert=expert, page=page_link(page)),
        quoted(escape(shorten(page.quote, 500))),
    ]
    if STAFF.may_read(saved.label):
        lines += [say(language, "learning.correction_is"), quoted(with_links(shorten(saved.answer, 1000)))]
    return Message(title, [*sections("\n".join(lines)), *context(say(language, "learning.out_of_date_next"))])


def page_link(page: CorrectedPage) -> str:
    return f"{link(page.url, page.title)} ({escape(page.document)})"


def choices(answer: LearnedAnswer, language: Language, names: Iterable[str]) -> Block:
    return actions(*(button(say(language, f"learning.{name}"), f"{name}_learned", answer.id) for name in names))


def audience_name(directory: Directory, label: str, language: Language) -> str:
    if label in (COMPANY, PUBLIC):
        return say(language, f"learning.{label}")
    if label.startswith("D"):
        return say(language, "learning.one_dm")
    try:
        name = label if label.startswith("#") else f"#{directory.channel_info(label)['name']}"
    except SlackError:
        name = label
    return say(language, "learning.members", channel=name)
