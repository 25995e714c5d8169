"""Times a report on ten currencies and a sheet of ten pairs, with their charts, against the loopback Frankfurter.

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
from bot.features.currency.messages import rates_message
from bot.features.currency.sheet_chart import sheet_chart
from bot.features.currency.spreadsheet import as_file
from graphs.currency.graph import look_up
from graphs.currency.request import Typed
from graphs.currency.state import Services
from knowledge.rates.frankfurter import Frankfurter
from knowledge.rates.providers import Providers
from knowledge.store.database import Database
from tests.fakes.frankfurter import FakeFrankfurter, ecb_history

REQUEST = "1000 USD to EUR JPY GBP CHF CNY KRW AUD CAD INR SGD"
SHEET = "USD EUR GBP CHF CNY KRW AUD CAD INR SGD in JPY monthly last 36 months excel"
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


def report(services):
    outcome = look_up(Typed(text=REQUEST), "en", services)
    assert len(outcome.pairs) == 10 and rates_message(outcome, [], "en").pages() and chart(outcome)


def sheet(services):
    outcome = look_up(Typed(text=SHEET), "en", services)
    assert len(outcome.rows) == 360 and rates_message(outcome, [], "en").pages()
    assert as_file(outcome, "en") and sheet_chart(outcome)


def in_the_bot(service, folder, work):
    database = Database(folder)
    rates = Providers(database, Frankfurter(service.url, "ECB"))
    services = Services(rates.read, "ECB", ("USD", "JPY"), lambda: max(ecb_history()))
    cold, stored = (measure(service, lambda: work(services)) for _ in range(2))
    database.close()
    return cold, stored


def in_the_terminal(service, folder, *words):
    folder.mkdir(exist_ok=True)
    (folder / "jibiki.toml").write_text(f'[endpoints]\nfrankfurter = "{service.url}"', encoding="utf-8")
    command = [sys.executable, "-m", "bot", "fx", *words]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("JIBIKI_", "OPENAI_"))}
    return measure(
        service, lambda: subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    )


def main():
    with TimedFrankfurter() as service, tempfile.TemporaryDirectory() as folder:
        cases = {}
        for work in (report, sheet):
            name = work.__name__.capitalize()
            runs = (in_the_bot(service, Path(folder) / f"{name}{run}", work) for run in range(RUNS))
            cases[f"{name}, empty store"], cases[f"{name}, rates stored"] = zip(*runs, strict=True)
        folders = [Path(folder) / f"terminal{run}" for run in range(3)]
        cases["`jibiki fx`, the report, first run"] = [
            in_the_terminal(service, each, REQUEST, "--chart", "chart.png") for each in folders
        ]
        cases["`jibiki fx usd jpy`, rates stored"] = [in_the_terminal(service, each, "usd jpy") for each in folders]
    print("| Case | Requests | Median s | Slowest s | Median CPU s |\n|---|---|---|---|---|")
    for case, runs in cases.items():
        requests, wall, cpu = zip(*runs, strict=True)
        print(f"| {case} | {max(requests)} | {median(wall):.2f} | {max(wall):.2f} | {median(cpu):.2f} |")
    print(f"Load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
