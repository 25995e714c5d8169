"""Each vendor's OpenAI-compatible endpoint, with the quirks that it is known for."""

import base64
import hashlib

import numpy as np

from tests.fakes.openai import FakeOpenAI, completion, error
from tests.fakes.server import Response


class Vendor(FakeOpenAI):
    prefix = "/v1"
    most_inputs = 2048

    def __init__(self, key="sk-test"):
        super().__init__()
        self.key = key
        self.base_url = self.url + self.prefix

    def handle(self, request):
        if not request.path.startswith(self.prefix.rstrip("/") + "/") or "//" in request.path:
            return error(404)
        if self.key and request.headers.get("authorization") != f"Bearer {self.key}":
            return self.refuse_key()
        return self._embed(request.data) if request.path.endswith("/embeddings") else super().handle(request)

    def refuse_key(self):
        return error(401)

    def _embed(self, body):
        texts = body["input"]
        if self.failure:
            return self.failure
        if len(texts) > self.most_inputs or not all(isinstance(text, str) and 0 < len(text) < 8192 for text in texts):
            return error(400, "Too many inputs, or not text")
        vectors = [self.encode(_bag_of_words(text)) for text in texts]
        data = [{"object": "embedding", "index": at, "embedding": vector} for at, vector in enumerate(vectors)]
        return {"data": data, "model": body["model"], "usage": {"prompt_tokens": 1, "total_tokens": 1}}

    def encode(self, vector):
        return vector.tolist()


class OpenAI(Vendor):
    def encode(self, vector):
        return base64.b64encode(vector.tobytes()).decode()


class Azure(Vendor):
    prefix = "/openai/v1/"

    def refuse(self, request):
        return super().refuse(request) if request.data["model"] == "chosen" else error(404, "DeploymentNotFound")


class Anthropic(Vendor):
    """Ignores response_format, so its JSON comes fenced, inside prose."""

    prefix = "/v1/"

    def complete(self, content, prompt_tokens):
        wrapped = f"Here it is:\n```json\n{content}\n```\nAnything else?" if content.startswith("{") else content
        return completion(wrapped, prompt_tokens=prompt_tokens)


class Gemini(Vendor):
    prefix = "/v1beta/openai"
    most_inputs = 100

    def refuse_key(self):
        problem = {
            "code": 400,
            "message": "API key not valid. Please pass a valid API key.",
            "status": "INVALID_ARGUMENT",
        }
        return Response([{"error": problem}], 400)


class Bedrock(Vendor):
    """Some of its models refuse response_format, and put their reasoning before the reply."""

    prefix = "/openai/v1"

    def refuse(self, request):
        return error(400, "response_format is not supported") if "response_format" in request.data else self.failure

    def complete(self, content, prompt_tokens):
        return completion(f"<reasoning>It wants {{JSON}}.</reasoning>{content}", prompt_tokens=prompt_tokens)


class Ollama(Vendor):
    prefix = "/v1/"

    def refuse(self, request):
        unknown = {"tool_choice", "max_completion_tokens"} & request.data.keys()
        return error(400, "unsupported field") if unknown else super().refuse(request)


class LlamaCpp(Vendor):
    """Reports no usage here, as older builds do."""

    def complete(self, content, prompt_tokens):
        reply = completion(content)
        del reply.body["usage"]
        return reply


def _bag_of_words(text):
    vector = np.zeros(48, np.float32)
    for word in text.lower().split():
        vector[hashlib.sha256(word.encode()).digest()[0] % len(vector)] += 1
    return vector
