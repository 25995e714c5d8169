"""A risk digest as the terminal, JSON and CSV show it."""

import csv
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, model_validator
from rich.padding import Padding

from bot.app.csv_cells import as_text
from bot.cli.terminal import out, printable
from bot.features.risk.phrasing import MOST_LINKS, Phrasing, is_quotation
from graphs.risk.desk import Preview
from graphs.risk.digest import Digest, Item
from graphs.risk.ranking import split
from knowledge.language.moments import moment_of
from knowledge.news.article import Article

_COLUMNS = "date event title summary lenses company level uncertain matched_by reason knock_on mitigation quote sources"


def _moment(written: object) -> datetime | None:
    if isinstance(written, int | float) and 10**8 < written < 10**10:
        return datetime.fromtimestamp(written, UTC)
    parts = re.match(r"(\d\d?)[/.-](\d\d?)[/.-]\d", str(written))
    if parts and int(parts[1]) != int(parts[2]) and max(map(int, parts.groups())) <= 12:
        raise ValueError(f'"{written}" could be day or month first; write it like 2026-01-31')
    if (moment := moment_of(written)) or not written:
        return moment
    raise ValueError(f'"{written}" is not a date; write it like 2026-01-31')


class GivenArticle(BaseModel):
    id: str | int | None = None
    title: str | None = None
    text: str | None = None
    url: str | None = None
    published: Annotated[datetime | None, BeforeValidator(_moment)] = None

    @model_validator(mode="before")
    @classmethod
    def _has_its_words(cls, written: object) -> object:
        """News under another key would pass for a quiet day."""
        if not isinstance(written, dict):
            return written
        fields = {key.strip().lower(): value for key, value in written.items()}
        if not fields.keys() & {"title", "text"} and (others := fields.keys() - cls.model_fields.keys()):
            raise ValueError(f'an article needs "title" or "text", and this has {", ".join(sorted(others))}')
        return fields

    @property
    def article(self) -> Article:
        return Article.of(self.title, self.text, self.url, self.published)


def print_digest(digest: Digest, words: Phrasing) -> None:
    if not digest.items:
        out.print(words.one_line(digest), soft_wrap=True)
        return
    out.print(f"{words.say('heading', day=words.day(digest))} · {words.tally(digest.items)}", style="bold")
    post, thread = split(digest.items)
    for item in (*post, *thread):
        out.print()
        if thread and item is thread[0]:
            out.rule(words.say("the_rest", count=len(thread)), align="left")
        _print_item(item, words)
    out.print("", *words.footer(digest), sep="\n", soft_wrap=True)


def as_json(preview: Preview, given: Sequence[GivenArticle] | None, words: Phrasing) -> dict[str, Any]:
    named = [(entry.id, entry.article) for entry in given] if given else [(None, one) for one in preview.articles]
    post, thread = split(preview.digest.items)
    coverage = preview.digest.coverage
    return {
        "articles": [
            {"id": article.id if name is None else name, "title": article.title, "url": article.url}
            | preview.labels[article.id].model_dump()
            for name, article in named
        ],
        "events": [
            {"id": item.event, "place": place}
            | item.model_dump(exclude={"event", "at", "impacts"})
            | {
                "impacts": [
                    impact.model_dump(exclude={"verdict"})
                    | {"company": words.company(impact)}
                    | impact.verdict.model_dump()
                    for impact in item.impacts
                ]
            }
            for place, items in (("post", post), ("thread", thread))
            for item in items
        ],
        "unchecked": coverage.unchecked,
        "unread": coverage.unread,
        "model_calls": preview.model_calls,
    }


def write_csv(digest: Digest, words: Phrasing, path: Path) -> None:
    """One row for each event and company. The byte-order mark lets Excel read Japanese."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        table.writerow(_COLUMNS.split())
        for item in digest.items:
            date = item.at.astimezone(words.timezone).date().isoformat()
            event = date, item.event, words.title(item), item.summary, " ".join(item.lenses)
            sources = " ".join(link.url for link in item.links if link.url)
            for impact in item.impacts:
                verdict = impact.verdict
                who = words.company(impact), verdict.level or "", "yes" if verdict.uncertain else ""
                reason = verdict.reason or (impact.official.effect if impact.official else "")
                why = f"{impact.tie} {impact.through}".strip(), reason, verdict.knock_on, verdict.mitigation
                table.writerow(map(as_text, (*event, *who, *why, verdict.quote, sources)))


def _print_item(item: Item, words: Phrasing) -> None:
    def line(text: str, style: str = "") -> None:
        out.print(Padding(printable(text), (0, 0, 0, 3), expand=False), style=style)

    for number, part in enumerate(words.parts(item)):
        out.print(printable(" · ".join(filter(None, (part.label, part.tie)))), style="bold")
        if number == 0:
            line(words.title(item), "cyan")
            if item.summary != item.title:
                line(*((f"“{item.summary}”", "green") if is_quotation(item) else (item.summary,)))
        for name, text in part.details:
            line(f"{name}: {text}" if name else text)
        if part.quote:
            line(f"“{part.quote}”", "green")
    for headline in item.also_reported:
        line(words.say("also_reported", title=headline.title), "cyan")
    if item.official:
        line(item.official)
    line(" · ".join(words.notes(item)), "dim")
    for link in item.links[:MOST_LINKS]:
        out.print(f"   {link.url or link.outlet}", style="dim", soft_wrap=True)
    if more := len(item.links[MOST_LINKS:]):
        line(words.say("more", count=more), "dim")
