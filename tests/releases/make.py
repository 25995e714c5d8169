"""Keeps a small database that this release wrote, which every later one must open.

At each release, run `./run python -m tests.releases.make` and commit the new file. Never make an old one again.
Beside it, VERSION.names.json lists the release's buttons and forms, and one sample of each job.
"""

import gzip
from contextlib import closing
from datetime import time
from importlib.metadata import version
from pathlib import Path

from benchmarks.office import Office
from bot.app.features import migration_folders
from bot.features.schedules.store import Subscription, add
from bot.runtime.backup import back_up
from knowledge.store.database import Database
from knowledge.store.schema import now
from tests.fakes.slack import buttons, eventually


def main():
    with Office(shared=False) as office:
        slack = office.slack
        office.environment |= {"OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}
        (office.folder / "handbook").mkdir()
        (office.folder / "handbook" / "travel.md").write_text("# Travel\nThe taxi limit is 30 dollars a ride.")
        (office.folder / "handbook" / "kyuka.md").write_text("# 休暇\n有給休暇は年20日です。", encoding="utf-8")
        experts = slack.add_channel("CEXPERTS", ["UBOB"], is_private=True)
        office.configure(documents=[{"path": "handbook"}], experts=[{"channel": experts}])
        bot = office.replica().start()

        slack.click(slack.reply_to(slack.mention("What is the taxi limit?")), "helpful")
        slack.reply_to(question := slack.mention("Can I bring my dog to work?"))
        (card,) = slack.posts(experts)
        slack.click(card, "write", "UBOB")
        slack.submit("UBOB", answer="Dogs are welcome on Fridays.")
        slack.reply_to(question, 2)
        eventually(lambda: "teach_handover" in buttons(card))
        slack.click(card, "teach_handover", "UBOB")
        slack.submit("UBOB")
        replies = slack.command("/fx USD JPY")
        eventually(lambda: replies)
        bot.process.terminate()
        bot.process.wait()

        with closing(Database(office.folder / ".jibiki", None, migration_folders())) as database:
            when = {"at": time(9), "days": range(5), "since": now()}
            add(database, Subscription(id="daily", report="fx", channel="CGENERAL", currencies=("USD", "JPY"), **when))
            print(back_up(database, office.folder / "backup.db"))
        with Path(__file__).with_name(f"{version('jibiki')}.db.gz").open("xb") as file:
            file.write(gzip.compress((office.folder / "backup.db").read_bytes()))


if __name__ == "__main__":
    main()
