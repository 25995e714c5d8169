"""Real Postgres and Chroma servers on loopback ports, each with a folder of its own."""

import os
import random
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx
import psycopg

from tests.fakes.slack import eventually


def free_port():
    """Below the ports that the system hands out, so that no other test's server takes it while this one is down."""
    for port in random.SystemRandom().sample(range(20_000, 32_000), 100):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise OSError("No loopback port is free.")


def postgres_programs():
    """The folder that holds the server, if one is installed. Debian keeps it off the PATH."""
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    return next((path.parent for path in [*on_path, *Path("/usr/lib/postgresql").glob("*/bin/initdb")]), None)


class _Server:
    stop_signal = signal.SIGKILL

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="jibiki-server-"))
        self.port = free_port()
        self.process = None

    def _start(self, command, **options):
        self.process = subprocess.Popen(command, cwd=self.folder, **_QUIETLY, **options)
        eventually(lambda: self.process.poll() is not None or self._answers())
        assert self.process.poll() is None, f"{command[0]} did not start."

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


_QUIETLY = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Postgres(_Server):
    stop_signal = signal.SIGQUIT  # No checkpoint: the next start recovers as after a crash.

    def __init__(self):
        super().__init__()
        self._password = secrets.token_hex(8)
        self._user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses to run as root.
        (self.folder / "password").write_text(self._password)
        if self._user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self._user)
        options = ["--username=jibiki", "--pwfile=password", "--auth=password", "--encoding=UTF8", "--locale=C"]
        command = [postgres_programs() / "initdb", "--no-sync", *options, "data"]
        subprocess.run(command, cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", "fsync=off"]
        self._start([postgres_programs() / "postgres", *options], user=self._user)

    def new_database(self):
        """Returns its URL."""
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://jibiki:{self._password}@127.0.0.1:{self.port}/{database}"

    def _answers(self):
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True


class ChromaServer(_Server):
    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        chroma = Path(sys.executable).with_name("chroma")
        command = [chroma, "run", "--path", "data", "--host", "127.0.0.1", "--port", str(self.port)]
        self._start(command, env=os.environ | {"ANONYMIZED_TELEMETRY": "False"})

    def _answers(self):
        with socket.socket() as probe:
            return (
                probe.connect_ex(("127.0.0.1", self.port)) == 0
                and httpx.get(f"{self.url}/api/v2/heartbeat", timeout=30, trust_env=False).is_success
            )
