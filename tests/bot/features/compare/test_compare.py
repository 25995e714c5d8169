import json
import os
import threading
from contextlib import ExitStack

import pytest

from graphs.compare.differences import main_difference
from tests.fakes import vendors
from tests.fakes.openai import error
from tests.fakes.slack import eventually, shown

QUESTION = "How tall is Mount Everest?"


@pytest.fixture
def models():
    with ExitStack() as stack:
        kinds = {"Claude": vendors.Anthropic, "GPT": vendors.OpenAI, "Gemini": vendors.Gemini}
        servers = {name: stack.enter_context(kind(f"key-{name}")) for name, kind in kinds.items()}
        for name, server in servers.items():
            os.environ[f"{name.upper()}_KEY"] = server.key
            server.script["text"] = "It is **8,849** m tall. <!channel>"
        yield servers


def entries(models):
    return [
        {"name": name, "model": "m", "base_url": server.base_url, "api_key_env": f"{name.upper()}_KEY"}
        for name, server in models.items()
    ]


def test_slow_or_failing_model_is_named_and_holds_up_no_other(slack, start_bot, models):
    released = threading.Event()
    models["Claude"].script["text"] = lambda _: released.wait(60) and "It is 8,848 m tall."
    models["Gemini"].failure = error(500)
    start_bot(compare=entries(models))
    responses = slack.command(f"/jibiki compare {QUESTION}")
    eventually(lambda: len(responses) == 2)
    assert "*Gemini*\nNo answer, because it is down." in shown(*responses)
    assert "&lt;!channel&gt;" in shown(*responses)
    assert "tokens · the model's own answer, unchecked" in shown(*responses)
    released.set()
    eventually(lambda: len(responses) == 4)
    assert shown(responses[-1]).startswith("They disagree on figures.")
    assert "Claude: 8848" in shown(responses[-1])
    assert all(server.calls == [("text", QUESTION)] for server in (models["Claude"], models["GPT"]))


def test_no_models_link_or_address_is_shown(slack, start_bot, settle, models):
    models["GPT"].script["text"] = (
        "It is 9 m, by os.path. See [this](https://peaks.example/a), peaks.io or a@peaks.org."
    )
    start_bot(compare=entries(models))
    responses = slack.command(f"/jibiki compare {QUESTION}")
    settle()
    assert "by os.path" in shown(*responses)
    assert "peaks" not in shown(*responses)


def test_answers_past_the_five_that_slack_allows_go_to_the_dm(slack, start_bot, settle, models):
    start_bot(compare=[entries(models)[0] | {"name": f"Model {number}"} for number in range(6)])
    responses = slack.command(f"/jibiki compare {QUESTION}")
    settle()
    assert {code for code, _ in slack.rejected} == {"used_url"}
    slack.rejected.clear()
    assert (len(responses), len(slack.posts("DUANN"))) == (5, 2)


def test_spent_budget_stops_every_model(slack, start_bot, settle, models):
    start_bot(compare=entries(models), models={"daily_tokens": 0})
    responses = slack.command(f"/jibiki compare {QUESTION}")
    settle()
    assert "budget is spent" in shown(*responses)
    assert not any(server.requests for server in models.values())


def test_terminal_compares_in_the_askers_language(jibiki, configure, models):
    configure(compare=entries(models))
    result = jibiki("compare", "エベレストの高さは？")
    assert all(name in result.stdout for name in models)
    assert "食い違いは見当たりません" in result.stdout
    assert "日本語で" in json.dumps(models["GPT"].requests[0].data, ensure_ascii=False)


@pytest.mark.parametrize(
    ("one", "other", "about"),
    [
        ("Yes. It is safe to eat.", "No, it is not safe to eat.", "verdict"),
        ("はい、可能です。", "いいえ、できません。", "verdict"),
        ("The capital is Sydney.", "The capital is Canberra.", "names"),
        ("Canberra is the capital, not Sydney.", "The capital is Canberra.", None),
        ("It is 8,849 m (29,032 ft) tall.", "It is 8849 metres tall.", None),
        ("Rewrite the whole thing from scratch.", "Keep patching, slowly and carefully.", "substance"),
    ],
)
def test_note_names_what_differs(one, other, about):
    difference = main_difference("What is the answer?", {"A": one, "B": other})
    assert (difference and difference.about) == about
