"""A loopback HTTP server for the fakes to build on."""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def data(self):
        if "json" in self.headers.get("content-type", ""):
            return json.loads(self.body or b"{}")
        return self.query | dict(parse_qsl(self.body.decode(errors="replace")))


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


DROP = Response(None)
"""Closes the connection without a reply."""


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class LoopbackServer:
    """Subclasses implement `handle(request)`, which returns a Response or a JSON value."""

    def __init__(self):
        self.requests = []
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                request = Request(self.command, url.path, dict(parse_qsl(url.query)), headers, body)
                fake.requests.append(request)
                response = fake.handle(request)
                with suppress(OSError):
                    self.reply(response if isinstance(response, Response) else Response(response))

            do_POST = do_GET

            def reply(self, response):
                if response is DROP:
                    return self.connection.shutdown(socket.SHUT_RDWR)
                body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
                self.send_response(response.status)
                headers = {"Content-Type": "application/json", "Content-Length": len(body)} | response.headers
                for name, value in headers.items():
                    self.send_header(name, str(value))
                self.end_headers()
                return self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = _Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
