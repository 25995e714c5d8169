"""Runs git, which never prompts, and is given a token through its environment alone."""

import os
import re
import signal
import subprocess
import time
from base64 import b64encode
from contextlib import suppress

from knowledge.sources import http
from knowledge.sources.connector import Context, SourceError

MOST_SECONDS = 1800

_LONGEST_WAIT_SECONDS = 300
_TRIES = 4
_NOT_PASSED_ON = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|\w*OBJECT_DIR\w*|NAMESPACE|TRACE\w*|CURL_VERBOSE)|\w*ASKPASS"
    r"|(?!GIT_)\w*(TOKEN|SECRET|KEY|PASSWORD)|JIBIKI_\w+"
)
_REFUSED = re.compile(
    r"could not read (Username|Password)|Authentication failed|returned error: 40[13]|[Rr]epository.* not found"
    r"|Permission denied|not exported|does not appear to be a git repository"
)
_NO_CONNECTION = re.compile(
    r"(?i)resolve (host|proxy)|look up|(failed|unable) to connect|connection (refused|reset|closed|timed out)|timed out"
    r"|empty reply|early EOF|unexpected disconnect|hung up|too slow|(recv|send) failure|unreachable|no route|curl \d+"
)


class Program:
    def __init__(self, context: Context, remote: str, host: str, login: str | None) -> None:
        """`login` is "user:token", for a remote on HTTP."""
        self._context, self._host, self._has_token = context, host, bool(login)
        settings = {"gc.auto": "0", "maintenance.auto": "false", "http.lowSpeedLimit": "1", "http.lowSpeedTime": "60"}
        if login:
            # After a redirect, git would send the header to the new host.
            origin = "/".join(remote.split("/")[:3])
            settings[f"http.{origin}.extraHeader"] = f"Authorization: Basic {b64encode(login.encode()).decode()}"
            settings |= {
                f"http.{remote}.followRedirects": "false",
                f"http.{origin}.followRedirects": "false",
                "credential.helper": "",
            }
        environment = {name: value for name, value in os.environ.items() if not _NOT_PASSED_ON.fullmatch(name)}
        first = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(settings.items(), first):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        if certificates := environment.get("SSL_CERT_FILE"):
            environment.setdefault("GIT_SSL_CAINFO", certificates)
        self._environment = environment | {
            "GIT_CONFIG_COUNT": str(first + len(settings)),
            "GIT_DIR": str(context.folder),
            "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
            "GIT_TERMINAL_PROMPT": "0",
            "GCM_INTERACTIVE": "never",
            "GIT_TRACE_CURL": "1",  # The only way to see Retry-After. It is read here, and goes no further.
            "GIT_TRACE_CURL_NO_DATA": "1",
            "GIT_LITERAL_PATHSPECS": "1",
            "LC_ALL": "C",
        }

    def run(self, *arguments: str) -> bytes:
        """Raises SourceError."""
        tries = 0
        while True:
            status, output, errors = self._once(arguments)
            if not status:
                return output
            asked = re.findall(r"(?i)Recv header: retry-after: *(\d+)", errors)
            said = "\n".join(line for line in errors.splitlines() if not re.match(r"\d\d:\d\d:\d\d\.\d+ ", line))
            if not re.search(r"error: 429|HTTP 429", said) and not asked:
                failure = self._failure(said)
                if failure.cause.code not in ("unreachable", "service_error") or (tries := tries + 1) >= _TRIES - 1:
                    raise failure
                self._context.pause(http.BACKOFF_SECONDS * tries)
                continue
            seconds = min(int(asked[-1]), 86_400) if asked else 2 * 2**tries
            if (tries := tries + 1) >= _TRIES or seconds > _LONGEST_WAIT_SECONDS:
                raise SourceError("rate_limited", seconds=seconds)
            self._context.pause(seconds)

    def start(self, *arguments: str, errors: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        """In a session of its own, so that ssh finds no terminal to ask on."""
        try:
            return subprocess.Popen(
                ["git", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=self._environment,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise SourceError("git_missing") from None

    def _once(self, arguments: tuple[str, ...]) -> tuple[int, bytes, str]:
        deadline = time.monotonic() + (MOST_SECONDS if arguments[0] != "ls-remote" else 120)
        with self.start(*arguments, errors=subprocess.PIPE) as process:
            try:
                while time.monotonic() < deadline:
                    with suppress(subprocess.TimeoutExpired):
                        output, errors = process.communicate(timeout=0.2)
                        return process.returncode, output, errors.decode(errors="replace")
                    self._context.pause(0)
                raise SourceError("git_failed", error="it took too long")
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()

    def _failure(self, said: str) -> SourceError:
        if _REFUSED.search(said):
            is_the_tokens_fault = self._has_token and "not found" not in said
            asks_who = re.search(r"could not read|Authentication failed|error: 401", said)
            return SourceError(
                "token_refused" if is_the_tokens_fault else "needs_sign_in" if asks_who else "git_access"
            )
        if found := re.search(r"returned error: (\d+)|HTTP (5\d\d)", said):
            if (status := int(found[1] or found[2])) < 400:
                return SourceError("git_moved")
            return SourceError("service_error", status=status)
        # What the server says comes first, and might repeat what it was sent.
        lines = [line for line in said.splitlines() if line.strip() and not line.startswith(("remote:", "warning:"))]
        line = re.sub(r"^(fatal|error): (unable to access '[^']*': )?", "", lines[0] if lines else "no message")
        line = line.strip().rstrip(".")[:200]
        if _NO_CONNECTION.search(said):
            return SourceError("unreachable", host=self._host, error=line)
        return SourceError("git_failed", error=line)
