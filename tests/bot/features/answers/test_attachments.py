import io
import json

import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

from bot.features.documents.services import index_of
from bot.runtime.retention import erase
from graphs.answer.tables import runs
from tests.fakes.openai import error, judged, rewritten
from tests.fakes.server import LoopbackServer
from tests.fakes.slack import buttons, shown

NOTICE = "What is the notice period in the Zephyr contract?"
CONTRACT = "The Zephyr contract runs for two years. The notice period is 45 days."


def pdf(text):
    canvas = Canvas(file := io.BytesIO())
    canvas.drawString(72, 720, text)
    canvas.save()
    return file.getvalue()


def screenshot(text):
    picture = Image.new("RGB", (900, 120), "white")
    ImageDraw.Draw(picture).text((20, 40), text, "black", ImageFont.load_default(32))
    picture.save(file := io.BytesIO(), "png")
    return file.getvalue()


def test_file_is_cited_in_its_conversation_and_nowhere_else(slack, start_bot, settle):
    bot = start_bot()
    question = slack.mention(NOTICE, files=[slack.share("zephyr.pdf", pdf(CONTRACT))], subtype="file_share")
    assert "45 days" in shown(slack.reply_to(question))
    assert "<https://kumo.slack.test/files/FS0|zephyr.pdf › p. 1>" in shown(*slack.replies(question))
    assert "two years" in shown(slack.reply_to(slack.say("How long does the Zephyr contract run?", thread=question)))
    japanese = slack.share("見積書.txt", "御見積書\nゼファー社の保守契約の解約予告期間は45日です。")
    reply = slack.reply_to(slack.mention("ゼファー社の契約の解約予告期間は何日ですか？", files=[japanese]))
    assert "45日" in shown(reply) and "見積書.txt" in shown(reply)
    assert "45" not in shown(slack.reply_to(slack.mention(NOTICE, "UBOB")))
    assert not any("zephyr" in path for path in index_of(bot.core).paths())


@pytest.mark.parametrize("text", ["what does this mean?", "", "VPNがつながりません。添付のエラーが出ます"])
@pytest.mark.parametrize("name", ["error.txt", pytest.param("error.png", marks=pytest.mark.full)])
def test_error_in_an_attachment_is_looked_up_in_the_documents(slack, start_bot, text, name):
    start_bot()
    said = "VPN connection failed. Error ERR-4012"
    file = slack.share(name, screenshot(said) if name.endswith("png") else said)
    assert "certificate has expired" in shown(slack.reply_to(slack.mention(text, files=[file]))).split("[1]")[0]


@pytest.mark.full
def test_short_file_answers_what_only_it_can(slack, start_bot):
    start_bot()
    bill = slack.share("bill.txt", "Sakura Hotel Osaka\nTotal JPY 31,000\nPayment due 15 January")
    leading = {
        "what's the total on this?": "31,000",
        "when is this due?": "15 January",
        "is this within the hotel limit?": "14,000",
    }
    for text, expected in leading.items():
        assert expected in shown(slack.reply_to(slack.mention(text, files=[bill]))).split("[1]")[0]


def test_file_that_cannot_be_read_is_named_and_the_token_stays_with_slack(slack, start_bot, settle):
    start_bot(experts=[{"channel": slack.add_channel("CHELP", [])}])
    with LoopbackServer() as elsewhere:
        files = [
            slack.share("broken.pdf", b"%PDF-1.4 and no more"),
            slack.share("huge.pdf", b"x", size=10**9),
            slack.share("drive.docx", b"x", url_private_download=f"{elsewhere.url}/x"),
            {"id": "FGONE", "name": "gone.pdf"},
        ]
        reply = shown(slack.reply_to(slack.mention("How many days of paid leave do I get?", files=files)))
        assert elsewhere.requests == []
    assert "20 days" in reply
    assert all(f"could not read the attached {file['name']}" in reply for file in files)
    assert "50 MB" in reply
    japanese = slack.reply_to(slack.mention("この見積もりの有効期限は？", files=files[:1]))
    assert "添付の broken.pdf は読み取れませんでした" in shown(japanese)
    assert slack.posts("CHELP") == []


def test_app_with_the_old_scopes_works_and_names_what_it_cannot_do(slack, start_bot, jibiki):
    slack.scopes -= {"files:read", "mpim:read", "mpim:history"}
    start_bot()
    leave = "How many days of paid leave do I get?"
    reply = shown(slack.reply_to(slack.mention(leave, files=[slack.share("a.txt", "text")])))
    assert "20 days" in reply and "files:read" in reply
    assert "mpim:read" in shown(slack.reply_to(slack.mention(leave, channel=slack.group_dm("UANN", "UBOB"))))
    advice = " ".join(jibiki("doctor").stdout.split())
    assert "cannot answer in group DMs or read attached files" in advice and "reinstall the app" in advice


