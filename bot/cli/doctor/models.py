"""The chat models, the embedder and the reranker. Each is asked for one small piece of real work."""

from collections.abc import Callable, Iterator

from bot.app.core import Core
from bot.app.model_settings import Endpoint
from bot.cli.doctor.finding import NETWORK_FIX, Finding, failed, passed, unused, warned
from graphs.llm.provider import ModelTrouble, ModelUnavailable
from knowledge.errors import JibikiError
from knowledge.models.files import ModelDamaged

_FIXES: dict[ModelTrouble, str] = {
    "timeout": "Raise [models] timeout_seconds, or choose a faster model.",
    "key_refused": "Check {key}, and that it may use this model.",
    "rate_limited": "Check the account's rate limits, or lower [models] requests_per_minute.",
    "quota_spent": "Add credit to the account of {key}, or raise its spending limit. Waiting will not help.",
    "untrusted": "Install the system's root certificates, or set SSL_CERT_FILE to a bundle with your proxy's.",
    "outage": "Check {address}. " + NETWORK_FIX,
    "rejected": "Check the model's name, and {address}, which usually ends in /v1.",
    "bad_reply": "Check that {address} is an OpenAI-compatible endpoint; it usually ends in /v1.",
}


def check_chat_models(core: Core) -> Iterator[Finding]:
    gateway = core.gateway
    if not gateway.has_model:
        yield unused("Chat model", "OPENAI_API_KEY and OPENAI_BASE_URL are not set, so answers are quotations.")
    elif gateway.tokens_today() >= gateway.daily_tokens:
        yield warned("Chat model", "Today's budget is spent.", "Raise [models] daily_tokens, or wait for 00:00 UTC.")
    models = core.settings.models
    for endpoint in dict.fromkeys(
        each for name in (models.main, models.fast_name) for each in models.endpoints_for(name)
    ):
        role = "Fallback model" if endpoint is models.fallback else "Chat model"
        yield check_chat(f"{role} {endpoint.model}", endpoint, models.timeout_seconds)


def check_encoders(core: Core) -> Iterator[Finding]:
    models = core.settings.models
    trials: dict[str, Callable[[], object]] = {
        f"Embedder {models.embedder}": lambda: core.embedder.embed(["ready"]),
        f"Reranker {models.reranker}": lambda: [
            each.score("ready", ["ready"]) for each in (core.reranker.english, core.reranker)
        ],
    }
    for subject, trial in trials.items():
        try:
            trial()
        except ModelDamaged as error:
            yield failed(subject, "It does not load.", str(error))
        except JibikiError as error:
            fix = "Check its name under [models]. With no internet, set JIBIKI_MODEL_DIR to what jibiki models fetched."
            yield failed(subject, str(error), fix)
        except Exception as error:  # ONNX Runtime and the tokeniser have no error type in common.
            fix = "Delete it from the model folder, and run jibiki models to fetch it again."
            yield failed(subject, f"It does not load ({type(error).__name__}).", fix)
        else:
            yield passed(subject, "It runs.")


def check_chat(subject: str, endpoint: Endpoint, timeout_seconds: float) -> Finding:
    if finding := unset_key(subject, endpoint):
        return finding
    try:
        endpoint.provider(timeout_seconds).complete("Reply in one word.", "Ready?")
    except ModelUnavailable as error:
        return failed(subject, str(error), fix_for(_FIXES[error.trouble], endpoint))
    return passed(subject, "It answers.")


def unset_key(subject: str, endpoint: Endpoint) -> Finding | None:
    if endpoint.api_key_env and not endpoint.key:
        return failed(subject, f"{endpoint.api_key_env} is not set.", "Put it in the environment or in .env.")
    return None


def fix_for(fix: str, endpoint: Endpoint) -> str:
    key = endpoint.api_key_env or ("its api_key_env" if endpoint.base_url else "OPENAI_API_KEY")
    return fix.format(key=key, address="its base_url" if endpoint.base_url else "OPENAI_BASE_URL")
