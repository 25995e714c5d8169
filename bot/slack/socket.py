"""The Socket Mode connection."""

import time

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk.errors import SlackApiError

from knowledge.errors import JibikiError

PING_SECONDS = 5.0


class Socket:
    """The SDK reconnects when the socket closes, or after four pings with no pong."""

    def __init__(self, app: App, app_token: str) -> None:
        self._handler = SocketModeHandler(app, app_token, ping_interval=PING_SECONDS, concurrency=20)
        self._opened = time.time()
        try:
            self._handler.client.connect()
        except SlackApiError as error:
            self.close()
            raise JibikiError(f"Slack refused SLACK_APP_TOKEN: {error.response.get('error')}.") from error

    def is_alive(self) -> bool:
        """A socket can stay open while nothing comes through it, so this asks when Slack last answered a ping."""
        client = self._handler.client
        if not client.is_connected() or client.current_session is None:
            return False
        return time.time() - (client.current_session.last_ping_pong_time or self._opened) < 3 * PING_SECONDS

    def close(self) -> None:
        self._handler.client.close()
