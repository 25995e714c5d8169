"""manifest.yaml, which describes the Slack app."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml


def manifest() -> dict[str, Any]:
    """A wheel has it beside this module, and a checkout at its root."""
    installed = Path(__file__).with_name("manifest.yaml")
    path = installed if installed.exists() else Path(__file__).parents[2] / "manifest.yaml"
    return dict(yaml.safe_load(path.read_text(encoding="utf-8")))


def needed_scopes() -> set[str]:
    return set(manifest()["oauth_config"]["scopes"]["bot"])


def creation_link() -> str:
    compact = json.dumps(manifest(), separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(compact, safe='')}"
