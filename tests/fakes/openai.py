"""An OpenAI-compatible endpoint whose replies the test scripts, form by form."""

import json
import re
import time

from tests.fakes.server import LoopbackServer, Response


def error(status, message="failed"):
    return Response({"error": {"message": message, "type": "error"}}, status, {"retry-after-ms": 1})


def completion(content, finish_reason="stop", refusal=None, prompt_tokens=100):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 20, "total_tokens": prompt_tokens + 20}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response({"id": "c", "object": "chat.completion", "model": "m", "choices": [choice], "usage": usage})


def drafted(*claims, sources_disagree=False):
    """Each claim is (text, evidence id, quote)."""
    return {
        "reason": "",
        "decision": "answer",
        "claims": [{"text": text, "quotes": [{"evidence_id": name, "quote": quote}]} for text, name, quote in claims],
        "sources_disagree": sources_disagree,
        "ask_back": None,
        "lookups": None,
    }


def claim(text, quote, **fields):
    return {"text": text, "quote": quote, "role": "answer"} | fields


def writing(*claims, **fields):
    """A model that cites, for each `claim`, the first piece of evidence with its quote."""

    def reply(content):
        def cited(quote):
            holders = (piece["id"] for piece in content["evidence"] if quote in piece["text"])
            return [{"evidence_id": next(holders), "quote": quote}]

        return drafted() | {"claims": [each | {"quotes": cited(each["quote"])} for each in claims]} | fields

    return reply


def repeat_first_passage(content):
    first = content["evidence"][0]
    line = first["text"].splitlines()[0]
    return drafted((line, first["id"], line))


def judged(score=9, **changes):
    scores = dict.fromkeys(["faithfulness", "relevance", "no_invention", "usefulness"], score)
    return {"reason": "", "unsupported_claims": []} | scores | changes


def rewritten(**changes):
    return {
        "reason": "",
        "search": "other words",
        "about_company": True,
        "web_search": None,
        "ask_back": None,
    } | changes


class FakeOpenAI(LoopbackServer):
    """`script` maps a form's name to a reply, or to a function of the prompt's content that makes one.

    A reply is a dict (the form), a string (raw content) or a Response. The name "text" is for calls with no form.
    """

    def __init__(self):
        super().__init__()
        self.base_url = f"{self.url}/v1"
        self.calls = []
        self.delay = 0
        self.failure = None
        self.script = {
            "Grades": {"reason": "", "relevant_ids": []},
            "Rewriting": rewritten(),
            "Drafting": repeat_first_passage,
            "Judging": judged(),
        }

    def prompts(self, form):
        return [content for name, content in self.calls if name == form]

    def refuse(self, request):
        """What this vendor would answer instead of a completion, if anything."""
        body = request.data
        if not request.path.endswith("/chat/completions"):
            return error(404)
        if "temperature" in body:
            return error(400, "Unsupported parameter: temperature")
        if (wanted := body.get("response_format")) and not _is_strict(wanted["json_schema"]["schema"]):
            return error(400, "Invalid schema for response_format")
        return self.failure

    def handle(self, request):
        if refusal := self.refuse(request):
            return refusal
        system, user = (message["content"] for message in request.data["messages"])
        schema = re.search(r"in this schema:\n(.*)", system)
        form, content = (json.loads(schema[1])["title"], json.loads(user)) if schema else ("text", user)
        self.calls.append((form, content))
        time.sleep(self.delay)
        reply = self.script[form]
        reply = reply(content) if callable(reply) else reply
        if isinstance(reply, Response):
            return reply
        return self.complete(reply if isinstance(reply, str) else json.dumps(reply), len(system + user) // 4)

    def complete(self, content, prompt_tokens):
        return completion(content, prompt_tokens=prompt_tokens)


def _is_strict(schema):
    return all(
        part.get("additionalProperties") is False
        and set(part["required"]) == set(part["properties"])
        and not any("default" in field for field in part["properties"].values())
        for part in (schema, *schema.get("$defs", {}).values())
        if part.get("type") == "object"
    )
