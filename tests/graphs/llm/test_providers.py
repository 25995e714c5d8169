import json
import os

import pytest

from bot.features.answers.services import answerer_of
from graphs.answer.question import Question
from knowledge.audience import STAFF
from knowledge.models.remote import RemoteEmbedder
from tests.fakes import vendors
from tests.fakes.openai import error, repeat_first_passage

LEAVE = Question(text="How many days of paid leave do I get?", audience=STAFF)


@pytest.mark.parametrize(
    ("vendor", "key"),
    [
        *(
            (vendor, "key")
            for vendor in (vendors.OpenAI, vendors.Azure, vendors.Anthropic, vendors.Gemini, vendors.Bedrock)
        ),
        (vendors.Ollama, ""),
        (vendors.LlamaCpp, ""),
    ],
)
def test_each_vendor_writes_a_checked_answer_that_counts_against_the_budget(make_core, vendor, key):
    with vendor(key) as server:
        os.environ.update(OPENAI_BASE_URL=server.base_url, OPENAI_API_KEY=key)
        core = make_core(models={"main": "chosen"})
        run = answerer_of(core).answer(LEAVE)
    assert (run.model_trouble, run.outcome.is_quotation, run.usage.calls) == (None, False, 2)
    assert core.gateway.tokens_today() == run.usage.tokens > 500


def test_fallback_takes_over_before_local_mode_and_never_gets_the_main_key(openai, make_core):
    openai.failure = error(500)
    with vendors.Ollama("") as spare:
        answerer = answerer_of(make_core(models={"fallback": {"model": "spare", "base_url": spare.base_url}}))
        written = [answerer.answer(LEAVE) for _ in range(3)]
        spare.failure = error(503)
        quoted = answerer.answer(LEAVE)
    assert [(run.model_trouble, run.outcome.is_quotation) for run in written] == [(None, False)] * 3
    assert (quoted.model_trouble, quoted.outcome.is_quotation) == ("outage", True)
    assert all("sk-test" not in str(request.headers) for request in spare.requests)
    assert len(openai.requests) == 12  # Each of its two models fails three calls of two tries, and is then left alone.


@pytest.mark.parametrize("vendor", [vendors.OpenAI, vendors.Gemini, vendors.Ollama])
def test_20000_chunks_go_as_text_in_batches_that_fit(vendor):
    count = 20_000 if vendor is vendors.Gemini else 200
    texts = [f"chunk {number}" for number in range(count)] + ["あ" * 9000]
    with vendor() as server:
        vectors = RemoteEmbedder("model", server.base_url, server.key, 10).embed(texts)
    assert vectors.shape == (count + 1, 48)
    assert vectors[5] @ vectors[5] == pytest.approx(1)


def test_documents_can_be_embedded_remotely_and_the_index_is_rebuilt_for_it(make_core):
    make_core().__exit__()
    os.environ["EMBEDDING_KEY"] = "secret"
    with vendors.Gemini("secret") as server:
        core = make_core(
            models={"embeddings": {"model": "m", "base_url": server.base_url, "api_key_env": "EMBEDDING_KEY"}}
        )
        assert "20 days" in answerer_of(core).answer(LEAVE).outcome.citations[0].quote
    queries = server.requests[-1].data["input"]
    assert queries and all(LEAVE.text in query for query in queries)


@pytest.mark.parametrize("is_escaped", [True, False])
def test_half_an_emoji_in_a_reply_costs_no_answer(openai, make_core, is_escaped):
    def draft(content):
        filled = repeat_first_passage(content)
        filled["claims"][0]["text"] += " \ud83d"
        return json.dumps(filled, ensure_ascii=is_escaped)

    openai.script["Drafting"] = draft
    run = answerer_of(make_core()).answer(LEAVE)
    assert (run.model_trouble, run.outcome.is_quotation) == (None, False)
    assert "\ufffd" in run.model_dump_json()
