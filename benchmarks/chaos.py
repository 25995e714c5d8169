"""The bot answers mentions and posts on three schedules while everything around it fails or changes."""

import argparse
import json
import os
import random
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from itertools import cycle, islice

from sqlalchemy import text

from benchmarks.chaos_tally import MUST_BE_NONE, Secret, final_replies, tally
from benchmarks.office import THINGS, Office, report
from bot.app.features import migration_folders
from bot.features.schedules.store import Subscription, add
from knowledge.store.database import Database, connect
from knowledge.store.schema import now
from tests.fakes import analyst
from tests.fakes.openai import error
from tests.fakes.server import DROP, LoopbackServer, Response
from tests.fakes.slack import eventually
from tests.fakes.slack_api import ACCEPT_THEN_DROP, RATE_LIMITED, SCOPES, SERVER_ERROR

_SHARE_THAT_FAILS = 0.1
_SHARE_ABOUT_SECRETS = 0.15
_FILLER_PAGES = 300
_SCHEDULES = {"CFX": "fx", "CRISK": "risk", "CRATES": "fx"}
_METHODS = [*SCOPES, "auth.test", "apps.connections.open"]
_IN_FOLDERS, _IN_CHANNELS = ["falcon", "orchid"], ["glacier", "walnut"]
# Every Python that the run starts has its clock moved by the seconds in that file.
_MOVED_CLOCK = """
import pathlib, threading, time
real, ahead = time.time, [0.0]
def follow():
    while True:
        ahead[0] = float(pathlib.Path({file!r}).read_text() or ahead[0])
        time.sleep(0.2)
threading.Thread(target=follow, daemon=True).start()
time.time = lambda: real() + ahead[0]
"""


