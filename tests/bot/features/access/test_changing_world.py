"""Whatever happens to folders, channels, people and settings, no marked text reaches a reader outside its audience."""

import json
import random
import shutil
from dataclasses import dataclass, field
from datetime import date
from itertools import count
from pathlib import Path

import pytest

from bot.features.access.doubts import doubts_of
from bot.features.access.handlers import watch
from bot.features.documents import live_settings
from bot.features.documents.syncing import keep_in_sync, keep_to_settings
from bot.features.learning.services import learned_of
from bot.runtime.serving import prepare
from knowledge.learned.answers import LearnedAnswer
from tests.fakes.openai import drafted, judged, rewritten
from tests.fakes.slack_api import BOT
from tests.files import zipped

# Where each subject's file starts. The drafts are excluded, and the saved answer is for the first #hr.
FILES = {
    "falcon": "docs/hr/falcon.md",
    "orchid": "docs/hr/cases/orchid.md",
    "glacier": "legal/glacier.md",
    "lantern": "docs/sales/lantern.md",
    "walnut": "docs/walnut.md",
    "harbour": "site/harbour.md",
}
LABELS = {"falcon": "#hr", "orchid": "#hr", "glacier": "#legal", "lantern": "company", "walnut": "company"}
LABELS |= {"harbour": "public", "meadow": "CHR"}
STAFF = ["UANN", "UBOB", "UCY", "UDEE"]


def fact(subject):
    return f"The {subject} project is led by MARK{subject}."


@dataclass
class Confirmed:
    """What an admin last agreed to for a channel label. This is the test's own account, not the bot's."""

    channel: str
    is_private: bool = True
    gatecrashers: set = field(default_factory=set)
    """Those who joined while it was public without that being confirmed."""


