"""Whether a mention would reach this process now, and whether its reply would reach Slack."""

import logging
import time
from contextlib import suppress
from pathlib import Path

from bot.app.environment import secrets_path, variables_in
from bot.slack.api import SlackBusy, SlackError, TokenRefused, look_up, make_client
from bot.slack.client import SlackClient, header
from bot.slack.directory import Directory
from bot.slack.readings import Readings
from bot.slack.socket import Socket
from bot.slack.waiting import within
from knowledge.errors import JibikiError

log = logging.getLogger(__name__)

FRESH_SECONDS = 1.0
_PROBE_SECONDS = 0.8  # Kubernetes gives a probe one second.
_TO_REPLY = {"chat:write", "app_mentions:read"}
_FAILED_POSTS = 4
_POST_RETRY_SECONDS = 150


class Connection:
    def __init__(self, client: SlackClient, socket: Socket, directory: Directory) -> None:
        self._client = client
        self._socket = socket
        self._directory = directory
        self._probes = Readings(self._probe, FRESH_SECONDS)
        self._token_trouble: str | None = None
        self._outage: str | None = None
        self._recoveries = 0

    @property
    def interruptions(self) -> int:
        """How often it has come back after events may have been missed."""
        return self._socket.interruptions + self._recoveries

    def is_listening(self) -> bool:
        return self._socket.is_alive() and not self._token_trouble

    def check(self) -> None:
        """Slack's reply also keeps the time true, so this runs at every tick."""
        self._probes.get("")

    def why_broken(self) -> str | None:
        """What a restart, with the right token, may mend."""
        with suppress(SlackBusy), within(_PROBE_SECONDS):
            self.check()
        return self._token_trouble or (None if self._socket.is_alive() else "Slack is not connected.")

    def why_unusable(self) -> str | None:
        """What only Slack can mend."""
        failed = self._client.failed_posts
        is_failing = len(failed) >= _FAILED_POSTS and time.monotonic() - failed[-1] < _POST_RETRY_SECONDS
        return self._outage or ("Slack is not taking posts." if is_failing else None)

    def _probe(self, _: str) -> bool:
        try:
            trouble = self._ask_about_token()
            if trouble and self._take_new_token():
                trouble = self._ask_about_token()
        except SlackError as error:
            self._outage = str(error)
            return True
        if trouble and trouble != self._token_trouble:
            log.error("%s", trouble)
        if self._token_trouble and not trouble:  # Slack sends no events to an app that is not installed.
            self._recoveries += 1
            self._directory.forget_all()
        self._token_trouble, self._outage = trouble, None
        return True

    def _ask_about_token(self) -> str | None:
        try:
            scopes = header(look_up(self._client.auth_test), "x-oauth-scopes")
        except TokenRefused as error:
            return str(error)
        missing = _TO_REPLY - {scope.strip() for scope in scopes.split(",")} if scopes else None
        return f"The app lacks {', '.join(sorted(missing))}. Add it, and reinstall the app." if missing else None

    def _take_new_token(self) -> bool:
        """From .env, so that mending it needs no restart. Only one for the same bot will do."""
        for path in (Path(".env"), secrets_path()):
            with suppress(JibikiError):
                token = variables_in(path).get("SLACK_BOT_TOKEN", "").strip()
                if token and token != self._client.token:
                    identity = look_up(make_client(token, self._client.base_url).auth_test)
                    if identity["user_id"] == self._directory.bot_user:
                        self._client.token = token
                        return True
        return False
