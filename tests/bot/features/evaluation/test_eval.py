import json

import openpyxl
import pytest
from scipy.special import logit

from bot.features.answers.demo import HANDBOOK
from bot.features.answers.services import answerer_of
from bot.features.answers.tables import feedback, questions
from bot.features.evaluation import actions
from bot.features.evaluation.cases import read_cases
from bot.features.handovers.tables import handovers
from graphs.answer.question import Question
from graphs.answer.reasoner import Grading
from graphs.evaluation.bars import suggest_bars
from graphs.evaluation.figures import Rate
from graphs.evaluation.results import Expected, Result
from knowledge.audience import STAFF
from knowledge.errors import JibikiError
from knowledge.ranking.fitted import Bars
from knowledge.store.schema import now
from tests.fakes.openai import judged

LEAVE = "How many days of paid leave do I get?"
CASES = [
    {"question": LEAVE, "documents": ["time-off.md"], "answers": ["20 days"]},
    {"question": "What is the hotel limit in Osaka?", "documents": ["it.md"]},
    {"question": "Who won the 1998 World Cup?", "answerable": False},
    {"question": "How long must a password be?"},
]


def write_lines(path, records):
    path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    return path


def printed(capsys):
    return json.loads(capsys.readouterr().out)


def test_command_reports_figures_and_misses(jibiki, tmp_path):
    result = jibiki("eval", write_lines(tmp_path / "q.jsonl", CASES), "--docs", HANDBOOK)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert any(line.startswith("Right 50% 1/2") for line in lines), result.stderr
    assert any(line.startswith("Helped 100% 1/1") for line in lines)
    assert any(line.startswith("Outright 100% 2/2") for line in lines)
    assert any(line.startswith("Refused 100% 1/1") for line in lines)
    assert "- What is the hotel limit in Osaka?" in lines
    assert "Not marked" in result.stderr


def test_two_saved_runs_are_compared_question_by_question(make_core, tmp_path, capsys):
    file, core = write_lines(tmp_path / "q.jsonl", CASES), make_core()
    actions.evaluate(core, file, tmp_path / "before.jsonl", True)
    answerer_of(core).tools.clear()
    actions.evaluate(core, file, tmp_path / "after.jsonl", True)
    capsys.readouterr()
    actions.compare(tmp_path / "before.jsonl", tmp_path / "after.jsonl", True)
    right = printed(capsys)["solved"]
    assert (right["gained"], right["lost"], right["p_value"]) == ([], [LEAVE], 1)
    with pytest.raises(JibikiError, match="exists"):
        actions.evaluate(core, file, file, True)


def test_interval_is_wilsons():
    assert Rate(hits=81, total=263).interval == (25.5, 36.6)


@pytest.mark.parametrize("strictness", [0.5, 0.3])
@pytest.mark.parametrize(("answerable", "unanswerable", "sure"), [(0.95, 0.855, 0.86), (0.6, 0.1, 0.5)])
def test_refitted_bar_is_the_lowest_that_keeps_answers_right(answerable, unanswerable, sure, strictness):
    def ten(probability, **expected):
        score = logit(probability)
        return [Result(question="", expected=Expected(**expected), outcome="", retrieved=("a",), score=score)] * 10

    results = 2 * ten(answerable, answerable=True, documents=("a",)) + ten(unanswerable, answerable=False)
    suggestion = suggest_bars(results, Grading(strictness))
    in_effect = Grading(strictness, fitted=Bars(sure=suggestion.sure, closest=suggestion.closest)).bars
    assert in_effect.sure == pytest.approx(sure, abs=0.002)
    assert (suggestion.right.percent, suggestion.outright.percent) == (100, 100)
    assert suggest_bars(results[1:], Grading()) is None


def test_closest_passages_help_but_are_not_an_answer():
    expected = Expected(answerable=True, documents=("a",), answers=("20  days",))
    third, fourth = (
        Result(question="", expected=expected, outcome="handed_over", shown=(*"xyz"[:others], "It is 20 days."))
        for others in (2, 3)
    )
    assert (third.helped, fourth.helped, third.outright, third.right) == (True, False, False, None)


