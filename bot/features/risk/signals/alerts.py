"""Posts each urgent event once, and its updates in its thread. Whatever is unposted is found again at the next look."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import delete, select

from bot.app.context import Bot
from bot.features.risk.incidents.store import Incidents, Subject
from bot.features.risk.settings import RiskSettings
from bot.features.risk.signals import messages
from bot.features.risk.signals.phrasing import SignalPhrasing
from bot.features.risk.staff_only import HasOutsiders, posting_to_staff_only, require_staff_only
from bot.features.risk.tables import alerts
from bot.runtime.recurrence import first_seen
from bot.slack.api import SlackRefused
from bot.slack.blocks import notice
from graphs.signals.event import SignalEvent
from graphs.signals.watch import Ledger
from knowledge.store.database import Database, upsert
from knowledge.value import Value

_LONGEST_WAIT = timedelta(days=7)
_MOST_UPDATES = 20


class Posting(Value):
    event: str
    revision: int
    at: datetime
    channel: str
    place: Literal["channel", "overflow", "update"]
    ts: str | None = None
    thread: str | None = None

    @property
    def key(self) -> str:
        return f"alert:{self.event}:{self.revision}"


def subject_of(event: SignalEvent, words: SignalPhrasing) -> Subject:
    touched = dict.fromkeys(hit.company for finding in event.findings for hit in finding.hits)
    return Subject(title=words.title(event), companies=tuple(event.companies or touched), url=event.main.url)


@dataclass(frozen=True)
class Alerts:
    bot: Bot

    @property
    def words(self) -> SignalPhrasing:
        return SignalPhrasing(self.bot.settings.language, self.bot.settings.timezone)

    def post_due(self, moment: datetime) -> None:
        if not (named := RiskSettings.of(self.bot.settings).risk.alerts):
            return
        database = self.bot.database
        with database.lock("alerts"), posting_to_staff_only(self.bot.directory):
            first_seen(database, "risk alerts", moment)
            told = _postings(database)
            events = [event for event in Ledger(database).events() if event.hits or event.id in told]
            for event in sorted(events, key=lambda one: [hit.weight for _, hit in one.hits[:1]], reverse=True):
                key = f"alerts-waiting:{event.id}:{self._day(moment):%F}"
                try:
                    self._bring_up_to_date(event, told.get(event.id, []), named, moment)
                except HasOutsiders:
                    name = self.bot.directory.channel_name(named)
                    text = self.words.say("has_outsiders", channel=name, title=self.words.title(event))
                    self.bot.admins.tell(key, notice(text))
                except SlackRefused as error:
                    self.bot.admins.tell_of_channel(f"alerts-refused:{self._day(moment):%F}", named, error)

    def redraw(self, event_id: str) -> bool:
        """So that the alert itself shows the latest report, and who has it. False if it has no thread of its own."""
        database = self.bot.database
        first = next(iter(_postings(database).get(event_id, ())), None)
        event = next((one for one in Ledger(database).events(with_muted=True) if one.id == event_id), None)
        if not (first and first.ts and event and self.bot.directory.room(first.channel).is_staff_only):
            return False
        incident = Incidents(database).get(event_id)
        with suppress(SlackRefused):  # Someone deleted it.
            self.bot.delivery.replace(first.channel, first.ts, messages.alert(event, incident, self.words))
        return bool(incident and incident.thread == first.ts)

    def _bring_up_to_date(self, event: SignalEvent, told: list[Posting], named: str, moment: datetime) -> None:
        if told and not told[0].ts and not self.bot.delivery.was_tried(told[0].key):
            self._drop(told.pop())  # It surely never went out, and the channel or the event may have changed since.
        if not told:
            if event.urgent_for and not event.is_old_news and event.changed > self._earliest(moment):
                self._send(event, self._plan(event, self.bot.directory.require_channel(named), moment))
            return
        told = [one if one.ts else self._send(event, one) for one in told]
        first = told[0]
        if event.revision > told[-1].revision and (len(told) <= _MOST_UPDATES or event.state != "current"):
            fields = {"revision": event.revision, "at": moment, "place": "update", "ts": None}
            self._send(event, first.model_copy(update=fields | {"thread": first.thread or first.ts}))

    def _earliest(self, moment: datetime) -> datetime:
        """Turning alerts on must not bring back what the digests of the past week have told."""
        turned_on = first_seen(self.bot.database, "risk alerts", moment)
        return max(moment - _LONGEST_WAIT, turned_on - timedelta(hours=12))

    def _plan(self, event: SignalEvent, channel: str, moment: datetime) -> Posting:
        require_staff_only(self.bot.directory, channel)
        most, midnight = RiskSettings.of(self.bot.settings).risk.alerts_per_day, self._day(moment)
        firsts = (postings[0] for postings in _postings(self.bot.database).values())
        posting = Posting(event=event.id, revision=event.revision, at=moment, channel=channel, place="channel")
        if sum(first.at >= midnight for first in firsts) < most:
            return posting
        capped = messages.capped(most, [], self.words)
        thread = self.bot.delivery.post(f"alerts-capped:{channel}:{midnight:%F}", channel, capped)
        return posting.model_copy(update={"place": "overflow", "thread": thread})

    def _send(self, event: SignalEvent, posting: Posting) -> Posting:
        incidents, words = Incidents(self.bot.database), self.words
        require_staff_only(self.bot.directory, posting.channel)
        self._save(posting)
        is_update, incident = posting.place == "update", incidents.get(event.id)
        told = (one.revision for one in _postings(self.bot.database)[event.id] if one.ts)
        is_worse = event.worsened_in > max(told, default=event.revision)
        message = (
            messages.update(event, incident if is_worse else None, words)
            if is_update
            else messages.alert(event, incident, words)
        )
        ts = self.bot.delivery.post(posting.key, posting.channel, message, posting.thread)
        incidents.open(event.id, subject_of(event, words), posting.at, (posting.channel, posting.thread or ts))
        if is_update:
            incidents.follow(event.id, posting.key, posting.at, is_over=event.state != "current", is_worse=is_worse)
            self.redraw(event.id)
        if posting.place == "overflow":
            self._name_the_overflow(posting)
        self._save(posting := posting.model_copy(update={"ts": ts}))
        return posting

    def _name_the_overflow(self, latest: Posting) -> None:
        """In the notice itself, since a thread is easily missed."""
        database, most = self.bot.database, RiskSettings.of(self.bot.settings).risk.alerts_per_day
        beneath = {event for event, postings in _postings(database).items() if postings[0].thread == latest.thread}
        events = [event for event in Ledger(database).events() if event.id in beneath]
        with suppress(SlackRefused):
            self.bot.delivery.replace(latest.channel, latest.thread or "", messages.capped(most, events, self.words))

    def _save(self, posting: Posting) -> None:
        with self.bot.database.transaction() as sql:
            upsert(sql, alerts, posting.model_dump())

    def _drop(self, posting: Posting) -> None:
        with self.bot.database.transaction() as sql:
            sql.execute(delete(alerts).where(alerts.c.event == posting.event))

    def _day(self, moment: datetime) -> datetime:
        return moment.astimezone(self.bot.settings.timezone).replace(hour=0, minute=0, second=0, microsecond=0)


def forget_alerts_except(database: Database, events: Sequence[str]) -> None:
    with database.transaction() as sql:
        sql.execute(delete(alerts).where(alerts.c.event.not_in(events)))


def _postings(database: Database) -> dict[str, list[Posting]]:
    postings = defaultdict(list)
    with database.transaction() as sql:
        for row in sql.execute(select(alerts).order_by(alerts.c.revision)).mappings():
            postings[row["event"]].append(Posting(**row))
    return dict(postings)
