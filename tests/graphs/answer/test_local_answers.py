from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.features.answers.phrasing import lead_of
from bot.features.answers.services import answerer_of
from bot.features.evaluation.actions import run_questions
from graphs.answer import local
from graphs.answer.excerpt import answering_part
from graphs.answer.outcome import HandedOver
from graphs.answer.question import Question, Turn
from graphs.evaluation.figures import figures
from knowledge.audience import STAFF
from knowledge.evidence import Evidence

DEMO_QUESTIONS = Path(__file__).parents[3] / "benchmarks/questions/demo.jsonl"
LEAVE = Turn(speaker="asker", text="How many days of paid leave do I get?")
FILLER = "The company was founded long ago and has offices in several cities around the world. " * 4


def ask(core, text, *history):
    return answerer_of(core).answer(Question(text=text, audience=STAFF, history=history)).outcome


def test_demo_questions_are_answered_and_refused_as_well_as_before(make_core):
    rates = figures(run_questions(make_core(), DEMO_QUESTIONS)).rates
    assert (rates["right"].total, rates["refused"].total) == (22, 10)
    assert rates["right"].hits >= 18
    assert rates["refused"].hits >= 9
    assert rates["quoted"].percent >= 90


def test_thread_does_not_drag_a_question_to_its_old_answer(make_core):
    core = make_core()
    assert ask(core, "Can I take a taxi home?", LEAVE).citations[0].evidence.document == "travel.md"
    assert isinstance(ask(core, "Can I bring my dog?", LEAVE), HandedOver)
    assert isinstance(ask(core, "And for interns?", LEAVE), HandedOver)


def test_new_japanese_question_is_answered_in_a_thread_as_it_is_alone(make_core):
    core, earlier = make_core(), Turn(speaker="asker", text="経費精算の締め切りはいつですか？")
    for history in ((), (earlier,)):
        assert "hotline" in ask(core, "ノートPCをなくしたらどうすればいい？", *history).citations[0].quote


def test_one_kind_of_leave_is_not_quoted_for_another(make_core):
    assert isinstance(ask(make_core(), "How many days of parental leave do we get?"), HandedOver)


def test_two_documents_that_clearly_answer_are_both_shown(make_core, write_files):
    pages = {
        "a.md": "# Taxi policy A\nThe taxi limit is 30 dollars a ride.",
        "b.md": "# Taxi policy B\nThe taxi limit is 50 dollars.",
        "c.md": "# Hotels\nThe hotel limit is 200 dollars.",
    }
    write_files("docs", pages)
    outcome = ask(make_core(documents=[{"path": "docs"}]), "What is the taxi limit?")
    assert {citation.evidence.document for citation in outcome.citations} == {"a.md", "b.md"}


@pytest.mark.parametrize(
    ("question", "quote"),
    [
        ("What must I bring on my first day?", "Bring these on your first day:\n- A passport\n- Bank details"),
        ("Can I install TikTok?", "These apps are banned:\n- Kaspersky\n- TikTok"),
        ("How do I reset my password?", "1. Open the portal.\n2. Choose Reset password.\n3. Touch your key."),
        ("Is parking covered?", "Mileage is paid at the official rate. It does not cover parking."),
        ("初日の持ち物は？", "初日の持ち物は次のとおりです。\n・印鑑\n・通帳"),
    ],
)
def test_quote_has_what_must_be_read_together_and_no_more(reranker, question, quote):
    evidence = Evidence(title="Guide", text=f"{FILLER}\n{quote}\n{FILLER}")
    assert answering_part(question, evidence, reranker) == quote


class AnyScores:
    def __init__(self, random):
        self.english, self._random = self, random

    def score(self, question, passages):
        return [self._random.uniform(-3, 3) for _ in passages]


@given(
    st.lists(
        st.sampled_from(["It is. ", "Do:", "\n", "\n- ", "\n  - ", "\n1. ", "a | b", "文。", "　", "\r", "x" * 200])
    ),
    st.randoms(use_true_random=False),
)
def test_quote_is_always_an_unbroken_span_with_something_in_it(parts, random):
    text = "".join(parts)
    quote = answering_part("How many?", Evidence(title="", text=text), AnyScores(random))
    assert quote in text
    assert bool(quote.strip()) == bool(text.strip())


@pytest.mark.parametrize(
    ("question", "warned"), [("What is the hotel limit in Osaka?", False), ("Is there a gym?", True)]
)
def test_weak_match_is_offered_as_the_closest_and_not_as_the_answer(make_core, monkeypatch, question, warned):
    monkeypatch.setattr(local, "_ENOUGH", -20)
    run = answerer_of(make_core()).answer(Question(text=question, audience=STAFF))
    assert run.outcome.kind == "answered"
    assert ("may not answer your question" in lead_of(run)) == warned
