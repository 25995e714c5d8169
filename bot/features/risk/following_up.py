"""Taking an event, noting what the vendor said, and closing it. Any member of staff may do each."""

import logging
from datetime import timedelta
from typing import Literal

from bot.app.context import Bot
from bot.features.risk.incidents import messages
from bot.features.risk.incidents.store import Incident, Incidents, Step, Subject
from bot.features.risk.signals.alerts import Alerts, subject_of
from bot.features.risk.signals.phrasing import SignalPhrasing
from bot.features.risk.staff_only import HasOutsiders, posting_to_staff_only
from bot.runtime.jobs import Job, enqueue
from bot.slack.api import SlackRefused
from bot.slack.blocks import Message, notice
from bot.slack.listeners import FormErrors
from bot.slack.opening import opens_form
from bot.slack.payloads import Click, Submission
from bot.wording import say
from graphs.risk.history import DAYS_REMEMBERED, History
from graphs.signals.watch import Ledger
from knowledge.store.schema import now

log = logging.getLogger(__name__)


def on_take(bot: Bot, click: Click) -> None:
    _enqueue(MoveIncident(id=click.id, click=click, kind="take"))


def on_close(bot: Bot, click: Click) -> None:
    _enqueue(MoveIncident(id=click.id, click=click, kind="close"))


@opens_form
def on_note(bot: Bot, click: Click) -> None:
    language = bot.directory.language_of(click.user)
    if not bot.directory.person(click.user).is_staff:
        bot.delivery.whisper(click, notice(say(language, "risk.staff_only")))
    elif subject := _subject(bot, click.value):
        bot.delivery.open_modal(click.trigger_id, messages.note_form(subject.title, click.model_dump_json(), language))
    else:
        bot.delivery.whisper(click, notice(say(language, "risk.forgotten")))


def on_noted(bot: Bot, form: Submission) -> FormErrors | None:
    if not (text := form.values["note"].strip()):
        return {"note": say(bot.directory.language_of(form.user), "incidents.note_empty")}
    _enqueue(MoveIncident(id=form.id, click=Click.model_validate_json(form.state), kind="note", text=text))
    return None


class MoveIncident(Job):
    id: str
    click: Click
    kind: Literal["take", "note", "close"]
    text: str = ""

    def run(self, bot: Bot) -> None:
        click, incidents = self.click, Incidents(bot.database)
        language = bot.directory.language_of(click.user)
        if not bot.directory.person(click.user).is_staff:
            return bot.delivery.whisper(click, notice(say(language, "risk.staff_only")))
        if not (subject := _subject(bot, click.value)):
            return bot.delivery.whisper(click, notice(say(language, "risk.forgotten")))
        if pointless := self._why_pointless(incidents.get(click.value)):
            return bot.delivery.whisper(click, notice(say(language, f"incidents.{pointless}")))
        name = bot.directory.names([click.user]).get(click.user)
        step = Step(id=self.id, at=now(), kind=self.kind, author=click.user, name=name, text=self.text)
        incidents.open(click.value, subject, step.at, self._thread_clicked(bot))
        incidents.add(click.value, step)
        incident = incidents.get(click.value)
        assert incident
        has_alert = Alerts(bot).redraw(incident.event)
        shared = messages.step_taken(incident, step, bot.settings.language, under_its_alert=has_alert)
        if not self._post(bot, incident, shared) or incident.thread != (click.thread or click.ts):
            bot.delivery.whisper(click, messages.step_taken(incident, step, language, under_its_alert=False))
        return None

    def _why_pointless(self, incident: Incident | None) -> str | None:
        if not incident or any(step.id == self.id for step in incident.steps):
            return None
        if self.kind == "close" and not incident.is_open:
            return "already_closed"
        return (
            "already_yours" if self.kind == "take" and incident.is_open and incident.owner == self.click.user else None
        )

    def _thread_clicked(self, bot: Bot) -> tuple[str, str] | None:
        """None for a reply that only the clicker saw."""
        channel, ts = self.click.channel, self.click.ts
        if channel and ts and not channel.startswith("D") and bot.delivery.is_own_post(ts):
            return channel, self.click.thread or ts
        return None

    def _post(self, bot: Bot, incident: Incident, message: Message) -> bool:
        if not incident.channel:
            return False
        try:
            with posting_to_staff_only(bot.directory):
                bot.delivery.post(f"incident:{self.id}", incident.channel, message, incident.thread)
        except (HasOutsiders, SlackRefused) as error:
            log.warning("An incident's step is saved, but was not posted in its thread: %r", error)
            return False
        return True


def _enqueue(job: MoveIncident) -> None:
    enqueue(f"incident:{job.id}", job, after_others_in=f"incident:{job.click.value}")


def _subject(bot: Bot, event_id: str) -> Subject | None:
    words = SignalPhrasing(bot.settings.language, bot.settings.timezone)
    for event in Ledger(bot.database).events(with_muted=True):
        if event.id == event_id:
            return subject_of(event, words)
    if incident := Incidents(bot.database).get(event_id):
        return incident.subject
    runs = History(bot.database).runs_after(now() - timedelta(days=DAYS_REMEMBERED))
    if not (items := [item for run in runs for item in run.items if item.event == event_id]):
        return None
    companies = dict.fromkeys(impact.company for item in items for impact in item.impacts)
    url = next((link.url for link in items[-1].links if link.url), None)
    return Subject(title=items[-1].title, companies=tuple(companies), url=url)
