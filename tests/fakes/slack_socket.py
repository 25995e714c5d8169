"""Slack's side of Socket Mode: envelopes go to any open socket, and again until one is acknowledged."""

import json
import logging
import math
import random
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

logging.getLogger("websockets").setLevel(logging.CRITICAL)

ACK_SECONDS = 3


@dataclass
class Envelope:
    kind: str
    payload: dict
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    attempts: int = 0
    sent_at: float = 0
    acked: threading.Event = field(default_factory=threading.Event)
    ack_seconds: float = 0
    reply: dict | None = None


class SocketHub:
    def __init__(self):
        self.sockets = []
        self.connections_made = 0
        self.envelopes = {}
        self.most_attempts = math.inf
        """With a limit, an event that finds no open socket is lost too."""
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._server = serve(self._handle, "127.0.0.1", 0, ping_interval=None, compression=None, close_timeout=0.2)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}/link"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        threading.Thread(target=self._redeliver, daemon=True).start()

    def send(self, kind, payload):
        envelope = Envelope(kind, payload)
        with self._lock:
            self.envelopes[envelope.id] = envelope
            self._offer(envelope)
        return envelope

    def drop(self):
        for socket in list(self.sockets):
            socket.close_socket()

    def renew(self):
        """Asks for new sockets, as Slack does every few hours. The old ones carry events until they are closed."""
        for socket in list(self.sockets):
            socket.send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))

    def go_silent(self):
        """The sockets stay open, but nothing comes out of them, not even a pong."""
        for socket in list(self.sockets):
            socket.protocol.data_to_send = list
            self.sockets.remove(socket)

    def close(self):
        self._closed.set()
        self.drop()
        self._server.shutdown()

    def _offer(self, envelope):
        frame = {"envelope_id": envelope.id, "type": envelope.kind, "payload": envelope.payload}
        frame |= {"accepts_response_payload": envelope.kind != "events_api", "retry_attempt": envelope.attempts}
        if envelope.attempts >= self.most_attempts or (not self.sockets and self.most_attempts < math.inf):
            self.envelopes.pop(envelope.id, None)
            return
        with suppress(IndexError, ConnectionClosed, OSError):
            socket = random.choice(self.sockets)
            envelope.sent_at = time.monotonic()
            envelope.attempts += 1
            socket.send(json.dumps(frame))

    def _redeliver(self):
        while not self._closed.wait(0.1):
            with self._lock:
                for envelope in list(self.envelopes.values()):
                    if time.monotonic() - envelope.sent_at > ACK_SECONDS:
                        self._offer(envelope)

    def _handle(self, socket):
        with suppress(ConnectionClosed):
            socket.send(json.dumps({"type": "hello"}))
            self.sockets.append(socket)
            self.connections_made += 1
            for frame in map(json.loads, socket):
                if envelope := self.envelopes.pop(frame["envelope_id"], None):
                    envelope.ack_seconds = time.monotonic() - envelope.sent_at
                    envelope.reply = frame.get("payload")
                    envelope.acked.set()
        with suppress(ValueError):
            self.sockets.remove(socket)
