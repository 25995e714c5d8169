from bot.features.currency.layout import lay_out
from graphs.currency.outcome import Note
from graphs.currency.own_rates import Books
from knowledge.watchlist.vendor import Money, Vendor
from tests.fakes.server import Response


def test_an_outage_is_not_taken_for_a_vendors_currency_that_is_not_published(ask, frankfurter):
    books = Books(list, lambda: [Vendor(name="Acme", currency="USD", spend=(Money(amount=1000, currency="USD"),))])
    ask("USD/JPY average for October 2026")
    frankfurter.failure = Response(b"", 503)
    assert ask("our exposure to USD", books=books).reason == "service_down"


def test_many_jumps_do_not_crowd_out_a_currency_that_is_missing(ask):
    sheet = ask("USD/JPY monthly FY2025")
    jump = Note(reason="jump", details={"pair": "USD/JPY", "date": sheet.rows[0].end_date, "change": "+12%"})
    missing = Note(reason="not_published", details={"provider": "ECB", "codes": "VND"})
    parts = lay_out(sheet.model_copy(update={"notes": (*[jump] * 30, missing)}), "en")
    warnings = [part.text for part in parts if getattr(part, "style", "") == "warning"]
    assert "VND" in warnings[-1] and len(warnings) == 11
