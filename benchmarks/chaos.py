"""Two replicas answer mentions and post on three schedules while everything around them fails."""

import argparse
import json
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from itertools import cycle

from sqlalchemy import text

from benchmarks.office import Office, report
from bot.features.schedules.store import Subscription, add
from knowledge.store.database import Database
from knowledge.store.schema import now
from tests.fakes import analyst
from tests.fakes.openai import error
from tests.fakes.server import DROP, LoopbackServer, Response
from tests.fakes.slack import eventually
from tests.fakes.slack_api import ACCEPT_THEN_DROP, RATE_LIMITED, SCOPES, SERVER_ERROR

_SHARE_THAT_FAILS = 0.1
_SCHEDULES = {"CFX": "fx", "CRISK": "risk", "CRATES": "fx"}
_DISASTERS = ("Kills", "Postgres restarts", "Dropped sockets", "Kills", "Chroma restarts", "Kills")


class Chaos:
    def __init__(self, office: Office, seed: int) -> None:
        self.office = office
        self.chance = random.Random(seed)
        self.counts: Counter[str] = Counter()
        (office.folder / "vendors.csv").write_text("name\nHokuto Steel\n")
        office.model.script |= analyst.SCRIPT | {"Commentary": {"text": ""}}
        feed = office.enter_context(_Feed())
        office.configure(risk={"company": "We make bicycles.", "watchlist": "vendors.csv", "feeds": [feed.url]})
        self.replicas = [office.replica().start(wait=False) for _ in range(2)]
        eventually(lambda: len(office.slack.hub.sockets) == 2, 300)
        self.database = Database(office.folder / "outside", office.environment["JIBIKI_DATABASE_URL"])

    def run(self, mentions: int, disasters: int, gap_seconds: float) -> dict[str, int]:
        """The mentions come in equal bursts, and a disaster strikes while each is being answered."""
        office = self.office
        self._make_services_flaky()
        self._schedule(disasters * gap_seconds)
        for number, disaster in zip(range(1, disasters + 1), cycle(_DISASTERS), strict=False):
            while len(office.asked) < mentions * number // disasters:
                # With no socket open, Slack is taken never to send the event at all.
                heard = bool(office.slack.hub.sockets)
                self.counts["Mentions that were never sent as events"] += not heard
                office.ask(wait=False, heard=heard)
                self._wait(0.05)
            self._strike(disaster)
            self._wait(gap_seconds)
        with closing(self.database):
            self._wait(900, until=self._is_done)
        return self._tally()

    def _make_services_flaky(self) -> None:
        def sometimes(name: str, *faults: object) -> Callable[..., object]:
            def pick(*_: object) -> object:
                fails = self.chance.random() < _SHARE_THAT_FAILS
                self.counts[name] += fails
                return self.chance.choice(faults) if fails else None

            return pick

        slack_fault = sometimes("Failed Slack calls", RATE_LIMITED, SERVER_ERROR, DROP, ACCEPT_THEN_DROP)
        self.office.slack.broken = dict.fromkeys([*SCOPES, "auth.test", "apps.connections.open"], slack_fault)
        self.office.model.refuse = sometimes("Failed model calls", error(429), error(500), DROP)
        self.office.model.delay = 0.5

    def _schedule(self, seconds: float) -> None:
        for number, (channel, kind) in enumerate(_SCHEDULES.items(), 1):
            self.office.slack.add_channel(channel, ["UANN"])
            at = (now() + timedelta(seconds=seconds * number / 4)).time()
            when = {"at": at, "days": range(7), "since": now(), "currencies": ("USD", "JPY") if kind == "fx" else ()}
            add(self.database, Subscription(id=channel, report=kind, channel=channel, **when))

    def _strike(self, disaster: str) -> None:
        office = self.office
        self.counts[disaster] += 1
        if disaster == "Kills":  # At the worst moment if there is one: Slack has a post, and its sender has not heard.
            victim, posts = self.chance.choice(self.replicas), []
            office.slack.on_post = lambda post: posts or (posts.append(post), victim.kill())
            self._wait(10, until=lambda: bool(posts))
            office.slack.on_post = None
            if not posts:
                victim.kill()
        elif disaster == "Dropped sockets":
            office.slack.hub.drop()
        else:
            server = office.postgres if disaster == "Postgres restarts" else office.chroma
            server.stop()
            time.sleep(self.chance.uniform(0, 2))
            server.start()

    def _wait(self, seconds: float, until: Callable[[], bool] = bool) -> None:
        """Meanwhile it starts whatever has exited, as a supervisor does."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not until():
            for replica in self.replicas:
                if not replica.is_running:
                    self.counts[f"Exits with status {replica.process.returncode}"] += 1
                    replica.start(wait=False)
            time.sleep(min(seconds, 0.5))

    def _is_done(self) -> bool:
        """Only once no job is left can a late double be ruled out."""
        slack = self.office.slack
        if self.office.unanswered() or slack.hub.envelopes or not all(map(slack.posts, _SCHEDULES)):
            return False
        with self.database.transaction() as sql:
            return not sql.scalar(
                text("SELECT count(*) FROM dbos.workflow_status WHERE status IN ('ENQUEUED', 'PENDING')")
            )

    def _tally(self) -> dict[str, int]:
        slack, asked = self.office.slack, self.office.asked
        posts = [post for channel in list(slack.messages) for post in slack.posts(channel)]
        keys = Counter(post["metadata"]["event_payload"]["key"] for post in posts)
        lines = [line for log in self.office.folder.glob("*.log") for line in log.read_text().splitlines()]
        events = [json.loads(line)["event"] for line in lines if line.startswith("{") and line.endswith("}")]
        return {
            "Mentions": len(asked),
            "Lost": self.office.unanswered(),
            "Doubled": sum(len(slack.replies(question)) > 1 for question in asked) + len(posts) - len(keys),
            "Slots with exactly one post": sum(
                sum("thread_ts" not in post or post["thread_ts"] in (None, post["ts"]) for post in slack.posts(channel))
                == 1
                for channel in _SCHEDULES
            ),
            "Questions answered with a figure from a page": sum(
                "0 dollars" in json.dumps(post["blocks"]) for post in posts if post["channel"] != "CHELP"
            ),
            "Log lines with a question or a token": sum(
                any(secret in line for secret in ("for trip", "xoxb-", "xapp-", "sk-test")) for line in lines
            ),
            "Jobs taken over": sum(int(event.split()[2]) for event in events if event.startswith("Taking over")),
        } | dict(sorted(self.counts.items()))


class _Feed(LoopbackServer):
    def handle(self, request):
        item = f"<title>Fire halts Hokuto Steel plant</title><pubDate>{now():%a, %d %b %Y %H:%M:%S} GMT</pubDate>"
        item += f"<link>{self.url}/fire</link><description>A fire has stopped production at Hokuto Steel.</description>"
        return Response(f"<rss version='2.0'><channel><title>News</title><item>{item}</item></channel></rss>".encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mentions", type=int, default=500)
    parser.add_argument("--disasters", type=int, default=18)
    parser.add_argument("--gap-seconds", type=float, default=15)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    started = time.monotonic()
    with Office(shared=True) as office:
        figures = Chaos(office, options.seed).run(options.mentions, options.disasters, options.gap_seconds)
    report(figures | {"Seconds": round(time.monotonic() - started)})
    sys.exit(bool(figures["Lost"] or figures["Doubled"] or figures["Slots with exactly one post"] != len(_SCHEDULES)))


if __name__ == "__main__":
    main()
