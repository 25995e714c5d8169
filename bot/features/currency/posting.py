"""Reports that a whole channel sees, shared or scheduled."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.app.context import Bot
from bot.features.currency import phrasing
from bot.features.currency.exposure import VendorExposure, exposure_of_vendors
from bot.features.currency.messages import report_message
from bot.slack.blocks import Block, Message
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from graphs.currency.outcome import Report
from knowledge.language.text import Language


@dataclass(frozen=True)
class ReportPoster:
    delivery: Delivery
    directory: Directory
    exposure: VendorExposure

    def message_for(self, channel: str, report: Report, language: Language, after: Sequence[Block]) -> Message:
        exposure = self.exposure.for_report(report, self.directory.room(channel).audience, language)
        return report_message(report, exposure, language, after)

    def post(self, key: str, channel: str, report: Report, language: Language, after: Sequence[Block] = ()) -> None:
        from bot.features.currency.chart import chart  # Matplotlib is large, and many teams never draw.

        ts = self.delivery.post(key, channel, self.message_for(channel, report, language, after))
        name = f"rates-{report.base}-{report.date}.png"
        self.delivery.upload(f"{key}:chart", channel, ts, name, phrasing.title(report, language), chart(report))


def poster_of(bot: Bot) -> ReportPoster:
    return ReportPoster(bot.delivery, bot.directory, exposure_of_vendors(bot.core))
