from collections.abc import Iterable

from bot.slack.api import SlackError
from bot.slack.blocks import Block, actions, button, context, field, menu, modal, sections, text_box
from bot.slack.directory import Directory
from bot.slack.markup import bold, escape, quoted, with_links
from bot.wording import day, say
from knowledge.audience import COMPANY, PUBLIC
from knowledge.language.text import Language, shorten
from knowledge.learned.answers import LearnedAnswer


def teaching_form(directory: Directory, proposed: LearnedAnswer, language: Language) -> Block:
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
    state = f"{proposed.id} {proposed.url or ''}"
    return modal("teach", phrase("form_title"), blocks, submit=phrase("save"), close=phrase("cancel"), state=state)


def saved_answer(directory: Directory, answer: LearnedAnswer, language: Language, longest: int = 3000) -> list[Block]:
    audience = escape(audience_name(directory, answer.label, language))
    return [
        *sections(
            f"{bold(escape(shorten(answer.question, 300)))}\n{quoted(with_links(shorten(answer.answer, longest)))}"
        ),
        *context(say(language, "learning.about", audience=audience, date=day(language, answer.review_on))),
    ]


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
