import os

import pytest

from bot.app.model_settings import Endpoint
from bot.cli.doctor.models import check_chat
from bot.slack.api import SlackBusy, make_client
from tests.fakes import vendors
from tests.fakes.proxy import FakeProxy
from tests.fakes.server import Response
from tests.fakes.slack_api import BOT_TOKEN


def told(base_url):
    os.environ["MODEL_KEY"] = "wrong"
    finding = check_chat("Model", Endpoint(model="m", base_url=base_url, api_key_env="MODEL_KEY"), 30)
    return f"{finding.text} {finding.fix}"


def test_geminis_bad_key_is_named():
    with vendors.Gemini("right") as server:
        assert "key refused. Check MODEL_KEY" in told(server.base_url)


def test_spent_quota_is_not_called_a_rate_limit(openai):
    problem = {"message": "You exceeded your current quota", "type": "insufficient_quota", "code": "insufficient_quota"}
    openai.failure = Response({"error": problem}, 429, {"retry-after-ms": 1})
    assert "quota spent. Add credit" in told(openai.base_url)


def test_missing_root_certificate_is_named(slack, openai, tmp_path):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    with FakeProxy(tmp_path) as proxy:
        os.environ["HTTPS_PROXY"] = proxy.url
        assert "root certificates" in told(proxy.secure(openai.base_url))
        with pytest.raises(SlackBusy, match="root certificates"):
            make_client(BOT_TOKEN, proxy.secure(slack.url)).auth_test()
