"""What people do in Slack. Each action is timed until its result can be seen, and the result is checked."""

from datetime import timedelta

from sqlalchemy import select, update

from benchmarks.office import THINGS
from benchmarks.product.company import ADMIN, ATTACHED_SENTENCES, EXPERT, SHEET_MONTHS, THREAD_MESSAGES
from benchmarks.product.stopwatch import BATCH, DOCUMENT, Action
from bot.features.schedules.settings import EVERY_DAY
from bot.features.schedules.store import Subscription, add
from bot.runtime.tables import slots
from graphs.signals.tables import signal_sources
from knowledge.store.database import Database
from knowledge.store.schema import now
from tests.fakes.slack import buttons, eventually, shown

UNANSWERABLE = ["Can I keep a parrot at my desk?", "Who tunes the piano in the lobby?", "Is there a sauna on the roof?"]
JAPANESE = ["給料日はいつですか？", "病気で休むときはどうすればいいですか？", "経費の精算方法を教えてください"]
_PATIENCE_SECONDS = 600


def mention(company, text, expected="", **options):
    reply = company.slack.reply_to(company.slack.mention(text, *company.someone(), **options))
    assert expected in shown(reply), shown(reply)
    return reply


def first_of(replies, expected=""):
    reply = eventually(lambda: replies, _PATIENCE_SECONDS)[0]
    assert expected in shown(reply), shown(reply)
    return reply


def files_shared(slack):
    return sum("channel" in file for file in list(slack.uploads.values()))


def asking(company, timed, turn):
    slack, thing = company.slack, THINGS[turn]
    for case in company.cases[20 + 4 * turn : 24 + 4 * turn]:
        with timed("Mention", "A question"):
            mention(company, case["question"])
    with timed("Mention", "A question in the other language"):
        mention(company, JAPANESE[turn])
    user, channel = company.someone()
    with timed("Mention", "A question in a DM"):
        assert "0 dollars" in shown(slack.reply_to(slack.say(f"What is the {thing} limit?", user, slack.dm(user))))
    with timed("Mention", "A question that it overhears"):
        assert "0 dollars" in shown(slack.reply_to(slack.say(f"What is the {thing} limit?", "UANN", "CLISTEN")))
    thread = slack.say(f"What is the {thing} limit?", user, channel, heard=False)
    for sentence in company.sentences(THREAD_MESSAGES * company.scale):
        slack.say(sentence, user, channel, thread, heard=False)
    with timed("Mention", "A follow-up in a long thread"):
        slack.reply_to(slack.mention("And for a hotel?", user, channel, thread))
    lines = [*company.sentences(ATTACHED_SENTENCES * company.scale), "The door code of the annex is 4711."]
    file = slack.share("notes.md", "\n\n".join(lines))
    with timed("Mention", "A question about an attached file", DOCUMENT):
        mention(company, "What is the door code of the annex?", "4711", files=[file])
    with timed("Command", "`/jibiki ask`"):
        replies = slack.command(f"/jibiki ask What is the {thing} limit?", user, channel)
        eventually(lambda: any("0 dollars" in shown(each) for each in [*replies, *slack.posts(slack.dm(user))[1:]]))
    reply = slack.reply_to(slack.mention(f"What is the {thing} limit?", user, channel))
    with timed("Button", "Why?"):
        first_of(slack.click(reply, "why", user))
    with timed("Button", "Helpful"):
        first_of(slack.click(reply, "helpful", user))


def handing_over(company, timed, turn):
    slack, (user, channel) = company.slack, company.someone()
    cards = len(slack.posts("CHELP"))
    with timed("Mention", "A question, until an expert has its card", DOCUMENT):
        reply = slack.reply_to(question := slack.mention(UNANSWERABLE[turn], user, channel))
        if "ask_person" in buttons(reply):
            slack.click(reply, "ask_person", user)
        (card,) = eventually(lambda: slack.posts("CHELP")[cards:])
    with timed("Button", "Claim"):
        slack.click(card, "claim", EXPERT)
        eventually(lambda: "is on it" in shown(card))
    with timed("Button", "Write an answer: the form opens"):
        slack.click(card, "write", EXPERT)
    with timed("Form", "An expert's answer reaches the asker"):
        slack.submit(EXPERT, answer="Only on Fridays.")
        eventually(lambda: "Fridays" in shown(*slack.replies(question)))
    eventually(lambda: "teach_handover" in buttons(card))
    slack.click(card, "teach_handover", EXPERT)
    with timed("Form", "Save for next time"):
        assert slack.submit(EXPERT) is None
    with timed("Mention", "A question with a saved answer"):
        mention(company, UNANSWERABLE[turn], "Fridays")
    slack.homes.clear()
    with timed("Button", "App Home"):
        slack.emit({"type": "app_home_opened", "user": EXPERT, "tab": "home", "event_ts": slack.next_ts()})
        eventually(lambda: slack.homes)


