"""A loopback Slack, model and rate service, with real `jibiki run` processes against them."""

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import tomli_w

from bot.app.settings import whole_endpoints
from tests.bot_process import BotProcess
from tests.fakes.frankfurter import FakeFrankfurter
from tests.fakes.openai import FakeOpenAI
from tests.fakes.slack import FakeSlack
from tests.fakes.slack_api import APP_TOKEN, BOT_TOKEN
from tests.servers import ChromaServer, Postgres

THINGS = ["taxi", "hotel", "lunch", "dinner", "book", "course", "phone", "desk", "chair", "gift", "train", "flight"]
_PEOPLE, _CHANNELS = 50, 10


class Office(ExitStack):
    """Twelve pages of one sentence, and 50 people in ten channels, so that nobody meets a rate limit."""

    def __init__(self, *, shared: bool) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.slack, self.model = self.enter_context(FakeSlack()), self.enter_context(FakeOpenAI())
        self.rates = self.enter_context(FakeFrankfurter())
        self.model.script["Grades"] = lambda content: {"reason": "", "relevant_ids": ["e1"]}
        self.environment = {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN, "OPENAI_API_KEY": "sk-test"}
        self.environment |= {"OPENAI_BASE_URL": self.model.base_url, "JIBIKI_CONFIG": str(self.folder / "jibiki.toml")}
        unset = ["JIBIKI_DATABASE_URL", "JIBIKI_CHROMA_URL", "JIBIKI_DATA_DIR", "JIBIKI_HTTP", "TAVILY_API_KEY"]
        self.environment |= dict.fromkeys(unset, "")
        if shared:
            self.postgres = self.enter_context(Postgres())
            self.chroma = self.enter_context(ChromaServer())
            self.environment["JIBIKI_DATABASE_URL"] = self.postgres.new_database()
            self.environment["JIBIKI_CHROMA_URL"] = self.chroma.url
        (self.folder / "docs").mkdir()
        for number, thing in enumerate(THINGS, 1):
            (self.folder / "docs" / f"{thing}.md").write_text(f"# {thing}\nThe {thing} limit is {number}0 dollars.")
        people = [self.slack.add_user(f"U{number}") for number in range(_PEOPLE)]
        for number in range(_CHANNELS):
            self.slack.add_channel(f"C{number}", people[number::_CHANNELS])
        self.asked: list[dict] = []
        self.configure()

    def configure(self, **more: object) -> None:
        settings = {
            "documents": [{"path": "docs"}],
            "experts": [{"channel": self.slack.add_channel("CHELP", [])}],
            "models": {"requests_per_minute": 100_000, "daily_tokens": 10**9},
            "endpoints": dict.fromkeys(whole_endpoints().model_fields, self.rates.url) | {"slack": self.slack.url},
        }
        (self.folder / "jibiki.toml").write_text(tomli_w.dumps(settings | more))

    def replica(self) -> BotProcess:
        return self.enter_context(BotProcess(self.folder, self.environment))

    def ask(self, **options: bool) -> dict:
        number = len(self.asked)
        text = (
            f"What is the {THINGS[number % len(THINGS)]} limit for trip {1000 + number}?"  # Like no figure on a page.
        )
        self.asked.append(self.slack.mention(text, f"U{number % _PEOPLE}", f"C{number % _CHANNELS}", **options))
        return self.asked[-1]


def report(figures: dict) -> None:
    for name, value in (figures | {"Load average": f"{os.getloadavg()[1]:.1f}"}).items():
        print(f"| {name} | {value} |", flush=True)
