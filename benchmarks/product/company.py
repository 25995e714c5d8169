"""A company that has used every feature for a month: its documents, people, history, vendors and news."""

import csv
import itertools
import os
import random
import shutil
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
from sqlalchemy import true

from benchmarks.office import Office
from benchmarks.risk_scale import invented_vendors, vendor_news
from bot.app.core import Core
from bot.app.settings import load_settings, whole_endpoints
from bot.features.answers.batch import BatchQuestion
from bot.features.answers.questions import StoredQuestion, record_question
from bot.features.answers.services import answerer_of
from bot.features.documents.services import index_of
from bot.features.gaps.missed import embed_missed
from bot.features.learning.services import learned_of
from graphs.answer.run import save_run
from knowledge.audience import COMPANY, STAFF
from knowledge.evidence import Query
from knowledge.language.text import sentence_spans
from knowledge.learned.answers import LearnedAnswer
from knowledge.store.schema import now
from tests.fakes import vendors
from tests.fakes.frankfurter import ecb_history
from tests.fakes.news import FakeSite
from tests.fakes.signals import FakeSignals
from tests.fakes.tavily import FakeTavily

# The usual size. The scale multiplies each, and the handbook.
PEOPLE, PAST_QUESTIONS, SAVED_ANSWERS, VENDORS, ARTICLES = 200, 300, 30, 100, 100
THREAD_MESSAGES, ATTACHED_SENTENCES, CURRENCIES, SHEET_MONTHS, CASES = 20, 100, 2, 12, 4
_CODES = "EUR GBP CHF CNY KRW AUD CAD INR SGD HKD SEK NOK DKK PLN CZK MXN BRL THB NZD ZAR"
EXPERT, ADMIN = "UEVE", "UBOB"


class Remembering:
    """Embeds a text once for all of its copies, which keeps the preparation short. Nothing timed uses it."""

    def __init__(self, embedder, known):
        self.name, self._embedder, self._known = embedder.name, embedder, known

    def embed(self, texts):
        new = [text for text in texts if (self.name, text) not in self._known]
        self._known.update(zip(((self.name, text) for text in new), self._embedder.embed(new), strict=True))
        return np.array([self._known[self.name, text] for text in texts])


class TimedSignals(FakeSignals):
    last_read = 0.0

    def handle(self, request):
        self.last_read = time.time()
        return super().handle(request)


def _first_as_summary(content):
    first = content["evidence"][0]
    return {"points": [{"text": first["text"], "quotes": [{"evidence_id": first["id"], "quote": first["text"]}]}]}


