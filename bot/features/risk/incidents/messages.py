"""Incidents in Block Kit, and in plain words."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.features.risk.incidents.store import Incident, Step
from bot.slack.blocks import Block, Message, actions, button, context, divider, field, menu, modal, sections, text_box
from bot.slack.markup import bold, escape, link, mention, quoted
from bot.wording import day, say
from graphs.risk.digest import Item
from knowledge.language.text import Language, shorten

TAKE = "incident_take"
NOTE = "incident_note"
CLOSE = "incident_close"

_MOST_WITH_BUTTONS = 8
_MOST_STEPS = 15
_MOST_OPTIONS = 40
_NO_MARKUP = str.maketrans("<>", "‹›")


def take_button(event: str, number: int, language: Language) -> Block:
    return button(say(language, "incidents.take"), f"{TAKE}:{number}", event)


def take_menu(items: Sequence[Item], number: int, language: Language) -> list[Block]:
    """For items that are too brief for a button each."""
    counts = Counter(item.impacts[0].company for item in items)

    def label(item: Item) -> str:
        company = item.impacts[0].company
        return (company if company and counts[company] == 1 else f"{company} · {item.title}").translate(_NO_MARKUP)

    menus = []
    for start in range(0, len(items), _MOST_OPTIONS):
        options = {item.event: label(item) for item in items[start : start + _MOST_OPTIONS]}
        menus.append(actions(menu(say(language, "incidents.take_one"), f"{TAKE}:menu{number + start}", options)))
    return menus


def controls(event: str, incident: Incident | None, language: Language) -> list[Block]:
    """Who has it, and the buttons. The same before and after the incident is opened."""
    shown = context(standing(incident, language, mention)) if incident and incident.steps else []
    return [*shown, _buttons(event, incident, language)]


def standing(incident: Incident, language: Language, name_of: Callable[[str], str]) -> str:
    if not incident.is_open:
        return say(language, "incidents.closed")
    if incident.owner:
        return say(language, "incidents.taken", person=name_of(incident.owner))
    return say(language, "incidents.untaken")


def step_taken(incident: Incident, step: Step, language: Language, *, under_its_alert: bool) -> Message:
    said = _step(step, language, mention) + (f"\n{quoted(escape(step.text))}" if step.text else "")
    if under_its_alert:
        return Message(incident.subject.title, sections(said))
    blocks = [*sections(f"{_heading(incident, language)}\n{said}"), _buttons(incident.event, incident, language)]
    return Message(incident.subject.title, blocks)


def with_still_open(digest: Message, every: Sequence[Incident], language: Language, zone: ZoneInfo) -> Message:
    """The longest open first."""
    digest = Message(digest.text, without_take_buttons(digest.blocks, every))
    if not (incidents := [incident for incident in reversed(every) if incident.is_open]):
        return digest
    blocks = [divider(), *sections(bold(say(language, "incidents.still_open", count=len(incidents))))]
    for number, incident in enumerate(incidents[:_MOST_WITH_BUTTONS]):
        lines = [_heading(incident, language), _since(incident, language, zone)]
        lines += [quoted(escape(shorten(note.text, 300))) for note in incident.notes[-1:]]
        blocks += [*sections("\n".join(lines)), _buttons(incident.event, incident, language, f":open{number}")]
    rest = (f"• {_heading(one, language)} · {_since(one, language, zone)}" for one in incidents[_MOST_WITH_BUTTONS:])
    return Message(digest.text, [*digest.blocks, *blocks, *sections("\n".join(rest))])


def without_take_buttons(blocks: Sequence[Block], incidents: Sequence[Incident]) -> list[Block]:
    """An incident has buttons of its own, and a bare "Take it" would hide that someone has it."""
    events = {incident.event for incident in incidents}
    return [one for one in blocks if one["type"] != "actions" or one["elements"][0].get("value") not in events]


def history(vendor: str, incidents: Sequence[Incident], language: Language, zone: ZoneInfo) -> list[Block]:
    blocks = sections(bold(escape(say(language, "incidents.of_vendor", vendor=vendor)))) if incidents else []
    for number, incident in enumerate(incidents):
        lines = [_heading(incident, language), _since(incident, language, zone)]
        if earlier := len(incident.steps[:-_MOST_STEPS]):
            lines.append(say(language, "incidents.earlier_steps", count=earlier))
        for step in incident.steps[-_MOST_STEPS:]:
            lines.append(f"{_day(step.at, language, zone)} · {_step(step, language, mention)}")
            lines += [quoted(escape(step.text))] if step.text else []
        blocks += [divider(), *sections("\n".join(lines)), _buttons(incident.event, incident, language, f":of{number}")]
    return blocks


def in_plain_words(incident: Incident, language: Language, zone: ZoneInfo) -> str:
    """As evidence, which a chat model may read. It has names in place of mentions."""
    names = {step.author: step.name for step in incident.steps}

    def name_of(user: str) -> str:
        return names[user] or say(language, "incidents.someone")

    about = f"{_day(incident.at, language, zone)} · {_companies(incident, language)} · {incident.subject.title}"
    steps = (
        f"{_day(step.at, language, zone)} · {_step(step, language, name_of)} {step.text}".strip()
        for step in incident.steps[-_MOST_STEPS:]
    )
    return "\n".join([about, standing(incident, language, name_of), *steps])


def note_form(title: str, state: str, language: Language) -> Block:
    label, hint = say(language, "incidents.note_label"), say(language, "incidents.note_hint")
    blocks = [*context(escape(title)), field("note", label, text_box(multiline=True), hint=hint)]
    save, cancel = say(language, "incidents.save"), say(language, "incidents.cancel")
    return modal(NOTE, say(language, "incidents.note"), blocks, submit=save, close=cancel, state=state)


def _buttons(event: str, incident: Incident | None, language: Language, suffix: str = "") -> Block:
    def made(label: str, action: str) -> Block:
        return button(say(language, f"incidents.{label}"), action + suffix, event)

    if incident and not incident.is_open:
        return actions(made("reopen", TAKE), made("note", NOTE))
    take = made("take_over", TAKE) if incident and incident.owner else made("take", TAKE) | {"style": "primary"}
    return actions(take, made("note", NOTE), made("close", CLOSE))


def _heading(incident: Incident, language: Language) -> str:
    return f"{bold(escape(_companies(incident, language)))} · {link(incident.subject.url, incident.subject.title)}"


def _companies(incident: Incident, language: Language) -> str:
    return shorten(", ".join(name or say(language, "risk.us") for name in incident.subject.companies), 200)


def _since(incident: Incident, language: Language, zone: ZoneInfo) -> str:
    opened = _day(incident.at, language, zone)
    when = say(language, "incidents.since", date=opened) if incident.is_open else opened
    return f"{standing(incident, language, mention)} · {when}"


def _step(step: Step, language: Language, name_of: Callable[[str], str]) -> str:
    person = name_of(step.author) if step.author else say(language, "incidents.someone")
    return say(language, f"incidents.step_{step.kind}", person=person)


def _day(moment: datetime, language: Language, zone: ZoneInfo) -> str:
    return day(language, moment.astimezone(zone).date())
