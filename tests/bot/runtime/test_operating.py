import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from bot.runtime import replicas
from bot.runtime.jobs import Job, enqueue, jobs_engine
from bot.runtime.monitoring import Monitor
from bot.slack import socket
from bot.slack.blocks import notice
from knowledge.errors import JibikiError
from tests.bot_process import BotProcess
from tests.fakes.openai import repeat_first_passage
from tests.fakes.slack import eventually, shown
from tests.servers import free_port

LEAVE = "How many days of paid leave do I get?"


def test_health_fails_while_the_socket_is_dead(slack, start_bot, monkeypatch):
    monkeypatch.setattr(socket, "PING_SECONDS", 0.3)
    monitor = Monitor()
    assert (monitor.why_unhealthy(), monitor.why_not_ready()) == (None, "Jibiki is starting or stopping.")
    start_bot(documents=[])
    monitor.serving = start_bot.serving
    for fail in (slack.hub.drop, slack.hub.go_silent):
        eventually(lambda: slack.hub.sockets and not monitor.why_not_ready())
        slack.broken["apps.connections.open"] = "internal_error"
        fail()
        eventually(lambda: monitor.why_unhealthy() == monitor.why_not_ready() == "Slack is not connected.")
        slack.broken.clear()
    eventually(lambda: not monitor.why_unhealthy())


@pytest.mark.parametrize("address", ["9090", "localhost:http", "localhost:70000"])
def test_wrong_address_is_explained(address):
    with pytest.raises(JibikiError, match="must be HOST:PORT"):
        Monitor().listen(address)


def test_sigterm_lets_the_answer_finish_and_does_not_wait_for_a_sync(
    slack, openai, configure, bot_process, write_files
):
    docs = write_files("docs", {"leave.md": "# Leave\nYou get 20 days of paid leave."})
    configure(documents=[{"path": "docs"}])
    bot = bot_process(JIBIKI_HTTP=f"127.0.0.1:{free_port()}").start()
    assert bot.get("/healthz") == bot.get("/readyz") == (200, "ok\n")
    slack.reply_to(slack.mention(LEAVE))
    eventually(lambda: 'jibiki_job_attempts_total{job="AnswerQuestion",result="done"} 1.0' in bot.get("/metrics")[1])
    assert 'jibiki_questions_last_hour{outcome="answered"} 1.0' in bot.get("/metrics")[1]

    write_files("docs", {"long.md": "".join(f"## Rule {number}\nWear a hat.\n" for number in range(50_000))})
    os.utime(docs / "long.md", (0, 0))
    eventually(psutil.Process(bot.process.pid).children)  # The sync has started its reader.
    drafting, released = threading.Event(), threading.Event()
    openai.script["Drafting"] = lambda content: (drafting.set(), released.wait(60), repeat_first_passage(content))[2]
    question = slack.mention(LEAVE)
    assert drafting.wait(90)
    bot.process.terminate()
    eventually(lambda: not slack.hub.sockets)
    assert bot.get("/readyz")[0] == 503
    released.set()
    assert bot.process.wait(60) == 0
    assert "20 days" in shown(*slack.replies(question))
    events = [json.loads(line) for line in bot.log.splitlines()[1:]]
    assert sum(event.get("job") == "AnswerQuestion" for event in events) == 2
    assert "paid leave" not in bot.log


LEAKS = """
import logging, pydantic, sqlalchemy, threading, warnings
from bot.runtime.logs import start_logging
from bot.slack.blocks import notice
from knowledge.errors import JibikiError
start_logging(structured=True)
words = "my private words"
def query():
    sqlalchemy.create_engine("sqlite://").connect().exec_driver_sql("SELECT ? FROM nowhere", (words,))
def refuse():
    raise JibikiError("xoxb-123456 failed at postgresql://me:hunter2@db/x") from KeyError(words)
for fail in (query, refuse, lambda: pydantic.TypeAdapter(int).validate_python(words)):
    thread = threading.Thread(target=fail)
    thread.start(), thread.join()
logging.getLogger("dbos").warning(f"Exception polling queue: {words}")
logging.getLogger("slack").error("Unhandled request (%s)", words)
warnings.warn(words)
raise ValueError(words)
"""


def test_logs_hold_no_words_and_no_secrets():
    environment = os.environ | {"SLACK_BOT_TOKEN": "xoxb-123456"}
    log = subprocess.run([sys.executable, "-c", LEAKS], env=environment, capture_output=True, text=True).stderr
    assert len([json.loads(line) for line in log.splitlines()]) == 7
    assert not any(secret in log for secret in ("private", "xoxb", "hunter2"))
    assert all(cause in log for cause in ("no such table", "ValidationError", "Exception polling queue", "KeyError"))


def test_full_disk_is_named_and_loses_no_question(slack, openai, configure, tmp_path):
    (tmp_path / "disk").mkdir()
    small_disk = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=24m tmpfs disk && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*small_disk, "true"], capture_output=True).returncode:
        pytest.skip("This machine does not let a process mount a small disk of its own.")
    configure()
    drafting, released = threading.Event(), threading.Event()
    openai.script["Drafting"] = lambda content: (drafting.set(), released.wait(60), repeat_first_passage(content))[2]
    environment = {"JIBIKI_DATA_DIR": str(tmp_path / "disk"), "JIBIKI_HTTP": f"127.0.0.1:{free_port()}"}
    with BotProcess(tmp_path, environment, small_disk) as bot:
        bot.start()
        in_hand = slack.mention(LEAVE)
        assert drafting.wait(90)
        filler = Path(f"/proc/{bot.process.pid}/cwd/disk/filler")
        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(25 * 2**20))
        eventually(lambda: bot.get("/readyz") == (503, "The database failed: database or disk is full.\n"))
        released.set()
        refused = slack.mention(LEAVE, "UBOB", wait=False)
        eventually(lambda: "waits for the database" in bot.log and "Slack will send the event again" in bot.log)
        assert "disk is full" in bot.log
        assert len(slack.hub.envelopes) == 2  # The mention's two events, neither acknowledged.
        filler.unlink()
        assert all("Quoted" not in shown(slack.reply_to(question)) for question in (in_hand, refused))
        eventually(lambda: not slack.hub.envelopes and bot.get("/readyz")[0] == 200)
        assert 'jibiki_questions_last_hour{outcome="answered"} 2.0' in bot.get("/metrics")[1]
        assert len(slack.posts()) == 2


class Greet(Job):
    def run(self, bot):
        bot.delivery.post("greeting", "CGENERAL", notice("Hello"))


def test_job_whose_end_could_not_be_recorded_does_not_block_its_line(slack, start_bot, settle, monkeypatch):
    monkeypatch.setattr(replicas, "GRACE_SECONDS", 0)
    bot = start_bot(documents=[])
    enqueue("first", Greet(), after_others_in="line")
    settle()
    engine = jobs_engine(bot.database)
    with engine.begin() as sql:
        sql.exec_driver_sql("UPDATE workflow_status SET status = 'PENDING' WHERE workflow_uuid = 'first'")
    engine.dispose()
    enqueue("second", Greet(), after_others_in="line")
    settle()
    assert len(slack.posts()) == 1
