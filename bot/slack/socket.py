"""The Socket Mode connection."""

import json
import time
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk.socket_mode import SocketModeClient

from bot.slack.api import SlackBusy, SlackRefused, call
from knowledge.errors import JibikiError

PING_SECONDS = 5.0
_HANDOVER_SECONDS = 5


class Socket:
    """The SDK reconnects when the socket closes, or after four pings with no pong."""

    def __init__(self, app: App, app_token: str, after_a_break: Callable[[], None]) -> None:
        """`after_a_break` runs when a new socket opens and events may have been missed."""
        self._after_a_break = after_a_break
        self.interruptions = 0
        """How often it has come back after a break. Slack's own renewal of a socket leaves none."""
        self._renewal = float("inf")
        self._client = SocketModeHandler(app, app_token, ping_interval=PING_SECONDS).client
        _route(self._client)
        self._client.on_message_listeners.append(self._note_frame)
        try:
            self._client.wss_uri = call(app.client.apps_connections_open, app_token=app_token)["url"]
            self._client.connect()
        except JibikiError as error:
            self.close()
            if isinstance(error, SlackRefused):
                raise JibikiError(f"Slack refused SLACK_APP_TOKEN: {error.code}.") from error
            raise
        if not self._client.is_connected():  # The SDK only logs that.
            self.close()
            raise SlackBusy("its socket could not be opened")
        self._opened = time.time()

    def is_alive(self) -> bool:
        """A socket can stay open while nothing comes through it, so this asks when Slack last answered a ping."""
        session = self._client.current_session
        if session is None or not session.is_active():
            return False
        return time.time() - (session.last_ping_pong_time or self._opened) < 3 * PING_SECONDS

    def close(self) -> None:
        """Stops reading first, so that the events in hand can still be acknowledged."""
        client = self._client
        client.auto_reconnect_enabled = False
        client.current_session_runner.event.set()
        client.current_session_state.terminated = client.closed = True
        # The SDK's two readers would each wait out a timeout. These give them something to read.
        client.message_queue.put(None)
        if client.current_session:
            with suppress(OSError):
                client.current_session.ping("closing")  # The SDK takes an empty pong for half a frame.
        client.message_workers.shutdown()
        client.close()

    def _note_frame(self, frame: str) -> None:
        match json.loads(frame).get("type"):
            case "disconnect":
                self._renewal = time.monotonic()
            case "hello":
                self._opened = time.time()
                is_after_a_break = time.monotonic() - self._renewal > _HANDOVER_SECONDS
                self._renewal = float("-inf")
                if is_after_a_break:
                    self.interruptions += 1
                    self._after_a_break()


def _route(socket: SocketModeClient) -> None:
    """Sends the socket the way of the Web API. The SDK ignores NO_PROXY here, and logs the proxy's password."""
    api = urlsplit(socket.web_client.base_url)
    proxies = {} if proxy_bypass(api.netloc) else getproxies()
    written = proxies.get("https") or proxies.get("http")
    socket.proxy = None
    if written:
        login, _, address = written.split("://", 1)[-1].rpartition("@")
        socket.proxy = f"http://{address}"
        if login:
            socket.proxy_headers = {"Proxy-Authorization": f"Basic {b64encode(unquote(login).encode()).decode()}"}
