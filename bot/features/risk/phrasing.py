"""A digest in plain words, for Slack and the terminal alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from bot.wording import day, say
from graphs.risk.digest import Coverage, Digest, Impact, Item, Level, Verdict
from knowledge.language.spelling import key_of
from knowledge.language.text import Language
from knowledge.watchlist.legal import short_name
from knowledge.watchlist.vendor import total_of

MOST_LINKS = 5
_MOST_TIES = 5
_MOST_EFFECTS = 12
_MARKS: dict[Level | None, str] = {"High": "🔴", "Middle": "🟠", "Low": "🟡", None: "⚪"}


@dataclass(frozen=True)
class Part:
    """One verdict of an item, and the companies that share it."""

    label: str
    tie: str
    details: list[tuple[str, str]]
    quote: str | None
    """None if the item has shown it already."""


@dataclass(frozen=True)
class Phrasing:
    language: Language
    timezone: ZoneInfo

    def say(self, key: str, **values: object) -> str:
        return say(self.language, f"risk.{key}", **values)

    def day(self, dated: Digest | Item) -> str:
        return day(self.language, dated.at.astimezone(self.timezone).date())

    def one_line(self, digest: Digest) -> str:
        """For a digest with no items. It is a quiet day only if everything was checked."""
        kind = "quiet" if digest.coverage.is_complete else "incomplete"
        return self.say(kind, day=self.day(digest), coverage=self.coverage(digest.coverage))

    def tally(self, items: Sequence[Item], in_thread: int = 0) -> str:
        parts = []
        if official := sum(bool(item.official) for item in items):
            parts.append(say(self.language, "signals.tally", count=official))
        for level, count in Counter(item.level for item in items if not item.official).items():
            name = self.say(str(level))
            parts.append(self.say("tally", count=count, level=name if level else name.lower()))
        if in_thread:
            parts.append(self.say("in_thread" if items else "only_in_thread", count=in_thread))
        return " · ".join(parts)

    def coverage(self, coverage: Coverage) -> str:
        parts = [self.say("articles", count=coverage.articles), self.say("events", count=coverage.events)]
        if coverage.unread:
            causes = {None: "too_many", "budget_spent": "budget_spent", "key_refused": "key_refused"}
            cause = self.say(causes.get(coverage.trouble, "model_failed"))
            parts.append(self.say("unread", count=coverage.unread, cause=cause))
        if coverage.unchecked:
            parts.append(self.say("unchecked", sources=", ".join(coverage.unchecked)))
        return " · ".join(parts)

    def footer(self, digest: Digest) -> list[str]:
        unassessed = any(not one.verdict.level for item in digest.items if not item.official for one in item.impacts)
        return [*([self.say("not_assessed_note")] if unassessed else []), self.coverage(digest.coverage)]

    def title(self, item: Item) -> str:
        return self.say("update", title=item.title) if item.is_update else item.title

    def notes(self, item: Item) -> list[str]:
        lenses = ", ".join(self.say(lens) for lens in item.lenses)
        return [lenses, self.say("headline_only")] if item.headline_only else [lenses]

    def company(self, impact: Impact) -> str:
        return impact.company or self.say("us")

    def companies(self, impacts: Sequence[Impact]) -> str:
        return ", ".join(map(self.company, impacts))

    def why(self, impacts: Sequence[Impact]) -> str:
        """How the news was tied to these companies."""
        ties = {self.company(one): tie for one in impacts[:_MOST_TIES] if (tie := self._why(one))}
        marks = [self.say("us")] * any(one.is_own and bool(one.company) for one in impacts)
        marks += [self.say("critical")] * any(one.is_critical for one in impacts)
        if len(set(ties.values())) > 1:
            return " · ".join([*marks, *(f"{short_name(company)} – {tie}" for company, tie in ties.items())])
        return " · ".join([*marks, *set(ties.values())])

    def _why(self, impact: Impact) -> str:
        through, written = impact.through, impact.written
        if impact.official:
            return ""
        if impact.tie == "name":
            is_as_listed = key_of(written) == key_of(short_name(impact.company))
            return self.say("named_as_listed" if is_as_listed else "named", written=written) if written else ""
        if not through:
            return ""
        tie = self.say(impact.tie, through=through)
        if impact.km:
            return self.say("near", tie=tie, km=impact.km, written=written)
        return self.say("written", tie=tie, written=written) if key_of(written) not in key_of(through) else tie

    def parts(self, item: Item) -> list[Part]:
        shared: dict[Verdict, list[Impact]] = {}
        for impact in item.impacts:
            # With no level, there is nothing to say of one company that is not said of the others.
            first = item.impacts[0]
            is_alike = not (impact.verdict.level or first.verdict.level or impact.official or first.official)
            shared.setdefault(first.verdict if is_alike else impact.verdict, []).append(impact)
        parts = []
        shown = item.summary if is_quotation(item) else ""
        for verdict, impacts in shared.items():
            level = self.say(str(verdict.level))
            level = self.say("uncertain", level=level) if verdict.uncertain else level
            label = f"{_MARKS[verdict.level]} {level} · {self.companies(impacts)}"
            if not verdict.level and is_quotation(item):
                label = f"{_MARKS[None]} {self.companies(impacts)}"
            if not verdict.level and any(one.official for one in impacts):
                label = f"📡 {say(self.language, 'signals.official')} · {self.companies(impacts)}"
            fields = {"reason": verdict.reason, "knock_on": verdict.knock_on, "mitigation": verdict.mitigation}
            effects = [(self.company(one) * (len(impacts) > 1), one.official.effect) for one in impacts if one.official]
            details = [effect for effect in effects[:_MOST_EFFECTS] if effect[1]]
            details += [(self.say(name), text) for name, text in fields.items() if text]
            if at_stake := total_of(money for one in impacts for money in one.spend):
                details.append((self.say("at_stake"), at_stake))
            is_repeat = verdict.quote in shown or (not verdict.level and verdict.quote == item.title)
            parts.append(Part(label, self.why(impacts), details, None if is_repeat else verdict.quote))
            shown += f"\n{verdict.quote}"
        return parts


def is_quotation(item: Item) -> bool:
    """With no chat model, the summary is the article's lead."""
    return not any(impact.verdict.level for impact in item.impacts)
