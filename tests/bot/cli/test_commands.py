import json
import os

import pytest

from bot.app.core import Core
from bot.app.tools import warm_up
from bot.features.answers.demo import HANDBOOK
from bot.features.documents.services import index_of
from graphs.answer.question import Question
from knowledge.audience import STAFF
from knowledge.models.encoders import DEFAULT_RERANKER, Reranker


def test_demo_answers_asks_back_and_hands_over_with_no_keys(jibiki, tmp_path, closed_port):
    os.environ.update(https_proxy=closed_port, no_proxy="")
    result = jibiki("demo")
    assert result.returncode == 0, result.stderr
    for expected in ("20 days of paid leave", "JPY 14,000", "第3営業日", "say a little more", "could not find"):
        assert expected in result.stdout
    assert result.stdout.count("20 days of paid leave") == 2  # Once for the question in Japanese.
    assert "sample" in result.stdout
    assert "Lanshan Circuits" in result.stdout
    assert list(tmp_path.iterdir()) == []


def test_batch_gives_json_lines_whose_quotes_are_in_what_read_prints_and_why_explains(jibiki, tmp_path):
    history = [{"role": "user", "text": "How many days of paid leave do I get?"}, {"role": "assistant", "text": "20."}]
    questions = [
        {"id": "a", "question": "And for contractors?", "history": history, "other": 1},
        {"id": 2, "question": "Who won the 1998 World Cup?"},
        {"id": "c", "question": ""},
    ]
    (tmp_path / "q.jsonl").write_text("\r\n\r\n".join(map(json.dumps, questions)), encoding="utf-8-sig")
    replies = [json.loads(line) for line in jibiki("ask", "--batch", "q.jsonl", "--docs", HANDBOOK).stdout.splitlines()]
    assert [(reply["id"], reply["outcome"]) for reply in replies] == [
        *(("a", "answered"), (2, "handed_over"), ("c", "failed"))
    ]
    citation = replies[0]["citations"][0]
    assert citation["document"] == replies[0]["retrieved"][0] == "time-off.md"
    assert citation["quote"] in jibiki("read", HANDBOOK / citation["document"]).stdout
    assert "Kept\n  Time off › Contractors" in jibiki("why", replies[0]["run"]).stdout


def test_terminal_syncs_and_answers_while_another_process_owns_the_index(
    jibiki, jibiki_process, make_core, write_files
):
    write_files("docs", {"old.md": "# Parking\nThe car park is behind the station."})
    owner = index_of(make_core(documents=[{"path": "docs"}]))
    write_files("docs", {"new.md": "# Bicycles\nBicycles are kept in the basement."})
    assert "1 added" in jibiki_process("sync").stdout
    assert "basement" in jibiki("ask", "Where are bicycles kept?").stdout
    assert len(owner.vectors.nearest(owner.embedder.embed(["bike"])[0], ["docs"], 5)) == 2


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ("", ["ask", "x", "--docs", "nowhere"], "no folder at nowhere"),
        ("", ["ask", "x", "--docs", "#help-it"], "does not take a Slack channel"),
        ("[[documents]]\npath = 'nowhere'", ["sync"], "nowhere"),
        ("[answers]\nstrictnes = 1", ["sync"], 'answers: unknown key "strictnes"; did you mean "strictness"?'),
        ("[answers]\nstrictness = 7", ["sync"], "answers.strictness"),
        ("timezone = 'Mars/Base'", ["sync"], "timezone"),
        ("[documents]\npath = 'x'", ["sync"], "[[documents]]"),
        ("[[documents]]\npath = 'x'\naudience = 'hr'", ["sync"], "documents[1].audience"),
        ("language = ", ["sync"], "jibiki.toml"),
        ("", ["read", "missing.md"], "missing.md"),
        ("", ["why", "nothing"], "no run nothing"),
        ("{}", ["ask", "--batch", "jibiki.toml"], "line 1: question"),
    ],
)
def test_bad_input_stops_with_one_line_that_names_it(jibiki, tmp_path, settings, arguments, message):
    (tmp_path / "jibiki.toml").write_text(settings)
    result = jibiki(*arguments)
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert message in line


@pytest.mark.parametrize("question", ["What is the hotel limit in Osaka?", "経費精算の締め切りはいつですか？"])
def test_one_question_gets_the_same_passages_and_scores_without_chroma(make_core, question):
    with make_core() as core, Core(core.settings, for_one_question=True) as quick:
        assert index_of(core).vectors.is_indexed and not index_of(quick).vectors.is_indexed
        found = index_of(core).search(Question(text=question, audience=STAFF).query(), STAFF)
        assert found and index_of(quick).search(Question(text=question, audience=STAFF).query(), STAFF) == found


def test_multilingual_reranker_is_loaded_when_japanese_is_first_met(make_core, write_files):
    folder = write_files("english", {"leave.md": "# Leave\nYou get 20 days of paid leave a year."})
    core = make_core(synced=False, documents=[{"path": str(folder)}])
    core.reranker = Reranker(DEFAULT_RERANKER)
    index_of(core).sync()
    warm_up(core)
    for question, is_loaded in (("How much paid leave do I get?", False), ("有給休暇は何日ですか？", True)):
        assert index_of(core).search(Question(text=question, audience=STAFF).query(), STAFF)
        assert bool(core.reranker._model) == is_loaded
