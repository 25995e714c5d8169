"""Replies and forms in a workspace of 20,000, where each call to Slack takes 150 ms and counts against its tier."""

import argparse
import statistics
import sys
import time

import psutil

from benchmarks.office import THINGS, Office, report
from tests.fakes.openai import judged
from tests.fakes.slack import buttons, eventually, shown

_TARGET_SECONDS = 3
_PATIENCE_SECONDS = 900
_PRIVATE_SOURCES = 8


class Workspace:
    def __init__(self, office: Office, people: int, page_size: int) -> None:
        self.office, self.slack = office, office.slack
        slack = self.slack
        self.crowd = slack.add_crowd(people)
        for number in range(people // 10):
            slack.add_channel(f"CQUIET{number}", [], with_bot=False)
        self.expert = self.crowd[-1]
        slack.add_channel("CTEAM", self.crowd[-21:])
        documents = [{"path": "docs"}]
        for number in range(_PRIVATE_SOURCES):
            (folder := office.folder / f"private{number}").mkdir()
            (folder / "plan.md").write_text(f"# Plan\nProject {number} starts in May.")
            channel = slack.add_channel(f"CPRIVATE{number}", self.crowd[number::1000], is_private=True)
            documents.append({"path": folder.name, "audience": f"#{channel[1:].lower()}"})
        slack.add_group("experts", [self.expert])
        office.configure(documents=documents, experts=[{"channel": "#team", "people": ["@experts"]}])
        slack.page_size = page_size
        slack.be_strict()
        self.envelopes, send = [], slack.hub.send
        slack.hub.send = lambda *arguments: self.envelopes.append(send(*arguments)) or self.envelopes[-1]
        self.bot = office.replica().start(seconds=_PATIENCE_SECONDS)
        self.asked = 0

    def run(self) -> dict[str, float]:
        slack = self.slack
        first = [self._ask("CGENERAL") for _ in range(4)]
        in_dm = self._ask(slack.dm(self.crowd[-2]), self.crowd[-2])
        forms = [self._teach()]
        figures = {"Cold: a DM, while four questions wait for the list": self._seconds(in_dm)}
        figures["Cold: four questions at once in the channel of everyone, slowest"] = max(map(self._seconds, first))
        figures["Pages of people read by then"] = slack.calls("users.list")

        warm = [self._seconds(self._ask("CGENERAL")) for _ in range(10)]
        figures["Warm: one question in that channel, median"] = statistics.median(warm)
        figures["Warm: one question, slowest"] = max(warm)
        time.sleep(5)  # Slack takes one post a second in a channel.
        figures["Warm: four at once, slowest"] = max(map(self._seconds, [self._ask("CGENERAL") for _ in range(4)]))

        thread = slack.say("Roll call", self.crowd[0], heard=False)
        for user in self.crowd[1000:1300] or self.crowd:
            slack.say(f"<@{user}> is here", user, thread=thread, heard=False)
        in_thread, beside = self._ask("CGENERAL", thread=thread), self._ask("CTEAM", self.expert)
        figures["Warm: in a thread of 300 that names 300 people"] = self._seconds(in_thread)
        figures["Warm: another question meanwhile"] = self._seconds(beside)

        slack.join(slack.add_user("UNEW"), "CGENERAL")
        figures["Warm: just after someone has joined"] = self._seconds(self._ask("CGENERAL"))
        time.sleep(61)
        figures["Warm: after a quiet minute"] = self._seconds(self._ask("CGENERAL"))
        calls = slack.calls("users.info")
        for user in self.crowd[-150:]:
            slack.change_user(user, profile={"status_text": "At lunch"})
        figures["Look-ups for 150 changes of status"] = slack.calls("users.info") - calls

        forms += [self._teach(), self._edit_draft()]
        return figures | {
            "Forms: slowest to open": max(slack.seconds_to_open),
            "Forms: slowest to be filled in": max(forms),
            "Slowest acknowledgement": max(envelope.ack_seconds for envelope in self.envelopes),
            "Events sent again": sum(envelope.attempts > 1 for envelope in self.envelopes),
            "Calls refused for rate": slack.refused_for_rate.total(),
            "Resident memory, MB": psutil.Process(self.bot.process.pid).memory_info().rss // 10**6,
        }

    def _ask(self, channel: str, user: str | None = None, **options: dict) -> dict:
        self.asked += 1
        text = f"What is the {THINGS[self.asked % len(THINGS)]} limit?"
        return self.slack.mention(text, user or self.crowd[self.asked], channel, **options)

    def _seconds(self, question: dict) -> float:
        def answers() -> list[dict]:
            return [reply for reply in self.slack.replies(question) if "0 dollars" in shown(reply)]

        return float(eventually(answers, _PATIENCE_SECONDS)[0]["ts"]) - float(question["ts"])

    def _teach(self) -> float:
        thread = self.slack.say("Where is the gym?", self.crowd[-3], "CTEAM")
        answer = self.slack.say(f"Ask <@{self.crowd[-4]}>.", self.expert, "CTEAM", thread=thread)
        return self._form(lambda: self.slack.shortcut(answer, "teach_thread", self.expert))

    def _edit_draft(self) -> float:
        self.office.model.script["Judging"] = judged(8, usefulness=0, relevance=0)
        self.slack.reply_to(self._ask("CTEAM", self.crowd[-5]))
        card = next(post for post in self.slack.posts("CTEAM") if "edit_draft" in buttons(post))
        return self._form(lambda: self.slack.click(card, "edit_draft", self.expert))

    def _form(self, click) -> float:
        self.slack.modals.clear()
        started = time.monotonic()
        click()
        eventually(lambda: "submit" in self.slack.modals.get(self.expert, {}))
        return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=20_000)
    parser.add_argument("--page-size", type=int, default=1000, help="Slack may give fewer than the 1,000 asked for")
    options = parser.parse_args()
    with Office(shared=False) as office:
        figures = Workspace(office, options.people, options.page_size).run()
    report({name: round(value, 2) for name, value in figures.items()})
    timed = [value for name, value in figures.items() if name.startswith(("Warm", "Forms: slowest to open"))]
    sys.exit(max(timed) > _TARGET_SECONDS or figures["Calls refused for rate"] > 0)


if __name__ == "__main__":
    main()
