"""An alert in Block Kit."""

from collections.abc import Sequence

from bot.features.risk.incidents.messages import controls
from bot.features.risk.incidents.store import Incident
from bot.features.risk.signals.phrasing import SignalPhrasing
from bot.slack.blocks import Block, Message, context, notice, sections
from bot.slack.markup import bold, escape, link, mention, quoted
from graphs.signals.event import SignalEvent
from knowledge.language.text import shorten

_MOST_SITES = 12


def alert(event: SignalEvent, incident: Incident | None, words: SignalPhrasing) -> Message:
    mark = "🚨" if event.urgent_for else "✅" if event.state != "current" else "🔔"
    blocks = _report(event, f"{mark} {words.title(event)}", words)
    return Message(_notification(event, words), [*blocks, *controls(event.id, incident, words.language)])


def update(event: SignalEvent, worsened: Incident | None, words: SignalPhrasing) -> Message:
    """`worsened` is its incident, if this is news that its owner must see."""
    label = words.say("update")
    blocks = _report(event, f"{label} · {words.title(event)}", words, shows_changes=True)
    if worsened and (worsened.owner or not worsened.is_open):
        person = mention(worsened.owner) if worsened.owner else ""
        blocks += sections(words.say("worse" if worsened.is_open else "reopened", person=person).strip())
    return Message(f"{label} · {_notification(event, words)}", blocks)


def capped(most: int, beneath: Sequence[SignalEvent], words: SignalPhrasing) -> Message:
    worst_first = sorted(beneath, key=lambda one: [hit.weight for _, hit in one.hits[:1]], reverse=True)
    lines = [f"• {shorten(_notification(event, words), 200)}" for event in worst_first[:_MOST_SITES]]
    return notice("\n".join([words.say("capped", most=most), *lines]))


def _notification(event: SignalEvent, words: SignalPhrasing) -> str:
    names = dict.fromkeys(words.company(hit) for _, hit in event.hits if hit.site)
    return " · ".join(filter(None, (words.title(event), ", ".join(names))))


def _report(event: SignalEvent, heading: str, words: SignalPhrasing, *, shows_changes: bool = False) -> list[Block]:
    lines, hits = [bold(escape(heading))], event.hits
    for signal, hit in hits[:_MOST_SITES]:
        rating = ("own" if hit.company else None) if hit.is_own else hit.criticality
        name = bold(escape(words.company(hit))) + (f" ({words.say(f'rated_{rating}')})" if rating else "")
        change = words.change(event, signal, hit) if shows_changes else ""
        lines.append(f"• {name} · {escape(words.effect(signal, hit) + change)}")
    if rest := hits[_MOST_SITES:]:
        names = shorten(", ".join(dict.fromkeys(words.company(hit) for _, hit in rest)), 1500)
        lines.append(escape(words.say("more_sites", count=len(rest), names=names)))
    is_theirs = event.kind in ("outage", "sanction")
    lines += [quoted(escape(line)) if is_theirs else escape(line) for line in words.details(event)]
    sources = words.say("source", sources=", ".join(link(url, name) for name, url in words.links(event).items()))
    small_print = " · ".join(filter(None, (words.when(event), sources, words.caveat(event))))
    return [*sections("\n".join(lines)), *context(small_print)]
