"""One chat model behind an OpenAI-compatible endpoint."""

import re
import ssl
import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from knowledge.errors import JibikiError
from knowledge.language.text import well_formed

if TYPE_CHECKING:
    from langchain_openai import ChatOpenAI

ModelTrouble = Literal[
    "timeout",
    "key_refused",
    "rate_limited",
    "outage",
    "rejected",
    "bad_reply",
    "budget_spent",
    "quota_spent",
    "untrusted",
]

OPENAI_URL = "https://api.openai.com/v1"
_FAILURES_BEFORE_REST = 3
_REST_SECONDS = 30


class ModelUnavailable(JibikiError):
    def __init__(self, trouble: ModelTrouble) -> None:
        cause = "untrusted certificate" if trouble == "untrusted" else trouble.replace("_", " ")
        super().__init__(f"The chat model gave no usable reply: {cause}.")
        self.trouble: ModelTrouble = trouble


@dataclass(frozen=True)
class Reply:
    text: str
    input_tokens: int
    output_tokens: int


@dataclass
class Provider:
    model: str
    base_url: str
    api_key: str | None = field(repr=False)
    timeout_seconds: float = 45
    retries: int = 1
    _takes_schemas: bool = field(default=True, init=False)
    _failures: int = field(default=0, init=False)
    _last_failure: tuple[float, ModelTrouble] = field(default=(0, "outage"), init=False)

    @cached_property
    def _client(self) -> "ChatOpenAI":
        # Imported here because it costs 90 MB, which local mode never needs.
        from langchain_openai import ChatOpenAI
        from pydantic import SecretStr

        # No temperature and no token cap: vendors disagree on whether, and under what name, they take them.
        return ChatOpenAI(
            model=self.model,
            base_url=self.base_url,
            api_key=SecretStr(self.api_key or "none"),
            timeout=self.timeout_seconds,
            max_retries=self.retries,
            use_responses_api=False,
        )

    def complete(self, instructions: str, content: str, response_format: dict[str, Any] | None = None) -> Reply:
        """A provider that keeps failing is left alone for a while, so that askers do not each wait for it."""
        failed_at, trouble = self._last_failure
        if self._failures >= _FAILURES_BEFORE_REST and time.monotonic() - failed_at < _REST_SECONDS:
            raise ModelUnavailable(trouble)
        try:
            reply = self._negotiate(instructions, content, response_format)
        except ModelUnavailable as error:
            if error.trouble not in ("bad_reply", "rejected"):
                self._failures += 1
                self._last_failure = time.monotonic(), error.trouble
            raise
        self._failures = 0
        return reply

    def _negotiate(self, instructions: str, content: str, response_format: dict[str, Any] | None) -> Reply:
        if not (response_format and self._takes_schemas):
            return self._send(instructions, content)
        try:
            return self._send(instructions, content, response_format=response_format)
        except ModelUnavailable as error:
            if error.trouble != "rejected":
                raise
        reply = self._send(instructions, content)
        self._takes_schemas = False
        return reply

    def _send(self, instructions: str, content: str, **options: Any) -> Reply:
        import openai

        try:
            message = self._client.invoke([("system", instructions), ("user", content)], **options)
        except openai.APITimeoutError as error:
            raise ModelUnavailable("timeout") from error
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise ModelUnavailable("key_refused") from error
        except openai.RateLimitError as error:
            raise ModelUnavailable("quota_spent" if error.code == "insufficient_quota" else "rate_limited") from error
        except (openai.BadRequestError, openai.UnprocessableEntityError, openai.NotFoundError) as error:
            # Gemini answers a bad key with 400.
            is_key = re.search("API_KEY_INVALID|API key (not valid|expired)|valid API key", str(error.body))
            raise ModelUnavailable("key_refused" if is_key else "rejected") from error
        except openai.APIError as error:
            raise ModelUnavailable("untrusted" if _is_certificate_failure(error) else "outage") from error
        # A 200 that is not a completion, such as a proxy's login page, surfaces as any of these.
        except (openai.OpenAIError, ValueError, TypeError, LookupError, AttributeError) as error:
            raise ModelUnavailable("bad_reply") from error
        if not message.text.strip():
            raise ModelUnavailable("bad_reply")
        usage = message.usage_metadata
        return Reply(
            well_formed(message.text), usage["input_tokens"] if usage else 0, usage["output_tokens"] if usage else 0
        )


def _is_certificate_failure(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None