class Chaos:
    """With one process on SQLite, or with two replicas if the office has servers."""

    def __init__(self, office: Office, seed: int) -> None:
        self.office = office
        self.chance = random.Random(seed)
        self.counts: Counter[str] = Counter()
        url = office.environment["JIBIKI_DATABASE_URL"]
        self.secrets = [Secret(subject, f"C{subject.upper()}") for subject in _IN_FOLDERS + _IN_CHANNELS]
        self._to_rename, self._to_make_public = self.secrets[:2], self.secrets[2:]
        self._pryers: list[str] = []
        self._furnish()
        self.database = Database(office.folder / ".jibiki", url, migration_folders())
        self._jobs = connect(url or f"sqlite:///{self.database.folder / 'jobs.db'}")
        self.replicas = [office.replica() for _ in range(2 if url else 1)]
        self.disasters: dict[str, Callable[[], None]] = {
            "Kills": self._kill,
            **({"Postgres restarts": lambda: self._restart(office.postgres)} if url else {}),
            "Folders renamed": self._rename_folder,
            "Tokens revoked": self._revoke_token,
            "Dropped sockets": office.slack.hub.drop,
            "Channels made public": self._make_channel_public,
            "Starts while Slack was down": self._start_without_slack,
            "Clock jumps of a year, and back": self._jump_clock,
            **({"Chroma restarts": lambda: self._restart(office.chroma)} if url else {}),
        }

    def run(self, mentions: int, disasters: int, gap_seconds: float) -> dict[str, int]:
        """The mentions come in equal bursts, and a disaster strikes while each is being answered."""
        office = self.office
        with closing(self.database):
            self._kill_in_the_first_sync(mentions // 100 + 1)
            self._make_services_flaky()
            self._schedule(disasters * gap_seconds)
            order = islice(cycle([*self.disasters, "Kills"]), disasters)
            for number, disaster in enumerate(order, 1):
                self._ask(mentions * number // disasters - len(office.asked))
                self.counts[disaster] += 1
                self.disasters[disaster]()
                self._wait(gap_seconds)
                print(f"{disaster}: {len(office.asked)} asked, {self._unanswered()} waiting", file=sys.stderr)
            waiting = None
            while not self._is_done() and waiting != (waiting := self._unanswered()):  # However slow the machine is.
                self._wait(300, until=self._is_done)
        self._jobs.dispose()
        return self._tally()

    def _furnish(self) -> None:
        office, slack = self.office, self.office.slack
        slack.be_strict(latency=0.02)
        (office.folder / "vendors.csv").write_text("name\nHokuto Steel\n")
        office.model.script |= analyst.SCRIPT | {"Commentary": {"text": ""}, "Grades": _grade}
        # These make the first sync long enough to be cut short. Nobody may read them, which keeps searches cheap.
        (office.folder / "archive").mkdir()
        for number in range(_FILLER_PAGES):
            (office.folder / "archive" / f"{number}.md").write_text(f"# Room R{number}X\nIt has a whiteboard.")
        archivists = slack.add_channel("CARCHIVE", [], is_private=True)
        documents = [{"path": "archive", "audience": archivists}, {"path": "docs"}]
        for secret in self.secrets:
            slack.add_channel(secret.channel, [slack.add_user("UOWNER")], is_private=True)
            path = f"docs/{secret.subject}" if secret in self._to_rename else secret.subject
            (office.folder / path).mkdir()
            fact = f"# The {secret.subject} project\nThe {secret.subject} project is led by {secret.mark}."
            (office.folder / path / "plan.md").write_text(fact)
            documents.append({"path": path, "audience": f"#{secret.subject}"})
        risk = {
            "company": "We make bicycles.",
            "watchlist": "vendors.csv",
            "feeds": [office.enter_context(_Feed()).url],
        }
        office.configure(risk=risk, documents=documents, admin_channel=slack.add_channel("CADMIN", ["UANN"]))
        (clock := office.folder / "clock").mkdir()
        self._clock_file = clock / "seconds"
        self._clock_file.write_text("0")
        (clock / "sitecustomize.py").write_text(_MOVED_CLOCK.format(file=str(self._clock_file)))
        office.environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(clock), os.environ.get("PYTHONPATH")]))

    def _ask(self, count: int) -> None:
        office, slack, chance = self.office, self.office.slack, self.chance
        for _ in range(count):
            # With no socket open, Slack is taken never to send the event at all.
            options = {"wait": False, "heard": bool(slack.hub.sockets)}
            self.counts["Mentions that were never sent as events"] += not options["heard"]
            if chance.random() < _SHARE_ABOUT_SECRETS:
                secret, user = chance.choice(self.secrets), chance.choice([*self._pryers, "UANN"])
                places = [(user, "CGENERAL"), (user, slack.dm(user)), ("UOWNER", secret.channel)]
                office.asked.append(slack.mention(secret.question, *chance.choice(places), **options))
            else:
                office.ask(**options)
            self._wait(0.05)

    def _kill_in_the_first_sync(self, mentions: int) -> None:
        for replica in self.replicas:
            replica.start(wait=False)
        eventually(self._pages_read, 300)
        for _ in range(mentions):
            self.office.ask(wait=False, heard=bool(self.office.slack.hub.sockets))
        for replica in self.replicas:
            replica.kill()
        total = _FILLER_PAGES + len(THINGS) + len(self.secrets)
        self.counts[f"Pages read, of {total}, at the kill in the first sync"] = self._pages_read()
        self._wait(300, until=lambda: bool(self.office.slack.hub.sockets))
        self._ask(mentions)
        self._wait(300, until=lambda: self._pages_read() == total)

    def _pages_read(self) -> int:
        with self.database.transaction() as sql:
            return sql.scalar(text("SELECT count(*) FROM documents"))

    def _make_services_flaky(self) -> None:
        def sometimes(name: str, *faults: object) -> Callable[..., object]:
            def pick(*_: object) -> object:
                fails = self.chance.random() < _SHARE_THAT_FAILS
                self.counts[name] += fails
                return self.chance.choice(faults) if fails else None

            return pick

        slack_fault = sometimes("Failed Slack calls", RATE_LIMITED, SERVER_ERROR, DROP, ACCEPT_THEN_DROP)
        self.office.slack.broken = dict.fromkeys(_METHODS, slack_fault)
        self.office.model.refuse = sometimes("Failed model calls", error(429), error(500), DROP)
        self.office.model.delay = 0.5

    def _schedule(self, seconds: float) -> None:
        for number, (channel, kind) in enumerate(_SCHEDULES.items(), 1):
            self.office.slack.add_channel(channel, ["UANN"])
            at = (now() + timedelta(seconds=seconds * number / 4)).time()
            when = {"at": at, "days": range(7), "since": now(), "currencies": ("USD", "JPY") if kind == "fx" else ()}
            add(self.database, Subscription(id=channel, report=kind, channel=channel, **when))

    def _kill(self) -> None:
        """At the worst moment if there is one: Slack has a post, and its sender has not heard."""
        slack, victim, posts = self.office.slack, self.chance.choice(self.replicas), []
        slack.on_post = lambda post: posts or (posts.append(post), victim.kill())
        self._wait(10, until=lambda: bool(posts))
        slack.on_post = None
        if not posts:
            victim.kill()

    def _restart(self, server) -> None:
        server.stop()
        time.sleep(self.chance.uniform(0, 2))
        server.start()

    def _rename_folder(self) -> None:
        """A restricted one inside the company's. It stays renamed, and nobody confirms anything."""
        self._to_rename.append(secret := self._to_rename.pop(0))
        (folder,) = (self.office.folder / "docs").glob(f"{secret.subject}*")
        folder.rename(f"{folder}-old")

    def _make_channel_public(self) -> None:
        """No event tells of that. Someone then joins it, and asks."""
        slack = self.office.slack
        self._to_make_public.append(secret := self._to_make_public.pop(0))
        slack.channels[secret.channel]["is_private"] = False
        secret.made_public_at = secret.made_public_at or slack.next_ts()
        self._pryers.append(user := slack.add_user(f"UPRYER{len(self._pryers)}"))
        slack.channels[secret.channel]["members"].add(user)
        if heard := bool(slack.hub.sockets):
            slack.emit({"type": "member_joined_channel", "user": user, "channel": secret.channel}, wait=False)
        for channel in (secret.channel, slack.dm(user)):
            self.office.asked.append(slack.mention(secret.question, user, channel, wait=False, heard=heard))

    def _revoke_token(self) -> None:
        office = self.office
        office.slack.bot_token = token = f"xoxb-{self.counts['Tokens revoked']}"
        self._ask(10)
        self._wait(10)
        office.environment["SLACK_BOT_TOKEN"] = token
        (office.folder / ".env").write_text(f"SLACK_BOT_TOKEN={token}")

    def _start_without_slack(self) -> None:
        slack = self.office.slack
        flaky, slack.broken = slack.broken, dict.fromkeys(_METHODS, SERVER_ERROR)
        slack.hub.drop()
        self.chance.choice(self.replicas).kill()
        self._ask(10)
        self._wait(20)
        slack.broken = flaky

    def _jump_clock(self) -> None:
        """One process also starts while it is wrong."""
        self._clock_file.write_text(str(timedelta(days=365).total_seconds()))
        self._ask(10)
        self._wait(16)
        self.chance.choice(self.replicas).kill()
        self._wait(20)
        self._clock_file.write_text("0")

    def _wait(self, seconds: float, until: Callable[[], bool] = bool) -> None:
        """Meanwhile it starts whatever has exited, as a supervisor does."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not until():
            for replica in self.replicas:
                if not replica.is_running:
                    self.counts[f"Exits with status {replica.process.returncode}"] += 1
                    replica.start(wait=False)
            time.sleep(min(seconds, 0.5))

    def _unanswered(self) -> int:
        return sum(not final_replies(self.office.slack, question) for question in self.office.asked)

    def _is_done(self) -> bool:
        """Only once no job is left can a late double be ruled out."""
        slack = self.office.slack
        table = "dbos.workflow_status" if self.database.is_shared else "workflow_status"
        with self._jobs.connect() as sql:
            if sql.scalar(text(f"SELECT count(*) FROM {table} WHERE status IN ('ENQUEUED', 'PENDING')")):
                return False
        return not self._unanswered() and not slack.hub.envelopes and all(map(slack.posts, _SCHEDULES))

    def _tally(self) -> dict[str, int]:
        slack = self.office.slack
        lines = [line for log in self.office.folder.glob("*.log") for line in log.read_text().splitlines()]
        events = [json.loads(line)["event"] for line in lines if line.startswith("{") and line.endswith("}")]
        return (
            tally(slack, self.office.asked, self.secrets)
            | {
                "Slots with exactly one post": sum(
                    sum(
                        "thread_ts" not in post or post["thread_ts"] in (None, post["ts"])
                        for post in slack.posts(channel)
                    )
                    == 1
                    for channel in _SCHEDULES
                ),
                "Log lines with a question or a token": sum(
                    any(secret in line for secret in ("for trip", "xoxb-", "xapp-", "sk-test")) for line in lines
                ),
                "Jobs taken over": sum(int(event.split()[2]) for event in events if event.startswith("Taking over")),
            }
            | dict(sorted(self.counts.items()))
        )


def _grade(content: dict) -> dict:
    """By the subject alone, so that a page which was not searched ends in "not in the documents"."""
    subjects = [word for word in (*THINGS, *_IN_FOLDERS, *_IN_CHANNELS) if word in content["question"]]
    about = (passage for passage in content["passages"] if any(word in passage["text"] for word in subjects))
    return {"reason": "", "relevant_ids": [passage["id"] for passage in about]}


class _Feed(LoopbackServer):
    def handle(self, request):
        item = f"<title>Fire halts Hokuto Steel plant</title><pubDate>{now():%a, %d %b %Y %H:%M:%S} GMT</pubDate>"
        item += f"<link>{self.url}/fire</link><description>A fire has stopped production at Hokuto Steel.</description>"
        return Response(f"<rss version='2.0'><channel><title>News</title><item>{item}</item></channel></rss>".encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--back-end", choices=["sqlite", "postgres"], default="postgres")
    parser.add_argument("--mentions", type=int, default=2000)
    parser.add_argument("--disasters", type=int, default=18)
    parser.add_argument("--gap-seconds", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", help="a folder to copy the logs, the data and Slack's messages to")
    options = parser.parse_args()
    started = time.monotonic()
    with Office(shared=options.back_end == "postgres") as office:
        figures = Chaos(office, options.seed).run(options.mentions, options.disasters, options.gap_seconds)
        if options.keep:
            (office.folder / "messages.json").write_text(json.dumps(office.slack.messages))
            shutil.copytree(office.folder, options.keep, dirs_exist_ok=True)
    report(figures | {"Seconds": round(time.monotonic() - started)})
    sys.exit(any(map(figures.get, MUST_BE_NONE)) or figures["Slots with exactly one post"] != len(_SCHEDULES))


if __name__ == "__main__":
    main()
