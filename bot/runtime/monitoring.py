"""/healthz, /readyz and /metrics, on the address in JIBIKI_HTTP."""

import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from sqlalchemy.exc import SQLAlchemyError

from bot.runtime.handlers import all_handlers
from bot.runtime.jobs import backlog
from bot.runtime.logs import describe
from bot.runtime.serving import Serving
from graphs.llm.gateway import Gateway
from knowledge.errors import JibikiError
from knowledge.store.schema import now


class Monitor:
    serving: Serving | None = None
    """None while the bot starts or stops."""

    def why_unhealthy(self) -> str | None:
        """A first sync can take hours, and a restart would not help it."""
        serving = self.serving
        return serving.connection.why_broken() if serving else None

    def why_not_ready(self) -> str | None:
        if not (serving := self.serving):
            return "Jibiki is starting or stopping."
        try:
            serving.bot.database.set_note("last_ready", now().isoformat())  # A full disk can still be read.
        except SQLAlchemyError as error:
            return describe(error)
        return serving.connection.why_broken() or serving.connection.why_unusable()

    def collect(self) -> Iterator[Metric]:
        serving = self.serving
        is_connected = bool(serving and serving.connection.is_listening())
        yield GaugeMetricFamily("jibiki_slack_connected", "Whether Slack answers and takes the token.", is_connected)
        if serving:
            try:
                stored = list(_of_all_replicas(serving.bot.core.gateway))
            except SQLAlchemyError:
                stored = []
            yield GaugeMetricFamily("jibiki_database_up", "Whether the database can be read.", bool(stored))
            yield from stored
            for handlers in all_handlers():
                with suppress(SQLAlchemyError):
                    yield from handlers.gauges(serving.bot) if handlers.gauges else ()

    def listen(self, address: str) -> None:
        """Until the process ends."""
        host, colon, port = address.rpartition(":")
        if not (colon and port.isdecimal() and int(port) < 2**16):
            raise JibikiError(f'JIBIKI_HTTP is "{address}", but must be HOST:PORT, such as 127.0.0.1:9090.')

        class Server(ThreadingHTTPServer):
            address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        try:
            server = Server((host.strip("[]"), int(port)), type("Handler", (_Handler,), {"monitor": self}))
        except OSError as error:
            raise JibikiError(f"Cannot listen on {address} (JIBIKI_HTTP): {error.strerror}.") from error
        threading.Thread(target=server.serve_forever, name="monitor", daemon=True).start()


def _of_all_replicas(gateway: Gateway) -> Iterator[Metric]:
    yield GaugeMetricFamily("jibiki_tokens_today", "Chat-model tokens since 00:00 UTC.", gateway.tokens_today())
    yield GaugeMetricFamily("jibiki_tokens_budget", "Chat-model tokens allowed in a day.", gateway.daily_tokens)
    waiting = GaugeMetricFamily("jibiki_jobs_waiting", "Jobs that have not started.", labels=["lane"])
    oldest = GaugeMetricFamily("jibiki_oldest_job_seconds", "Age of the oldest unfinished job.", labels=["lane"])
    for lane, count, seconds in backlog():
        waiting.add_metric([lane], count)
        oldest.add_metric([lane], seconds)
    yield from (waiting, oldest)


class _Handler(BaseHTTPRequestHandler):
    monitor: Monitor
    timeout = 10

    def do_GET(self) -> None:
        checks = {"/healthz": self.monitor.why_unhealthy, "/readyz": self.monitor.why_not_ready}
        path = self.path.partition("?")[0]
        if path == "/metrics":
            self._reply(200, generate_latest(REGISTRY) + generate_latest(self.monitor), CONTENT_TYPE_PLAIN_0_0_4)
        elif path in checks:
            trouble = checks[path]()
            self._reply(503 if trouble else 200, f"{trouble or 'ok'}\n".encode())
        else:
            self._reply(404, b"There are /healthz, /readyz and /metrics.\n")

    do_HEAD = do_GET

    def _reply(self, status: int, body: bytes, kind: str = "text/plain; charset=utf-8") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