def test_chat_model_marks_the_written_answer(openai, make_core, tmp_path, capsys):
    openai.script["Marking"] = {"reason": "", "agrees": False}
    actions.evaluate(make_core(), write_lines(tmp_path / "q.jsonl", CASES[:1]), None, True)
    report = printed(capsys)
    assert (report["rates"]["right"]["hits"], report["rates"]["text_agrees"]["hits"]) == (1, 0)
    assert report["misses"][0]["question"] == LEAVE
    assert 0 < report["median_prompt_tokens"] < 4000
    assert openai.prompts("Marking")[0]["reference_answers"] == ["20 days"]


def test_judge_is_scored_on_labelled_answers(openai, make_core, tmp_path, capsys):
    openai.script["Judging"] = lambda content: judged(2 if "doubted" in content["claims"][0]["text"] else 9)
    labelled = [("doubted", False), ("missed", False), ("fine", True), ("also fine", True)]
    cases = [{"question": "?", "passages": ["…"], "answer": text, "supported": label} for text, label in labelled]
    actions.judge(make_core(synced=False).gateway, write_lines(tmp_path / "a.jsonl", cases), True)
    report = printed(capsys)
    assert [report[name]["percent"] for name in ("caught", "passed", "precision")] == [50, 100, 100]


def test_spreadsheets_as_people_keep_them_give_the_same_questions(tmp_path):
    rows = [
        ["Questions"],
        [],
        ["QUESTION ", "Document", "Answerable"],
        [LEAVE, "HR\\Time-Off", ""],
        [],
        ["犬は？", "", "No"],
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "q.xlsx")
    (tmp_path / "q.csv").write_text(
        f"質問;文書;回答可能\r\n{LEAVE};time-off.md;はい\r\n犬は？;;×\r\n", encoding="cp932"
    )
    for name in ("q.xlsx", "q.csv"):
        assert [
            (case.question, case.expected({"hr/time-off.md", "it.md"})) for case in read_cases(tmp_path / name)
        ] == [
            (LEAVE, Expected(answerable=True, documents=("hr/time-off.md",))),
            ("犬は？", Expected(answerable=False)),
        ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.csv", "question,answerable\nWhy?,perhaps", 'row 2: answerable is "perhaps"'),
        ("q.csv", "question,document\n,a.md", "row 2: the question is missing"),
        ("q.csv", "text,page\nWhy?,a.md", 'column named "question"'),
        ("q.jsonl", '{"question": "a"}\n{"query": "b"}', "line 2: question"),
    ],
)
def test_faulty_question_file_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(JibikiError, match=message):
        read_cases(tmp_path / name)


def test_questions_are_drawn_from_feedback_and_handovers_but_not_from_private_places(make_core, tmp_path, capsys):
    core = make_core()
    asked = {
        "liked": (LEAVE, True),
        "disliked": ("What is the hotel limit in Osaka?", False),
        "private": ("When do I need a doctor's note?", True),
        "unrated": ("What does ERR-4012 mean?", None),
        "handed": ("Who won the 1998 World Cup?", None),
    }
    for name, (text, helpful) in asked.items():
        answerer_of(core).answer(Question(text=text, audience=STAFF), name)
        place = {"channel": "C1", "ts": "1", "thread": "1", "asker": "U1", "at": now(), "is_private": name == "private"}
        flags = dict.fromkeys(("is_shared", "is_deleted", "others_joined"), False)
        with core.database.transaction() as sql:
            sql.execute(questions.insert().values(id=name, text=text, **place, **flags))
            if helpful is not None:
                sql.execute(feedback.insert().values(question_id=name, person="U1", helpful=helpful))
    settled = {"state": "answered", "answer": "France.", "from_draft": False, "passes": 0, "opened_at": now()}
    with core.database.transaction() as sql:
        sql.execute(handovers.insert().values(id="handed", question="", channel="C2", **settled))
    actions.draw(core.database)
    lines = capsys.readouterr().out
    (tmp_path / "drawn.jsonl").write_text(lines, encoding="utf-8")
    drawn = [(case.id, case.answerable, case.documents) for case in read_cases(tmp_path / "drawn.jsonl")]
    assert drawn == [("liked", True, ["time-off.md"]), ("disliked", None, []), ("handed", None, [])]
    assert "France." in lines
