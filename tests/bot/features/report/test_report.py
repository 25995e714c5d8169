import csv
import io
import json
from datetime import date

import pytest

from bot.features.report.usage import period
from tests.fakes.slack import shown

LEAVE = "How many days of paid leave do I get?"


def test_report_counts_everything_and_quotes_only_what_its_reader_may_see(
    slack, start_bot, settle, jibiki, write_files, tmp_path
):
    write_files("hr", {"bonus.md": "# Secret pay plan\nThe executive bonus pool is 9 million dollars."})
    write_files("staff", {"leave.md": "# Leave\nEmployees get 20 days of paid leave a year."})
    slack.add_channel("CHR", ["UANN"], is_private=True)
    slack.add_channel("CHELP", [slack.add_user("UEVE", locale="ja-JP")], is_private=True)
    start_bot(documents=[{"path": "hr", "audience": "#hr"}, {"path": "staff"}], experts=[{"channel": "#help"}])
    for rating in ("helpful", "helpful", "not_helpful"):
        slack.click(slack.reply_to(slack.mention(LEAVE, "UBOB")), rating, "UBOB")
    slack.mention("How large is the executive bonus pool?", channel="CHR")
    slack.say("Who can I talk to about my divorce?", channel=slack.dm("UANN"))
    settle()
    slack.reply_to(slack.mention("=cmd() &lt;!here&gt; Where is the stapler?"))
    slack.click(slack.posts("CHELP")[-1], "write", "UEVE")
    slack.submit("UEVE", answer="In the drawer.")
    settle()

    guest = slack.add_user("UGUEST", is_restricted=True)
    ann, bob, eve, outsider = (slack.command("/jibiki report", user) for user in ("UANN", "UBOB", "UEVE", guest))
    settle()
    for line in (
        "Questions: 6, of which 2 in private",
        "Answered by Jibiki: 67% (4)",
        "Found helpful: 67% (2 of 3 rated)",
        "Handed to a person: 33% (2); 1 answered, 1 still waiting",
        "median 1 min",
        "&lt;!here&gt; Where is the stapler?",
        "Leave · not helpful in 1 of 3",
        "1 more unanswered question was private",
    ):
        assert line in shown(*bob)
    assert "質問: 6件" in shown(*eve) and "Questions" not in shown(*outsider)
    assert "Secret pay plan" in shown(*ann)
    files = {file["name"][-3:]: file["content"] for file in slack.uploads.values() if file["channel"] == "DUBOB"}
    assert files["png"].startswith(b"\x89PNG")
    rows = list(csv.DictReader(io.StringIO(files["csv"].decode("utf-8-sig"))))
    assert rows[0]["questions"] == "6" == str(sum(int(row["questions"]) for row in rows if row["kind"] == "day"))
    assert any(row["item"].startswith("'=cmd()") for row in rows)
    assert not any(word in json.dumps([bob, rows, slack.posts("DUBOB")]) for word in ("Secret", "bonus", "divorce"))

    printed = jibiki("report", "--csv", "use.csv", "--chart", "use.png").stdout
    assert "Questions: 6" in printed and "bonus.md" in printed and "divorce" not in printed
    assert (tmp_path / "use.csv").exists() and (tmp_path / "use.png").exists()
    assert json.loads(jibiki("report", "--json").stdout)["total"]["handed_over"] == 2
    assert "past retention_days" in jibiki("report", "2020-01").stdout
    assert "2026-12" in jibiki("report", "soon").stderr


@pytest.mark.full
def test_tokens_are_counted(slack, openai, start_bot, settle, jibiki):
    bot = start_bot()
    slack.mention(LEAVE)
    settle()
    assert json.loads(jibiki("report", "--json").stdout)["total"]["tokens"] == bot.core.gateway.tokens_today() > 0


@pytest.mark.parametrize(
    ("written", "days"),
    [
        ("", (date(2026, 2, 14), date(2026, 3, 15))),
        ("2026-02", (date(2026, 2, 1), date(2026, 2, 28))),
        ("２０２６年３月", (date(2026, 3, 1), date(2026, 3, 15))),
        ("2026/4", None),
        ("2026-13", None),
    ],
)
def test_period(written, days):
    assert period(written, date(2026, 3, 15)) == days
