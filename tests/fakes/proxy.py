"""A company's proxy, which asks for a password and opens TLS. It reaches only the loopback ports that it is given."""

import select
import socket
import socketserver
import ssl
import threading
from base64 import b64encode
from contextlib import suppress
from urllib.parse import urlsplit

import trustme

PASSWORD = "pass@word"


class FakeProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.url = f"http://staff:pass%40word@{self.address}"
        self.allowed = set()
        self.asked = []
        """Each HOST:PORT, allowed or not."""
        authority = trustme.CA()
        self.certificate = folder / "proxy.pem"
        authority.cert_pem.write_to_path(self.certificate)
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(self.tls)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def secure(self, url):
        """The fake's address with TLS, which only works through this proxy."""
        self.allowed.add(urlsplit(url).netloc)
        return url.replace("://", "s://")

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        client, head = self.request, b""
        while b"\r\n\r\n" not in head and (received := client.recv(65536)):
            head += received
        method, target = head.decode("latin-1").split()[:2]
        place = target if method == "CONNECT" else urlsplit(target).netloc
        self.server.asked.append(place)
        if b64encode(f"staff:{PASSWORD}".encode()) not in head:
            return client.sendall(b"HTTP/1.0 407 Proxy Authentication Required\r\n\r\n")
        if place not in self.server.allowed:
            return client.sendall(b"HTTP/1.0 403 Forbidden\r\n\r\n")
        with suppress(OSError), socket.create_connection(("127.0.0.1", int(place.rpartition(":")[2]))) as server:
            if method == "CONNECT":
                client.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
                client = self.server.tls.wrap_socket(client, server_side=True)
            else:
                server.sendall(head)
            with client:
                _relay(client, server)
        return None


def _relay(client, server):
    while True:
        for side in select.select([client, server], [], [])[0]:
            if not (received := side.recv(65536)):
                return
            (server if side is client else client).sendall(received)