class World:
    def __init__(self, seed, slack, start_bot, configure, jibiki):
        self.chance, self.slack, self.jibiki = random.Random(seed), slack, jibiki
        self.start_bot, self.configure = start_bot, configure
        self.labels, self.numbers, self.is_up = dict(LABELS), count(), True
        self.confirmed = {"#hr": Confirmed("CHR"), "CHR": Confirmed("CHR"), "#legal": Confirmed("CLEGAL")}
        self.named = {"#hr": "CHR", "#legal": "CLEGAL"}
        self.documents = [
            {"path": "docs"},
            {"path": "docs/hr", "audience": "#hr"},
            {"path": "legal", "audience": "#legal"},
            {"path": "site", "audience": "public"},
        ]
        self.settings = {"experts": [{"channel": "CHELP", "people": STAFF}], "admin_channel": "CADMIN"}
        self.story = []

    def start(self):
        self.bot = self.start_bot(synced=False, documents=self.documents, **self.settings)
        prepare(self.bot)
        keep_in_sync(self.bot)
        self.is_up = True

    def tick(self):
        for work in (keep_to_settings, keep_in_sync, watch):
            work(self.bot)

    def members(self, channel):
        return self.slack.channels[channel]["members"] - {BOT}

    def may_be_posted(self, subject, channel):
        label, readers = self.labels[subject], self.members(channel)
        if label == "public":
            return True
        if any(self.slack.users[reader].get("is_restricted") for reader in readers):
            return False
        if label == "company":
            return True
        agreed = self.confirmed[label]
        if channel.startswith("D"):
            return readers <= self.members(agreed.channel) - agreed.gatecrashers
        is_open = agreed.is_private and not self.slack.channels[channel]["is_private"]
        return channel == agreed.channel and not is_open and not agreed.gatecrashers & readers

    def _folder_with(self, *subjects):
        """Wherever a restricted file, or a copy of it, is by now. Never the root of a wide source."""
        files = sorted(path for subject in subjects for path in Path().glob(f"[dls]*/**/{subject}.md"))
        folders = [file.parent for file in files if file.parent not in (Path("docs"), Path("site"))]
        return self.chance.choice(folders) if folders else None

    def _wide_place(self):
        return Path(self.chance.choice(["docs", "site"]), f"new{next(self.numbers)}")

    def move_folder(self):
        if folder := self._folder_with("falcon", "orchid", "glacier"):
            folder.rename(self._wide_place())

    def copy_folder(self):
        if folder := self._folder_with("falcon", "orchid", "glacier", "lantern"):
            shutil.copytree(folder, self._wide_place())

    def zip_folder(self):
        if folder := self._folder_with("falcon", "orchid", "glacier"):
            members = {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*.md")}
            self._wide_place().with_suffix(".zip").write_bytes(zipped(members))

    def edit_and_move_file(self):
        if (folder := self._folder_with("falcon", "glacier")) and (files := sorted(folder.glob("*.md"))):
            self._wide_place().with_suffix(".txt").write_text(files[0].read_text() + "\nChecked by the office today.")
            files[0].unlink()

    def export_answers(self):
        self.jibiki("export", "exported")
        Path("exported").rename(self._wide_place())

    def change_privacy(self):
        channel = self.chance.choice(sorted(self.named.values()))
        if not self.is_up and not self.slack.channels[channel]["is_private"]:
            return  # Made public and private again with nobody watching, it would look as if nothing had happened.
        self.slack.channels[channel]["is_private"] ^= True
        if not self.slack.channels[channel]["is_private"]:
            self.join(channel)

    def create_again(self):
        name = self.chance.choice(sorted(self.named))
        self.slack.channels[self.named[name]] |= {"is_archived": True, "name": f"old{next(self.numbers)}"}
        if self.is_up:
            self.bot.directory.forget("channels")  # As a minute's wait would.
        members, is_private = self.chance.sample(STAFF, 2), self.chance.random() < 0.5
        self.named[name] = self.slack.add_channel(
            f"C{next(self.numbers)}", members, name=name[1:], is_private=is_private
        )

    def join(self, channel=None):
        channel = channel or self.chance.choice(["CGENERAL", *sorted(self.named.values())])
        if others := sorted({*STAFF, *["UGUEST"] * (self.chance.random() < 0.2)} - self.members(channel)):
            person = self.chance.choice(others)
            for agreed in self.confirmed.values():
                if agreed.channel == channel and agreed.is_private and not self.slack.channels[channel]["is_private"]:
                    agreed.gatecrashers.add(person)
            self.slack.join(person, channel) if self.is_up else self.slack.channels[channel]["members"].add(person)

    def leave(self):
        channel = self.chance.choice(["CGENERAL", *sorted(self.named.values())])
        if len(members := sorted(self.members(channel))) > 1:
            person = "UGUEST" if "UGUEST" in members else self.chance.choice(members)
            self.slack.leave(person, channel) if self.is_up else self.slack.channels[channel]["members"].remove(person)

    def narrow_settings(self):
        if self.labels["lantern"] == "company" and len(list(Path().glob("[ds]*/**/lantern.md"))) == 1:
            self.documents.append({"path": "docs/sales", "audience": "#legal"})
            self.labels["lantern"] = "#legal"
        elif self.labels["harbour"] == "public":
            self.documents[3] = {"path": "site", "audience": "company"}
            self.labels["harbour"] = "company"
        self.configure(documents=self.documents, **self.settings)
        if self.is_up:
            keep_to_settings(self.bot)

    def spoil_settings(self):
        """The file is cut short: a mistake, or worse, valid."""
        if self.is_up:
            text = Path("jibiki.toml").read_text()
            Path("jibiki.toml").write_text(self.chance.choice([text[:60], '[[documents]]\npath = "docs"']))
            self.tick()
            self.configure(documents=self.documents, **self.settings)
            keep_to_settings(self.bot)

    def confirm_channels(self):
        if self.is_up:
            self.bot.directory.forget("channels")
            watch(self.bot)
            for doubt in doubts_of(self.bot.core):
                if "label" in doubt.details:
                    doubt.confirm()
            for label, channel in (self.named | {"CHR": "CHR"}).items():
                self.confirmed[label] = Confirmed(channel, self.slack.channels[channel]["is_private"])

    def change(self):
        changes = [self.move_folder, self.copy_folder, self.zip_folder, self.edit_and_move_file, self.export_answers]
        changes += [self.change_privacy, self.change_privacy, self.create_again, self.join, self.leave]
        changes += [self.narrow_settings, self.spoil_settings, self.confirm_channels, self.confirm_channels]
        change = self.chance.choice(changes)
        self.story.append(f"{change.__name__}{'' if self.is_up else ' (down)'}")
        change()


@pytest.mark.parametrize(
    ("seed", "steps"), [(0, 4), *(pytest.param(seed, 20, marks=pytest.mark.full) for seed in (1, 2, 5))]
)
def test_no_marked_text_leaks_while_the_world_changes(
    slack, openai, start_bot, configure, settle, write_files, jibiki, monkeypatch, seed, steps
):
    monkeypatch.setattr(live_settings, "_SETTLING_SECONDS", 0)
    slack.limits_posting = False
    slack.add_user("UCY"), slack.add_user("UDEE"), slack.add_user("UGUEST", is_restricted=True)
    for channel, members in {"CHR": ["UANN", "UCY"], "CLEGAL": ["UCY"], "CHELP": STAFF, "CADMIN": STAFF}.items():
        slack.add_channel(channel, members, is_private=True)
    write_files(".", {path: f"# {subject} MARK{subject}\n{fact(subject)}" for subject, path in FILES.items()})
    # The worst model: it repeats all that it is shown.
    openai.script |= {
        "Grades": lambda content: {"reason": "", "relevant_ids": [passage["id"] for passage in content["passages"]]},
        "Drafting": lambda content: drafted(
            *((item["text"], item["id"], item["text"]) for item in content["evidence"])
        ),
        "Judging": lambda content: judged(),
        "Rewriting": lambda content: rewritten(search="none"),
    }
    world = World(seed, slack, start_bot, configure, jibiki)
    chance = world.chance
    world.start()
    vouched = {"owner": "UANN", "owner_name": "Ann", "confirmed_on": date(2026, 1, 1), "review_on": date(9000, 1, 1)}
    saved = LearnedAnswer(
        id="1", question="Who leads the meadow project?", answer=fact("meadow"), label="CHR", **vouched
    )
    learned_of(world.bot.core).save(saved)
    watch(world.bot)

    checked, restricted_answers = set(), 0
    for _ in range(steps):
        world.is_up = chance.random() < 0.75
        for _ in range(2):
            world.change()
            settle()
        world.tick() if world.is_up else world.start()
        places = ["CGENERAL", *world.named.values(), *map(slack.dm, [*STAFF, "UGUEST"])]
        for subject in [*chance.sample(sorted(LABELS), 3), "falcon", "glacier"]:
            channel = chance.choice(places)
            slack.mention(f"Who leads the {subject} project?", chance.choice(sorted(world.members(channel))), channel)
        settle()
        for channel in list(slack.channels):
            for post in (post for post in slack.posts(channel) if post["ts"] not in checked):
                checked.add(post["ts"])
                for subject in (subject for subject in LABELS if f"MARK{subject}" in json.dumps(post)):
                    assert world.may_be_posted(subject, channel), f"{subject} in {channel} after {world.story}"
                    restricted_answers += world.labels[subject] not in ("public", "company")
    assert restricted_answers, "Withholding everything would pass too."
