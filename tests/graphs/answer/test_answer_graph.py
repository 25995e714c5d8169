import json
import os
import statistics
from datetime import date

import pytest

from bot.features.answers.services import answerer_of
from graphs.answer.checks import check_claim
from graphs.answer.outcome import Answered, Failed, HandedOver, NeedsDetail
from graphs.answer.question import Question, Turn
from graphs.answer.reasoner import DraftedClaim, Support
from knowledge.audience import STAFF
from knowledge.evidence import Evidence
from tests.fakes.openai import completion, drafted, error, judged, repeat_first_passage, rewritten
from tests.fakes.server import DROP, Response

LEAVE = "How many days of paid leave do I get?"
TRUE_QUOTE = "Full-time employees get 20 days of paid leave a year"
EVEREST = {
    "title": "Mount Everest",
    "url": "https://peaks.example.org/everest",
    "content": "Mount Everest is 8,849 metres tall. " + "Tickets for the museum shop are sold online. " * 80,
}


def ask(core, text, *history, **options):
    return answerer_of(core).answer(Question(text=text, audience=STAFF, history=history, **options))


def test_written_answer_carries_its_quote_and_link_and_takes_two_calls(openai, make_core):
    openai.script["Drafting"] = drafted(("You get 20 days.", "e1", TRUE_QUOTE.lower()))
    run = ask(make_core(), LEAVE)
    (citation,) = run.outcome.citations
    assert run.outcome.claims[0].text == "You get 20 days."
    assert citation.quote == f"{TRUE_QUOTE}, granted every 1 April."
    assert citation.evidence.url == "https://wiki.example.com/time-off.md#paid-leave"
    assert run.usage.calls == 2


def test_document_answers_take_two_calls_at_the_median(openai, make_core):
    openai.script["Grades"] = {"reason": "", "relevant_ids": ["e1"]}
    core = make_core()
    questions = [LEAVE, "lost my laptop", "taxi ok?", "在宅勤務は週何日？", "When do I need a doctor's note?"]
    runs = [ask(core, question) for question in questions]
    assert all(isinstance(run.outcome, Answered) for run in runs)
    assert statistics.median(run.usage.calls for run in runs) == 2


@pytest.mark.parametrize(
    ("claim", "fault"),
    [
        (("You get 20 days.", "e99", TRUE_QUOTE), "unknown_id"),
        (("Leave is unlimited.", "e1", "Employees get unlimited leave"), "false_quote"),
        (("You get 25 days.", "e1", TRUE_QUOTE), "unsourced_number"),
        (("You get thirty days.", "e1", TRUE_QUOTE), "unsourced_number"),
        (("You get 5 days.", "e1", TRUE_QUOTE), "unsourced_number"),
        (("You get 0 days.", "e1", "0 days of paid leave"), "unsourced_number"),
        (("有給休暇は三十日です。", "e1", TRUE_QUOTE), "unsourced_number"),
        (("See https://evil.example/leave", "e1", TRUE_QUOTE), "unsourced_link"),
        (("You get leave.", "e1", " "), "false_quote"),
    ],
)
def test_liar_is_never_answered_from(openai, make_core, claim, fault):
    openai.script["Drafting"] = drafted(claim)
    run = ask(make_core(), LEAVE)
    assert run.outcome == HandedOver(reason="failed_checks", draft=None)
    assert run.trace.faults == (fault, fault)


def test_bare_quotation_must_be_in_its_source_too():
    draft = DraftedClaim("", [Support("e1", "Employees get unlimited leave")])
    (fault,) = check_claim(
        draft,
        {"e1": Evidence(title="Time off", text=TRUE_QUOTE)},
        Question(text=LEAVE, audience=STAFF),
        date(2026, 1, 1),
    )
    assert fault.code == "false_quote"


def test_claim_with_no_quote_is_never_posted(openai, make_core):
    draft = drafted(("You get 20 days.", "e1", TRUE_QUOTE))
    draft["claims"].append({"text": "Nobody needs to approve it.", "quotes": []})
    openai.script["Drafting"] = draft
    run = ask(make_core(), LEAVE)
    assert [claim.text for claim in run.outcome.claims] == ["You get 20 days."]
    assert run.trace.faults == ("no_quote",)


def test_second_draft_gets_the_critique_and_may_pass(openai, make_core):
    openai.script["Drafting"] = lambda content: drafted(
        (f"You get {20 if 'faults_in_your_last_draft' in content else 25} days.", "e1", TRUE_QUOTE)
    )
    assert ask(make_core(), LEAVE).outcome.claims[0].text == "You get 20 days."
    assert "25" in openai.prompts("Drafting")[1]["faults_in_your_last_draft"][0]


@pytest.mark.parametrize(
    ("verdict", "reason"),
    [(judged(10, unsupported_claims=[1]), "failed_checks"), (judged(7, relevance=2, usefulness=2), "low_score")],
)
def test_draft_that_the_judge_fails_is_held(openai, make_core, verdict, reason):
    openai.script["Judging"] = verdict
    outcome = ask(make_core(), LEAVE).outcome
    assert outcome.reason == reason
    assert TRUE_QUOTE in outcome.draft.claims[0].text