def test_file_reaches_no_web_search_no_card_and_no_outsider(slack, openai, tavily, start_bot, settle):
    openai.script |= {
        "Judging": judged(7, usefulness=0, relevance=0),
        "Rewriting": lambda content: rewritten(about_company=False, web_search=json.dumps(content)),
    }
    start_bot(experts=[{"channel": slack.add_channel("CHELP", ["UBOB"], is_private=True)}])
    file = slack.share("secret-zephyr.txt", CONTRACT)
    replies = [
        slack.reply_to(slack.mention(text, channel=slack.dm("UANN"), files=[file]))
        for text in (NOTICE, "How tall is Mount Everest?")
    ]
    for reply in replies:
        slack.click(reply, "share" if "share" in buttons(reply) else "ask_person")
    settle()
    assert "45 days" in json.dumps(openai.calls) and slack.posts("CHELP")
    assert not any(mark in json.dumps(slack.posts("CHELP")) for mark in ("45 days", "secret-zephyr"))
    assert tavily.queries == []


def point(text, name, quote):
    return {"text": text, "quotes": [{"evidence_id": name, "quote": quote}]}


@pytest.mark.parametrize("request_", ["Summarise this thread", "このスレッドを要約して"])
def test_summary_ties_each_point_to_its_message_and_drops_the_unfounded(slack, openai, start_bot, settle, request_):
    openai.script["Summarising"] = {
        "points": [
            point("The launch moves to 14 March. <!channel>", "e2", "Let us move it to 14 March."),
            point("The budget is $9,000.", "e2", "Let us move it to 14 March."),
            point("Bob resigned.", "e2", "I resign."),
            point("The launch is cancelled.", "e1", "The launch is at risk."),
        ]
    }
    openai.script["Judging"] = judged(unsupported_claims=[2])
    bot = start_bot(experts=[{"channel": slack.add_channel("CHELP", [])}])
    first = slack.say("The launch is at risk.")
    second = slack.say("Let us move it to 14 March.", "UBOB", thread=first)
    summary = shown(slack.reply_to(slack.mention(request_, thread=first)))
    assert (
        f"14 March. &lt;!channel&gt; (<https://kumo.slack.test/archives/CGENERAL/p{second['ts'].replace('.', '')}?"
        in summary
    )
    assert "|Bob>" in summary and ("3 points" in summary or "3件" in summary)
    assert not any(word in summary for word in ("9,000", "resigned", "cancelled"))
    settle()
    with bot.database.transaction() as sql:
        stored = [sql.exec_driver_sql(f"SELECT * FROM {table}").all() for table in ("runs", "model_calls", "questions")]
    assert "March" not in str(stored)
    openai.failure = error(500)
    failed = shown(slack.reply_to(slack.mention(request_, thread=first)))
    assert "could not write a summary" in failed or "要約を作成できませんでした" in failed
    assert slack.posts("CHELP") == []


def test_request_that_is_erased_during_its_summary_leaves_no_run(slack, openai, start_bot, settle):
    def summarise(content):
        erase(bot.database, "UANN")
        return {"points": [point("The launch is at risk.", "e1", "The launch is at risk.")]}

    openai.script["Summarising"] = summarise
    bot = start_bot()
    slack.mention("Summarise this thread", thread=slack.say("The launch is at risk.", "UBOB")), settle()
    with bot.database.transaction() as sql:
        assert (len(openai.prompts("Summarising")), sql.execute(runs.select()).all()) == (1, [])


def test_card_for_a_disputed_summary_shows_no_empty_answer(slack, openai, start_bot, settle):
    openai.script["Summarising"] = {"points": [point("The launch is at risk.", "e1", "The launch is at risk.")]}
    start_bot(experts=[{"channel": slack.add_channel("CHELP", [])}])
    first = slack.say("The launch is at risk.")
    slack.reply_to(slack.mention("Summarise this thread", thread=first))
    slack.mention("That's wrong", thread=first), settle()
    card = shown(*slack.posts("CHELP"))
    assert "Summarise this thread" in card and "earlier conversation" not in card


def test_with_no_chat_model_a_summary_is_declined_with_the_reason(slack, start_bot):
    start_bot(experts=[{"channel": slack.add_channel("CHELP", [])}])
    first = slack.say("The launch is at risk.")
    assert "takes a chat model" in shown(slack.reply_to(slack.mention("Summarise this thread", thread=first)))
    assert "チャットモデルが必要" in shown(slack.reply_to(slack.mention("スレッドを要約して", thread=first)))
    assert "Fly economy" in shown(slack.reply_to(slack.mention("Summarise the rules on booking flights", thread=first)))
    assert slack.posts("CHELP") == []


@pytest.mark.full
def test_chat_model_reads_a_short_file_whole_and_summarises_the_one_that_is_meant(slack, openai, start_bot):
    start_bot()
    clauses = "\n\n".join(f"## Clause {number}\nThe supplier keeps record {number}." for number in range(12))
    first = slack.say("Here it is", "UBOB", files=[slack.share("zephyr.md", f"{clauses}\n\n## End\n{CONTRACT}")])
    slack.reply_to(slack.mention(NOTICE, thread=first))
    assert all(f"record {number}." in json.dumps(openai.prompts("Drafting")) for number in range(12))
    openai.script["Summarising"] = lambda content: {
        "points": [point(each["text"], each["id"], each["text"]) for each in content["evidence"][:1]]
    }
    assert "zephyr.md" in shown(slack.reply_to(slack.mention("summarise the attached file", thread=first)))
    of_thread = shown(slack.reply_to(slack.mention("Summarise this thread on the leave policy", thread=first)))
    assert "Here it is" in of_thread and "files in this thread are not part" in of_thread