class Company(Office):
    def __init__(self, handbook: Path, cases: list[dict], scale: int, known_vectors: dict) -> None:
        super().__init__(shared=False)
        self.scale, self.cases, self.chance = scale, cases, random.Random(scale)
        self.currencies = _CODES.split()[: CURRENCIES * scale]
        self.with_model = {name: self.environment.pop(name) for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL")}
        self.environment |= dict.fromkeys(self.with_model, "")
        self.site, self.feeds, self.web = (self.enter_context(each()) for each in (FakeSite, TimedSignals, FakeTavily))
        self.with_model["TAVILY_API_KEY"] = self.web.key
        self.model.script["Summarising"] = _first_as_summary
        last = max(ecb_history())  # Its rates stand until today, or each request would look for newer ones.
        for day in range((now().date() - last).days):
            self.rates.publish(last + timedelta(days=day + 1), **ecb_history()[last])
        texts = [page.read_text(encoding="utf-8") for page in sorted(handbook.rglob("*.md"))]
        self._sentences = [text[start:end] for text in texts for start, end in sentence_spans(text) if end - start > 60]
        for copy in range(scale):
            shutil.copytree(handbook, self.folder / "docs" / f"office-{copy}", copy_function=shutil.copyfile)
        for file in (self.folder / "docs").rglob("*"):
            file.chmod(0o700)
            os.utime(file, (time.time() - 60,) * 2)  # A file written this second would be checked again.
        self.vendors = invented_vendors(VENDORS * scale, VENDORS * scale // 5)
        with (self.folder / "vendors.csv").open("w", encoding="utf-8", newline="") as file:
            rows = [("name", "sites", "supplies", "criticality"), ("Globex", "Hualien", "chips", "A"), *self.vendors]
            csv.writer(file).writerows(rows)
        self._days, self._turns = itertools.count(), itertools.count()
        self._set_up_workspace()
        os.environ.update(self.environment)
        with Core(load_settings()) as core:
            index = index_of(core)
            index.english.embedder = Remembering(index.english.embedder, known_vectors)
            replace(index, embedder=Remembering(index.embedder, known_vectors)).sync()
            self._add_history(core)

    def someone(self) -> tuple[str, str]:
        """A person and their channel, in turn, so that Slack's limit on posts holds nobody up."""
        turn = next(self._turns)
        return f"U{turn % 50}", f"C{turn % 10}"

    def sentences(self, count: int) -> list[str]:
        return self.chance.choices(self._sentences, k=count)

    def publish_news(self) -> None:
        """A new day's articles, one in ten about a vendor. No headline recurs, so none is read from a cache."""
        self.site.entries.clear()
        day, count = next(self._days), ARTICLES * self.scale
        named = vendor_news(self.chance.sample(self.vendors, count // 10))
        others = ((self.sentences(1)[0][:80], " ".join(self.sentences(4))) for _ in range(count - count // 10))
        for number, (headline, text) in enumerate(itertools.chain(named, others)):
            self.site.publish(f"{headline} ({day}-{number})", text, f"{self.site.url}/{day}/{number}")

    def _set_up_workspace(self) -> None:
        self.slack.add_crowd(PEOPLE * self.scale)
        self.slack.add_channel("CHELP", [self.slack.add_user(EXPERT)], is_private=True)
        for channel in ("CADMIN", "CALERTS", "CLISTEN", "CPOSTS"):
            self.slack.add_channel(channel, [ADMIN, "UANN"])
        compared = [self.enter_context(kind(key="")) for kind in (vendors.Anthropic, vendors.OpenAI, vendors.Gemini)]
        for server in compared:
            server.script["text"] = "It is 8,849 metres tall."
        endpoints = dict.fromkeys(whole_endpoints().model_fields, self.rates.url) | self.feeds.endpoints
        self.settings = {
            "admins": [ADMIN],
            "admin_channel": "#admin",
            "experts": [{"channel": "#help"}],
            "answers": {"listen": ["#listen"]},
            "home_currency": "JPY",
            "risk": {"watchlist": "vendors.csv", "feeds": [self.site.feed], "signals": ["usgs"], "alerts": "#alerts"},
            "compare": [{"name": type(each).__name__, "model": "m", "base_url": each.base_url} for each in compared],
            "endpoints": endpoints | {"slack": self.slack.url, "tavily": self.web.url},
        }
        experts = self.slack.channels["CHELP"]
        self.configure(**self.settings)
        self.slack.channels["CHELP"] = experts

    def _add_history(self, core: Core) -> None:
        """A few real runs, stored again and again under other wordings."""
        asked = [BatchQuestion(question=case["question"]).asked_by(STAFF) for case in self.cases[:12]]
        runs, count = [answerer_of(core).answer(question) for question in asked], PAST_QUESTIONS * self.scale
        self.run_id = runs[0].id
        for number, run, case in zip(range(count), itertools.cycle(runs), itertools.cycle(self.cases), strict=False):
            ts = f"{(now() - timedelta(days=28 * number / count + 1)).timestamp():.6f}"
            past = StoredQuestion.at_message(
                "CGENERAL", ts, ts, f"U{number % 100:05}", f"{case['question']} ({number})"
            )
            record_question(core.database, past.model_copy(update={"is_private": False}))
            save_run(core.database, run.model_copy(update={"id": past.id, "at": past.at}))
        embed_missed(core.database, core.embedder, true())  # As the bot did each hour of that month.
        dates = {"confirmed_on": now().date(), "review_on": now().date() + timedelta(days=180)}
        for number, answer in enumerate(self.sentences(SAVED_ANSWERS * self.scale)):
            about = {"question": f"Who looks after project {number}?", "answer": answer, "label": COMPANY}
            learned_of(core).save(LearnedAnswer(id=f"saved{number}", owner=EXPERT, owner_name="Eve", **about, **dates))
        learned_of(core).search(Query(text="Embeds them."), STAFF)
