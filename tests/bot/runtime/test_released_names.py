"""Each release's waiting jobs, posted buttons and open forms are still understood."""

import json
from pathlib import Path

import pytest

from bot.runtime import jobs, serving

RELEASES = sorted((Path(__file__).parents[2] / "releases").glob("*.names.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def released(request):
    return json.loads(request.param.read_text(encoding="utf-8"))


def holds(now, then):
    """Fields may be added, but none lost."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    return now == then


def test_every_waiting_job_loads_whole(released):
    serving.all_handlers()
    for name, fields in released["jobs"].items():
        assert holds(jobs._kinds[name].model_validate(fields).model_dump(mode="json"), fields), name


@pytest.mark.parametrize("kind", ["clicks", "forms"])
def test_every_button_and_form_has_a_handler(released, kind):
    assert set(released[kind]) <= {name for handlers in serving.all_handlers() for name in getattr(handlers, kind)}
