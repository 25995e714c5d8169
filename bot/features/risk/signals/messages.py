"""An alert in Block Kit."""

from bot.features.risk.incidents.messages import controls
from bot.features.risk.incidents.store import Incident
from bot.features.risk.signals.phrasing import SignalPhrasing
from bot.slack.blocks import Block, Message, context, sections
from bot.slack.markup import bold, escape, link, quoted
from graphs.signals.event import SignalEvent
from knowledge.language.text import shorten

_MOST_SITES = 12


def alert(event: SignalEvent, incident: Incident | None, words: SignalPhrasing) -> Message:
    mark = "🚨" if event.urgent_for else "✅" if event.state != "current" else "🔔"
    blocks = _report(event, f"{mark} {words.title(event)}", words)
    return Message(_notification(event, words), [*blocks, *controls(event.id, incident, words.language)])


def update(event: SignalEvent, words: SignalPhrasing) -> Message:
    label = words.say("update")
    return Message(f"{label} · {_notification(event, words)}", _report(event, f"{label} · {words.title(event)}", words))


def _notification(event: SignalEvent, words: SignalPhrasing) -> str:
    names = dict.fromkeys(words.company(hit) for _, hit in event.hits if hit.site)
    return " · ".join(filter(None, (words.title(event), ", ".join(names))))


def _report(event: SignalEvent, heading: str, words: SignalPhrasing) -> list[Block]:
    lines, hits = [bold(escape(heading))], event.hits
    for signal, hit in hits[:_MOST_SITES]:
        is_critical = hit.criticality == "high" and not hit.is_own
        name = bold(escape(words.company(hit))) + (f" ({words.say('is_critical')})" if is_critical else "")
        lines.append(f"• {name} · {escape(words.effect(signal, hit))}")
    if rest := hits[_MOST_SITES:]:
        names = shorten(", ".join(dict.fromkeys(words.company(hit) for _, hit in rest)), 1500)
        lines.append(escape(words.say("more_sites", count=len(rest), names=names)))
    is_theirs = event.kind in ("outage", "sanction")
    lines += [quoted(escape(line)) if is_theirs else escape(line) for line in words.details(event)]
    sources = words.say("source", sources=", ".join(link(url, name) for name, url in words.links(event).items()))
    small_print = " · ".join(filter(None, (words.when(event), sources, words.caveat(event))))
    return [*sections("\n".join(lines)), *context(small_print)]
