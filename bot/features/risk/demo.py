"""The demo's digest, from invented news about invented vendors."""

from dataclasses import replace
from pathlib import Path

from bot.app.core import Core
from bot.features.answers.batch import read_json_lines
from bot.features.risk.phrasing import Phrasing
from bot.features.risk.services import risk_desk
from bot.features.risk.terminal import GivenArticle, print_digest
from knowledge.store.schema import now
from knowledge.watchlist.file import read_watch_list

VENDORS = Path(__file__).with_name("news") / "vendors.csv"
ARTICLES = VENDORS.with_name("articles.jsonl")
PROFILE = "Kumo Robotics makes warehouse robots in Yokohama, and sells them in Japan and Germany."


def show(core: Core) -> None:
    desk = replace(risk_desk(core, read_watch_list(VENDORS)), profile=PROFILE)
    preview = desk.preview(now(), [entry.article for entry in read_json_lines(ARTICLES, GivenArticle)])
    print_digest(preview.digest, Phrasing(core.settings.language, core.settings.timezone))