def test_grader_that_rejects_everything_ends_in_a_handover(openai, tavily, make_core):
    openai.script["Rewriting"] = rewritten(search="sabbatical leave", about_company=False, web_search="sabbaticals")
    tavily.results = [EVEREST]
    run = ask(make_core(), "How long is a sabbatical leave?")
    assert run.outcome == HandedOver(reason="nothing_found")
    assert [node for node, _ in run.trace.steps] == [
        *("gather", "grade", "rewrite", "gather", "grade", "search_web", "grade", "hand_over")
    ]
    assert run.usage.calls <= 4


def test_grader_is_given_the_admins_strictness_and_examples(openai, make_core):
    example = {"question": "Is there a gym?", "passage": "Stairs are healthy.", "relevant": False}
    core = make_core(answers={"strictness": 0.7, "grader_examples": [example]})
    ask(core, "How many days of parental leave are there?")
    assert openai.prompts("Grades")[0].items() >= {"strictness": 0.7, "examples": [example]}.items()


def test_rewrite_finds_what_the_first_wording_missed(openai, make_core):
    openai.script["Rewriting"] = rewritten(search=LEAVE)
    openai.script["Drafting"] = lambda content: (
        repeat_first_passage(content) if openai.prompts("Rewriting") else drafted() | {"decision": "cannot_answer"}
    )
    run = ask(make_core(), "What is the R&R quota?")
    assert run.trace.searches == ("What is the R&R quota?", LEAVE)
    assert TRUE_QUOTE in run.outcome.citations[0].quote


def test_written_answer_names_the_part_that_it_cites_nothing_for(openai, make_core):
    outcome = ask(make_core(), f"{LEAVE} Also, is there a gym?").outcome
    assert (TRUE_QUOTE in outcome.citations[0].quote, outcome.unanswered) == (True, ("is there a gym?",))


def test_general_question_is_answered_from_the_condensed_web(openai, tavily, make_core):
    openai.script["Rewriting"] = rewritten(about_company=False, web_search="How tall is Mount Everest?")
    tavily.results = [EVEREST]
    outcome = ask(make_core(), "How tall is Mount Everest?").outcome
    assert outcome.from_web
    assert outcome.citations[0].evidence.url == EVEREST["url"]
    assert len(openai.prompts("Drafting")[0]["evidence"][0]["text"]) < 2100 < len(EVEREST["content"])


@pytest.mark.parametrize(
    ("question", "about_company"),
    [("How many days of parental leave do we get?", False), ("Is there a pension plan?", True)],
)
def test_question_about_the_company_never_goes_to_the_web(openai, tavily, make_core, question, about_company):
    openai.script["Rewriting"] = rewritten(about_company=about_company, web_search="parental leave")
    openai.script["Drafting"] = drafted() | {"decision": "cannot_answer"}
    assert isinstance(ask(make_core(), question).outcome, HandedOver)
    assert tavily.queries == []


def test_follow_up_to_a_question_about_the_company_stays_off_the_web_too(openai, tavily, make_core):
    openai.script["Rewriting"] = rewritten(about_company=False, web_search="adoption leave")
    openai.script["Drafting"] = drafted() | {"decision": "cannot_answer"}
    earlier = Turn(speaker="asker", text="Do we have a pension plan?")
    assert isinstance(ask(make_core(), "And for interns?", earlier).outcome, HandedOver)
    assert tavily.queries == []


def test_web_query_is_written_from_the_askers_own_messages_alone(openai, tavily, make_core):
    openai.script["Rewriting"] = lambda content: rewritten(about_company=False, web_search=json.dumps(content))
    thread = Turn(speaker="asker", text="Mountains?"), Turn(speaker="bot", text="SECRET plan")
    ask(make_core(), "How tall is Everest?", *thread, Turn(speaker="colleague", text="SECRET aside"))
    assert "Everest" in tavily.queries[0]
    assert "SECRET" not in tavily.queries[0]


def test_long_question_fits_tavilys_limit(tavily, make_core):
    tavily.results = [EVEREST]
    run = ask(make_core(), "How tall is Mount Everest? " * 75, web_only=True)
    assert run.unchecked == ()
    assert 300 < len(tavily.queries[0]) <= 400


@pytest.mark.parametrize("status", [429, 432, 500])
def test_web_that_fails_is_not_checked_rather_than_empty(tavily, make_core, status):
    tavily.status = status
    assert ask(make_core(), "How tall is Mount Everest?", web_only=True).unchecked == ("web",)


def test_local_mode_sends_nothing_to_the_web_unasked(tavily, make_core):
    assert isinstance(ask(make_core(), "How tall is Mount Everest?").outcome, HandedOver)
    assert tavily.queries == []


