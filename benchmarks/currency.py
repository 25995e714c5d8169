"""Times a report on ten currencies with its chart, against the loopback Frankfurter.

./run python -m benchmarks.currency
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from bot.features.currency.chart import chart
from bot.features.currency.messages import report_message
from graphs.currency.graph import look_up
from graphs.currency.request import Typed
from graphs.currency.state import Services
from knowledge.rates.frankfurter import Frankfurter
from knowledge.rates.store import Rates
from knowledge.store.database import Database
from tests.fakes.frankfurter import FakeFrankfurter, ecb_history

REQUEST = "1000 USD to EUR JPY GBP CHF CNY KRW AUD CAD INR SGD"
RUNS = 7


class TimedFrankfurter(FakeFrankfurter):
    seconds = 0.0

    def handle(self, request):
        start = time.perf_counter()
        reply = super().handle(request)
        self.seconds += time.perf_counter() - start
        return reply


def measure(service, work):
    """The requests made, and the wall and CPU seconds without the service's share."""
    service.requests.clear()
    service.seconds = 0
    wall, cpu = time.perf_counter(), cpu_seconds()
    work()
    return len(service.requests), time.perf_counter() - wall - service.seconds, cpu_seconds() - cpu


def cpu_seconds():
    """Of this thread and of finished commands. The service runs in other threads."""
    return time.thread_time() + os.times().children_user + os.times().children_system


def in_the_bot(service, folder):
    database = Database(folder)
    rates = Rates(database, Frankfurter(service.url, "ECB"))
    services = Services(rates.read, "ECB", (), lambda: max(ecb_history()))

    def report():
        outcome = look_up(Typed(text=REQUEST), "en", services)
        assert len(outcome.pairs) == 10 and report_message(outcome, [], "en").pages() and chart(outcome)

    cold, stored = measure(service, report), measure(service, report)
    database.close()
    return cold, stored


def in_the_terminal(service, folder):
    folder.mkdir()
    (folder / "jibiki.toml").write_text(f'[endpoints]\nfrankfurter = "{service.url}"', encoding="utf-8")
    command = [sys.executable, "-m", "bot", "fx", REQUEST, "--chart", "chart.png"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("JIBIKI_", "OPENAI_"))}
    return measure(
        service, lambda: subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    )


def main():
    with TimedFrankfurter() as service, tempfile.TemporaryDirectory() as folder:
        cold, stored = zip(*(in_the_bot(service, Path(folder) / f"bot{run}") for run in range(RUNS)), strict=True)
        terminal = [in_the_terminal(service, Path(folder) / f"terminal{run}") for run in range(3)]
    print("| Case | Requests | Median s | Slowest s | Median CPU s |\n|---|---|---|---|---|")
    for case, runs in (("Bot, empty store", cold), ("Bot, rates stored", stored), ("`jibiki fx`, first run", terminal)):
        requests, wall, cpu = zip(*runs, strict=True)
        print(f"| {case} | {max(requests)} | {median(wall):.2f} | {max(wall):.2f} | {median(cpu):.2f} |")
    print(f"Load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
