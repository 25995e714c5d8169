from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.features.answers.services import answerer_of
from bot.features.answers.terminal import as_json
from bot.features.evaluation.actions import run_questions
from graphs.answer.excerpt import ALL_QUOTES, answering_part, share_out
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


def quotes_of(outcome):
    return outcome.closest if isinstance(outcome, HandedOver) else outcome.citations


def test_demo_questions_are_answered_and_refused_as_well_as_before(make_core):
    rates = figures(run_questions(make_core(), DEMO_QUESTIONS)).rates
    assert (rates["solved"].total, rates["refused"].total) == (22, 10)
    assert rates["helped"].hits >= 21
    assert rates["solved"].hits >= 18
    assert rates["refused"].hits >= 9
    assert rates["quoted"].percent >= 90


def test_thread_does_not_drag_a_question_to_its_old_answer(make_core):
    core = make_core()
    assert quotes_of(ask(core, "Can I take a taxi home?", LEAVE))[0].evidence.document == "travel.md"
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
    assert {citation.evidence.document for citation in quotes_of(outcome)[:2]} == {"a.md", "b.md"}


@pytest.mark.parametrize(
    ("question", "quote"),
    [
        ("What must I bring on my first day?", "Bring these on your first day:\n- A passport\n- Bank details"),
        ("Can I install TikTok?", "These apps are banned:\n- Kaspersky\n- TikTok"),
        ("How do I reset my password?", "1. Open the portal.\n2. Choose Reset password.\n3. Touch your key."),
        ("Is parking covered?", "Mileage is paid at the official rate. It does not cover parking."),
        ("What number do I call?", "If you are locked out, call or text:\n760 606 0900"),
        ("Can I fly business class?", "Business class is allowed on long flights. However, a director must agree."),
        ("Is there an exception for illness?", "Give a week's notice. An exception to this rule is illness."),
        ("初日の持ち物は？", "初日の持ち物は次のとおりです。\n・印鑑\n・通帳"),
    ],
)
def test_quote_has_what_must_be_read_together_and_no_more(reranker, question, quote):
    evidence = Evidence(title="Guide", text=f"{FILLER}\n{quote}\n{FILLER}")
    assert answering_part(question, evidence, reranker, len(quote) + 20) == quote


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
    quote = answering_part("How many?", Evidence(title="", text=text), AnyScores(random), 100)
    assert quote in text
    assert bool(quote.strip()) == bool(text.strip())


