import os
import subprocess
import sys
import tempfile

import httpx

from tests.fakes.slack import eventually


class BotProcess:
    """`jibiki run` in a folder that holds its jibiki.toml."""

    def __init__(self, folder, environment=None, prefix=()):
        self.prefix = prefix
        self.folder = folder
        self.environment = environment or {}
        self.process = None

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def start(self, *, wait=True, seconds=180):
        handle, name = tempfile.mkstemp(".log", dir=self.folder)
        self._log = self.folder / name
        command = [*self.prefix, sys.executable, "-m", "bot", "run"]
        self.process = subprocess.Popen(command, cwd=self.folder, env=os.environ | self.environment, stderr=handle)
        os.close(handle)
        if wait:
            eventually(lambda: "is listening" in self.log or self.process.poll() is not None, seconds)
            assert self.process.poll() is None, self.log
        return self

    @property
    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def get(self, path):
        """The status and text from its JIBIKI_HTTP."""
        response = httpx.get(f"http://{self.environment['JIBIKI_HTTP']}{path}", timeout=60, trust_env=False)
        return response.status_code, response.text

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