def overseeing(company, timed, turn):
    slack = company.slack
    for name, expected in (("help", "/fx"), ("status", "")):
        with timed("Command", f"`/jibiki {name}`"):
            first_of(slack.command(f"/jibiki {name}", ADMIN), expected)
    with timed("Command", "`/jibiki gaps`", DOCUMENT):
        first_of(slack.command("/jibiki gaps", ADMIN), "Asked")
    with timed("Command", "`/jibiki report`, with its files", DOCUMENT):
        first_of(slack.command("/jibiki report", company.someone()[0]), "Questions")
    with timed("Command", "`/jibiki compare`"):
        replies = slack.command("/jibiki compare How tall is Everest?")
        eventually(lambda: shown(*replies).count("8,849") >= 3)
    user, channel = company.someone()
    with timed("Command", "`/jibiki subscribe`: the form opens"):
        slack.command("/jibiki subscribe", user, channel)
    with timed("Form", "A new schedule"):
        posts = len(slack.posts(channel))
        assert slack.submit(user, report="fx", at=f"{now() - timedelta(hours=1):%H:%M}") is None
        eventually(lambda: slack.posts(channel)[posts:])
    eventually(lambda: buttons(first_of(slack.command("/jibiki subscriptions", user, channel))))
    with timed("Command", "`/jibiki subscriptions`"):
        listing = first_of(slack.command("/jibiki subscriptions", user, channel))
    with timed("Button", "Pause a schedule"):
        first_of(slack.click(listing, next(name for name in buttons(listing) if "pause" in name), user))


def currencies(company, timed, turn):
    slack, codes, (user, channel) = company.slack, " ".join(company.currencies), company.someone()
    with timed("Command", "`/fx`, a report"):
        pages = slack.command(f"/fx {100 + turn} USD to {codes}", user, channel)
        (report,) = eventually(lambda: [page for page in pages if "fx_share" in buttons(page)])
    with timed("Button", "Share a report, with its chart", DOCUMENT):
        files = files_shared(slack)
        slack.click(report | {"channel": channel}, "fx_share", user)
        eventually(lambda: files_shared(slack) > files)
    with timed("Command", "`/fx`, a sheet with its files", DOCUMENT):
        files = files_shared(slack)
        slack.command(f"/fx USD EUR in JPY monthly last {SHEET_MONTHS * company.scale} months excel", user, channel)
        eventually(lambda: files_shared(slack) > files)
    with timed("Command", "`/fx alert`"):
        first_of(slack.command(f"/fx alert usd jpy {300 + turn}", user, channel), str(300 + turn))
    with timed("Mention", "A conversion"):
        mention(company, f"What is {100 + turn} USD in JPY?", "JPY")


def risks(company, timed, turn):
    slack, (user, channel) = company.slack, company.someone()
    if turn == 0:  # Later it repeats that day's digest.
        company.publish_news()
        with timed("Command", "`/risk`, reading the day's news", BATCH):
            first_of(slack.command("/risk", user, channel))
    vendor = company.vendors[turn][0]
    with timed("Command", "`/risk VENDOR`"):
        first_of(slack.command(f"/risk {vendor}", user, channel), vendor.split()[0])
    with timed("Mention", "A question about a vendor"):
        mention(company, f"Is there any news about {vendor}?", vendor.split()[0])


def with_a_chat_model(company, timed, turn):
    slack, (user, channel) = company.slack, company.someone()
    with timed("Mention", "A written answer, without the model's time"):
        mention(company, f"What is the {THINGS[turn + 3]} limit?", "0 dollars")
    thread = slack.say("Notes of the meeting", user, channel, heard=False)
    for sentence in company.sentences(THREAD_MESSAGES * company.scale):
        slack.say(sentence, user, channel, thread, heard=False)
    with timed("Mention", "A thread's summary, without the model's time"):
        assert "Notes of" in shown(slack.reply_to(slack.mention("Summarise this thread", user, channel, thread)))


def schedules(company, timed):
    """From when the clock finds the slots due. All three fall on one tick, as they would at nine o'clock."""
    slack, database = company.slack, Database(company.folder / ".jibiki")
    company.publish_news()
    at = now() - timedelta(minutes=5)
    when = {"at": at.time(), "days": EVERY_DAY, "since": at - timedelta(hours=1)}
    codes = tuple(company.currencies[:10])
    reports = {"fx": ("USD", *codes[:9]), "fx_sheet": codes, "risk": ()}
    channels = {report: slack.add_channel(f"C{report.upper()}{at:%M%S}", [ADMIN]) for report in reports}
    for report, channel in channels.items():
        add(database, Subscription(id=channel, report=report, channel=channel, currencies=reports[report], **when))
    company.feeds.quake("hualien", 7.2, 23.98, 121.6, "Hualien, Taiwan")
    with database.transaction() as sql:
        sql.execute(update(signal_sources).values(tried_at=at))  # Or the next look could be a minute away.
    alert = eventually(lambda: slack.posts("CALERTS"))[0]
    timed.note(
        Action("Schedule", "An earthquake, from feed to alert", DOCUMENT), float(alert["ts"]) - company.feeds.last_read
    )
    for report, channel in channels.items():
        post = eventually(lambda channel=channel: slack.posts(channel), _PATIENCE_SECONDS)[0]
        with database.transaction() as sql:
            due = sql.scalar(select(slots.c.at).where(slots.c.key.startswith(f"schedule:{channel}:")))
        action = Action("Schedule", f"`{report}`, until the post", BATCH)
        timed.note(action, float(post["ts"]) - due.timestamp())
    database.close()


WITH_LOCAL_MODELS = (asking, handing_over, overseeing, currencies, risks)