@given(st.lists(st.integers(1, 1500), max_size=3))
def test_quotes_share_one_allowance_and_short_ones_stay_whole(lengths):
    rooms = share_out(["x" * length for length in lengths])
    assert sum(rooms) <= ALL_QUOTES
    assert all(room == length for room, length in zip(rooms, lengths, strict=True) if length <= ALL_QUOTES // 3)


def reply(core, text):
    return as_json(answerer_of(core).answer(Question(text=text, audience=STAFF)), {})


@pytest.mark.parametrize(
    ("question", "outcome", "field", "words"),
    [
        ("What is the hotel limit in Osaka?", "answered", "citations", "Quoted word for word"),
        ("Is the office closed over new year?", "handed_over", "closest", "These look closest"),
        ("Is there a gym?", "handed_over", None, "could not find"),
        ("Can I bring my ferret to work?", "handed_over", None, "could not find"),
    ],
)
def test_reply_is_the_answer_or_the_closest_or_nothing(make_core, question, outcome, field, words):
    given = reply(make_core(), question)
    assert (given["outcome"], words in given["text"]) == (outcome, True)
    assert [name for name in ("citations", "closest") if given[name]] == ([field] if field else [])


def test_strictness_moves_both_bars(make_core):
    question = "Is the office closed over new year?"
    assert reply(make_core(answers={"strictness": 0}), question)["outcome"] == "answered"
    strict = reply(make_core(answers={"strictness": 1}), question)
    assert (strict["outcome"], strict["closest"]) == ("handed_over", [])


def test_each_question_in_a_message_is_searched_and_an_open_one_is_named(make_core):
    core = make_core(answers={"strictness": 0.45})  # The password's passage is just under the default bar.
    both = reply(core, "What is the hotel limit in Osaka, and how long must a password be?")
    assert ({cited["document"] for cited in both["citations"][:2]}, both["unanswered"]) == ({"travel.md", "it.md"}, [])
    one = reply(core, "Is there a gym? Also, how many days of paid leave do I get?")
    assert ("20 days" in one["citations"][0]["quote"], one["unanswered"]) == (True, ["Is there a gym?"])
    assert "Still open" in one["text"]
    neither = reply(core, "Is there a gym? Is the office closed over new year?")
    assert ("29 December" in neither["closest"][0]["quote"], neither["unanswered"]) == (True, ["Is there a gym?"])


def test_page_that_only_points_elsewhere_gives_its_link(make_core, write_files):
    write_files("docs", {"ai.md": "# AI usage policy\n[Read the AI usage policy.](https://wiki.example.com/ai)"})
    assert "https://wiki.example.com/ai" in reply(make_core(documents=[{"path": "docs"}]), "Can I use ChatGPT?")["text"]


def test_policy_that_says_it_supersedes_another_leads(make_core, write_files):
    pages = {
        "2022.md": "# Travel policy\nEffective 1 April 2022.\n## Hotels\nThe hotel limit is 120 dollars a night.",
        "2026.md": "# Business trips\nEffective 1 April 2026. This supersedes the 2022 travel policy.\n"
        "## Lodging\nSpend up to 180 dollars a night.",
    }
    write_files("docs", pages)
    given = reply(make_core(documents=[{"path": "docs"}]), "What is the hotel limit?")
    new, old = (given["citations"] or given["closest"])[:2]
    assert ("180" in new["quote"], "120" in old["quote"], old["replaced_by"]) == (True, True, "Business trips")


def test_withdrawn_page_is_never_the_answer_and_follows_the_one_in_force(make_core, write_files):
    pages = {
        "old.md": "# Gym subsidy\nThis page is no longer in force.\n## Amount\nWe reimburse gym fees to $20.",
        "new.md": "# Benefits\n## Wellness\nClaim up to $600 a year for fitness.",
    }
    write_files("docs", pages)
    given = reply(make_core(documents=[{"path": "docs"}]), "do we get gym fees reimbursed")
    new, old = (given["citations"] or given["closest"])[:2]
    assert ("$600" in new["quote"], old["withdrawn"], "no longer in force:" in given["text"]) == (True, True, True)


def test_lead_in_is_followed_by_what_it_introduces_under_other_headings(make_core, write_files):
    steps = "## Ordering\nTo get a laptop:\n## Step 1\nOpen a ticket.\n## Step 2\nChoose a model."
    write_files("docs", {"it.md": f"# Equipment\n{steps}"})
    given = reply(make_core(documents=[{"path": "docs"}]), "how do I get a laptop")
    assert [cited["quote"] for cited in given["citations"]] == ["To get a laptop:", "Open a ticket.", "Choose a model."]
    assert given["text"].startswith("Quoted word for word")


@pytest.mark.parametrize(("lead", "is_kept"), [("For staff in Ontario, we close on:", True), ("Enjoy them.", False)])
def test_row_is_quoted_with_the_line_that_introduces_its_table(reranker, lead, is_kept):
    rows = [
        "Holiday: Canada Day | Date: July 1",
        "Holiday: Thanksgiving | Date: In October",
        "Holiday: Yule | Date: Soon",
    ]
    evidence = Evidence(title="Holidays", text="\n".join(["We rest often.", lead, *rows]))
    quote = answering_part("When is Thanksgiving?", evidence, reranker, 600)
    assert quote == ("\n".join([lead, *rows[:2]]) if is_kept else rows[1])
