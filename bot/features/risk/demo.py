"""The demo's digest, from invented news about invented vendors."""

from dataclasses import replace
from pathlib import Path

from bot.app.core import Core
from bot.cli.demo import Demo
from bot.cli.json_lines import read_json_lines
from bot.cli.terminal import out
from bot.features.risk.phrasing import Phrasing
from bot.features.risk.services import risk_desk
from bot.features.risk.terminal import GivenArticle, print_digest
from graphs.risk.profile import own_company
from knowledge.store.schema import now
from knowledge.watchlist.file import read_watch_list

VENDORS = Path(__file__).with_name("news") / "vendors.csv"
ARTICLES = VENDORS.with_name("articles.jsonl")
PROFILE = "Kumo Robotics makes warehouse robots in Yokohama, and sells them in Japan and Germany."


def show(core: Core) -> None:
    out.rule("Each morning it reads the news for risks to your vendors", align="left")
    desk = replace(risk_desk(core, read_watch_list(VENDORS)), profile=PROFILE, own=own_company(PROFILE))
    preview = desk.preview(now(), [entry.article for entry in read_json_lines(ARTICLES, GivenArticle)])
    print_digest(preview.digest, Phrasing(core.settings.language, core.settings.timezone))


DEMO = Demo(show)