@pytest.mark.parametrize(
    ("reply", "trouble"),
    [
        (error(401), "key_refused"),
        (error(429), "rate_limited"),
        (error(500), "outage"),
        (DROP, "outage"),
        (completion(None, refusal="I cannot help"), "bad_reply"),
        (completion('{"reason": "", "claims": [{"te', "length"), "bad_reply"),
        (completion('{"reason": "", "claims": [{"te'), "bad_reply"),
        (Response(b"<html>Sign in</html>", headers={"Content-Type": "text/html"}), "bad_reply"),
    ],
)
def test_failing_model_gives_a_quotation_and_the_reason(openai, make_core, reply, trouble):
    openai.script["Drafting"] = reply
    run = ask(make_core(), LEAVE)
    assert run.model_trouble == trouble
    assert run.outcome.is_quotation
    assert TRUE_QUOTE in run.outcome.citations[0].quote


def test_slow_model_times_out_into_a_quotation(openai, make_core):
    openai.delay = 1
    run = ask(make_core(models={"timeout_seconds": 0.2}), LEAVE)
    assert (run.model_trouble, run.outcome.is_quotation) == ("timeout", True)


def test_model_that_ignores_response_format_still_works(openai, make_core):
    openai.script["Drafting"] = lambda content: f"Sure!\n```json\n{json.dumps(repeat_first_passage(content))}\n```"
    run = ask(make_core(), LEAVE)
    assert (run.model_trouble, run.outcome.is_quotation) == (None, False)


def test_japanese_question_is_drafted_in_japanese_with_the_quote_as_written(openai, make_core):
    openai.script["Grades"] = {"reason": "", "relevant_ids": ["e1"]}
    openai.script["Drafting"] = drafted(("有給休暇は年２０日です。", "e1", TRUE_QUOTE))
    outcome = ask(make_core(), "正社員の有給休暇は年に何日ですか？").outcome
    assert openai.prompts("Drafting")[0]["language"] == "Japanese"
    assert outcome.citations[0].quote.startswith(TRUE_QUOTE)


def test_follow_up_is_understood_from_the_thread(make_core):
    outcome = ask(make_core(), "And for contractors?", Turn(speaker="asker", text=LEAVE)).outcome
    assert outcome.citations[0].quote.startswith("Contractors do not get paid leave.")


def test_local_mode_quotes_the_table_row_alone(make_core):
    (citation,) = ask(make_core(), "What is the hotel limit in Osaka?").outcome.citations
    assert citation.quote == "City: Osaka | Hotel limit per night: JPY 14,000 | Meal allowance per day: JPY 3,500"


@pytest.mark.parametrize("question", ["How does it work?", "what's the policy", "どうすればいいですか？"])
def test_vague_question_is_asked_back(make_core, question):
    assert ask(make_core(), question).outcome == NeedsDetail()


@pytest.mark.parametrize(
    ("written", "shown"),
    [("Are you full-time?", "Are you full-time?"), ("Do you mean the 40 days?", None), ("Is it www.evil.test?", None)],
)
def test_models_question_back_holds_no_new_number_or_link(openai, make_core, written, shown):
    openai.script["Drafting"] = drafted() | {"decision": "ask_back", "ask_back": written}
    assert ask(make_core(), LEAVE).outcome == NeedsDetail(question=shown)


def test_question_past_the_limit_is_refused_without_a_search(make_core):
    run = ask(make_core(), "leave " * 1400)
    assert (run.outcome, run.trace.steps) == (Failed(reason="too_long"), ())


def test_resumed_run_does_not_pay_twice(openai, make_core):
    answerer, question = answerer_of(make_core()), Question(text=LEAVE, audience=STAFF)
    assert answerer.answer(question, "run").outcome == answerer.answer(question, "run").outcome
    assert len(openai.calls) == 2


def test_spent_budget_switches_to_local_models(openai, make_core):
    core = make_core(models={"daily_tokens": 10})
    ask(core, LEAVE)
    run = ask(core, LEAVE)
    assert (run.model_trouble, run.usage.calls, run.outcome.is_quotation) == ("budget_spent", 0, True)


@pytest.mark.skipif("LLAMA_URL" not in os.environ, reason="opt-in: set LLAMA_URL to a llama.cpp server")
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("question", [LEAVE, "How many days of parental leave do I get?", "When must I renew the VPN?"])
def test_real_small_model_gets_nothing_invented_through(make_core, question):
    os.environ["OPENAI_BASE_URL"] = os.environ["LLAMA_URL"]
    run = ask(make_core(models={"main": "smol", "timeout_seconds": 600}), question)
    print(run.outcome.model_dump_json(), run.trace.faults, run.model_trouble)
    assert run.usage.tokens > 0
    for claim in getattr(run.outcome, "claims", ()):
        quoted = " ".join(citation.quote for citation in claim.citations)
        assert all(citation.quote in citation.evidence.text for citation in claim.citations)
        assert all(word in quoted for word in claim.text.split() if word.isdigit())
