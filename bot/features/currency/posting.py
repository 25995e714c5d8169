"""Reports that a whole channel sees, shared or scheduled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.app.context import Bot
from bot.features.currency import phrasing
from bot.features.currency.exposure import VendorExposure, exposure_of_vendors
from bot.features.currency.messages import rates_message
from bot.features.currency.spreadsheet import as_file
from bot.slack.blocks import Block, Message
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from graphs.currency.outcome import Report, Sheet
from knowledge.language.text import Language


@dataclass(frozen=True)
class ReportPoster:
    delivery: Delivery
    directory: Directory
    exposure: VendorExposure

    def message_for(self, channel: str, report: Report, language: Language, after: Sequence[Block]) -> Message:
        exposure = self.exposure.for_report(report, self.directory.room(channel).audience, language)
        return rates_message(report, exposure, language, after)

    def post(self, key: str, channel: str, report: Report, language: Language, after: Sequence[Block] = ()) -> None:
        from bot.features.currency.chart import chart  # Matplotlib is large, and many teams never draw.

        ts = self.delivery.post(key, channel, self.message_for(channel, report, language, after))
        name = f"rates-{report.base}-{report.date}.png"
        self.delivery.upload(f"{key}:chart", channel, ts, name, phrasing.title(report, language), chart(report))


def poster_of(bot: Bot) -> ReportPoster:
    return ReportPoster(bot.delivery, bot.directory, exposure_of_vendors(bot.core))


def upload_sheet(
    delivery: Delivery, key: str, channel: str, thread: str | None, sheet: Sheet, language: Language
) -> None:
    for at, (name, content) in enumerate(files_of_sheet(sheet, language)):
        delivery.upload(f"{key}:{'chart' if at else 'file'}", channel, thread, name, name, content)


def files_of_sheet(sheet: Sheet, language: Language) -> Iterator[tuple[str, bytes]]:
    name, content = as_file(sheet, language)
    yield name, content
    if sheet.request.with_chart and len(sheet.request.periods) > 1:
        from bot.features.currency.sheet_chart import sheet_chart

        yield f"{name.rpartition('.')[0]}.png", sheet_chart(sheet)
