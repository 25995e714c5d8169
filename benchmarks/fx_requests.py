"""Prints the reply to each request in a JSONL file of {"id", "text", "via": "command" | "mention"}.

./run python -m benchmarks.fx_requests FILE [--today 2026-11-24] [--own-rates FILE] [--guest] [--brief]

The rates are the ECB's, up to 23 November 2026, from the loopback Frankfurter. TWD, VND and AED are made up. The
company keeps its books in yen, its year ends in March, and it has no chat model.
A mention shows what the rates tool quotes.
"""

import argparse
import json
import tempfile
from datetime import date
from decimal import Decimal
from pathlib import Path

from bot.features.currency import phrasing
from bot.features.currency.exposure import VendorExposure
from bot.features.currency.messages import rates_message
from bot.features.currency.spreadsheet import as_file
from bot.features.currency.tool import gather_rates
from graphs.answer.question import Question
from graphs.currency.alerts import asks_for_alert, set_up
from graphs.currency.graph import look_up
from graphs.currency.own_rates import Books
from graphs.currency.request import Refusal, Refused, Typed
from graphs.currency.scan import language_of_request
from graphs.currency.state import Services
from knowledge.audience import OUTSIDERS, STAFF
from knowledge.language.period_words import Calendar
from knowledge.rates.frankfurter import Frankfurter
from knowledge.rates.own_file import read_own_rates
from knowledge.rates.providers import Providers
from knowledge.store.database import Database
from knowledge.watchlist.vendor import Money, Vendor
from tests.fakes.frankfurter import FakeFrankfurter
from tests.fakes.slack import shown

SPEND = {
    "Acme": ("USD", 1_000_000),
    "Borealis": ("USD", 250_000),
    "Corvid": ("EUR", 400_000),
    "Daiki": ("JPY", 90_000_000),
}
VENDORS = [
    Vendor(name=name, currency=code, spend=(Money(amount=Decimal(amount), currency=code),))
    for name, (code, amount) in SPEND.items()
]


def by_command(text, services):
    language = language_of_request(text, "en")
    if asks_for_alert(text):
        try:
            return f"ALERT SET: {phrasing.watched(set_up(text, services)[0], language)}"
        except Refusal as refusal:
            return f"REFUSED: {phrasing.explain(refusal.refused, language)}"
    outcome = look_up(Typed(text=text), language, services)
    if isinstance(outcome, Refused):
        return f"REFUSED: {phrasing.explain(outcome, language)}"
    reply = shown({"blocks": rates_message(outcome, [], language).blocks})
    has_file = outcome.kind == "sheet" and outcome.request.file
    return f"{reply}\n[by direct message: {as_file(outcome, language)[0]}]" if has_file else reply


def by_mention(text, services, audience):
    exposure = VendorExposure(lambda: VENDORS, "JPY", services.read_rates)
    parts = Question(text=text, audience=audience).parts().values()
    found = dict.fromkeys(each for part in parts for each in gather_rates(services, exposure, part, audience))
    return (
        "\n".join(f"{each.text}\n[{each.title}]" + "\n[with its file]" * bool(each.files) for each in found)
        or "WENT TO THE DOCUMENTS"
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("--today", type=date.fromisoformat, default=date(2026, 11, 24))
    parser.add_argument("--own-rates", type=Path)
    parser.add_argument("--guest", action="store_true")
    parser.add_argument("--brief", action="store_true", help="Only the first line of each reply.")
    given = parser.parse_args()
    own = read_own_rates(given.own_rates, "JPY", Calendar(given.today, 3)) if given.own_rates else []
    with FakeFrankfurter() as service, tempfile.TemporaryDirectory() as folder:
        service.add_second_provider()
        database = Database(Path(folder))
        rates = Providers(database, Frankfurter(service.url, "ECB"), Frankfurter(service.url, "BDI"))
        books = None if given.guest else Books(lambda: own, lambda: VENDORS)
        services = Services(rates.read, "ECB", ("USD", "EUR", "JPY"), lambda: given.today, None, "JPY", 3, books)
        for number, line in enumerate(filter(str.strip, given.file.read_text(encoding="utf-8").splitlines()), 1):
            case = json.loads(line)
            if case["via"] == "mention":
                reply = by_mention(case["text"], services, OUTSIDERS if given.guest else STAFF)
            else:
                reply = by_command(case["text"], services)
            name = f"{case.get('id', number)} ({case['via']}) {case['text']}"
            print(f"{name}  ==>  {reply.splitlines()[0][:150]}" if given.brief else f"=== {name}\n{reply}\n")
        database.close()


if __name__ == "__main__":
    main()
