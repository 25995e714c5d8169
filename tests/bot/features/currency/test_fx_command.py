import csv
import json
import time
import warnings
from datetime import date

import openpyxl
import pytest
from PIL import Image
from typer.testing import CliRunner

from bot.cli.app import app
from bot.features.currency import demo
from knowledge.errors import JibikiError
from tests.fakes.frankfurter import ecb_history
from tests.fakes.server import Response


@pytest.fixture
def fx(frankfurter, configure):
    def run(*arguments, **settings):
        configure(**settings)
        return CliRunner().invoke(app, ["fx", *arguments], catch_exceptions=False).stdout

    return run


def test_json_has_the_rate_the_amount_and_the_history(fx):
    report = json.loads(fx("USD", "JPY", "TWD", "--amount", "1,000", "--date", "2025-12-25", "--json"))
    assert [report[key] for key in ("base", "date", "provider", "missing")] == ["USD", "2025-12-24", "ECB", ["TWD"]]
    (yen,) = report["rates"]
    assert (yen["currency"], yen["rate"], yen["amount"]) == ("JPY", 155.96, 155960)
    assert [then["period"] for then in yen["history"]] == ["3m", "1y", "3y"]
    assert yen["history"][2] == {"period": "3y", "date": "2022-12-23", "rate": 132.612, "change_percent": 17.61}


def test_negative_amount_is_not_taken_for_an_option(fx):
    assert json.loads(fx("-100", "usd", "jpy", "--date", "2025-12-25", "--json"))["rates"][0]["amount"] == -15596


def test_japanese_request_gets_a_japanese_report_and_a_chart_with_every_glyph(fx):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        shown = fx("2025年12月24日の100ドルは何円", "--chart", "yen.png")
    assert "100.00 USD = 15,596 JPY" in shown and "出典: ECB" in shown
    assert len(Image.open("yen.png").getcolors(10**6)) > 100


@pytest.mark.parametrize("request_", ["eur usd 1999-01-04", "eur bgn isk dkk 2018-02-01"])
def test_chart_takes_a_single_day_and_a_pegged_currency(fx, request_):
    fx(request_, "--chart", "odd.png")
    assert Image.open("odd.png").format == "PNG"


def test_csv_is_as_excel_wants_it(fx, tmp_path):
    fx("IDR", "USD", "--date", "2026-01 2026-02", "--csv", "books.csv", language="ja")
    content = (tmp_path / "books.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf") and content.count(b"\r\n") == 3
    heading, january, _ = csv.reader(content.decode("utf-8-sig").splitlines())
    assert heading[5:7] == ["月末レート", "月中平均"]
    assert january == ["2026", "1", "IDR", "USD", "2026-01-30", "0.0000595652", "0.0000594127", "21", "確定", "ECB"]


def test_settings_choose_the_provider_and_the_usual_currencies(fx, frankfurter):
    frankfurter.publish(date(2026, 1, 5), "CBC", USD=1.25, TWD=40)
    assert "1 USD = 32.0000 TWD" in fx("2026-01-05", fx={"provider": "cbc", "currencies": "usd, twd"})


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({"currencies": ["USD", "YEN"]}, 'fx.currencies: "YEN" is not an ISO currency code; did you mean JPY'),
        ({"currencies": ["USD", "usd"]}, "list 2 to 30 currencies"),
        ({"provider": "ECB,BOJ"}, "not the key of one Frankfurter provider"),
    ],
)
def test_bad_settings_name_the_cause(fx, section, cause):
    with pytest.raises(JibikiError, match=cause):
        fx(fx=section)


def test_refusal_is_one_line_and_a_failure(jibiki, frankfurter, configure):
    configure()
    result = jibiki("fx", "USD", "XYZ")
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert "XYZ" in result.stderr and frankfurter.requests == []


def test_demo_is_live_when_the_service_answers(frankfurter, make_core, capsys):
    demo.show(make_core(synced=False))
    shown = capsys.readouterr().out
    assert "Source: ECB" in shown and "sample" not in shown


@pytest.mark.parametrize("trouble", ["refuses", "hangs"])
def test_demo_falls_back_to_a_sample_that_says_it_is_one(frankfurter, make_core, capsys, monkeypatch, trouble):
    monkeypatch.setattr(demo, "PATIENCE_SECONDS", 0.2)
    frankfurter.failure = Response({}, 403)
    if trouble == "hangs":
        monkeypatch.setattr(frankfurter, "handle", lambda request: time.sleep(5))
    demo.show(make_core(synced=False))
    shown = capsys.readouterr().out
    assert "sample of 23 Nov 2026" in shown and "1 USD = 159.073 JPY" in shown and "3 years ago" in shown


def test_demo_sample_is_what_the_ecb_published():
    assert all(ecb_history()[day][code] == rate for code, days in demo.SAMPLE.items() for day, rate in days.items())


def test_workbook_has_numbers_and_the_pairs_side_by_side(fx):
    fx("quarterly USD/JPY EUR/JPY FY2025", "--excel", "books.xlsx", "--chart", "books.png", fx={"year_end_month": 3})
    book = openpyxl.load_workbook("books.xlsx")
    assert book.sheetnames == ["All rates", "Closing", "Average"]
    closing = list(book["Closing"].values)
    assert (closing[0], closing[-1][:2]) == (("Closing", "USD/JPY", "EUR/JPY"), ("2026-01..2026-03", 159.497))
    assert Image.open("books.png").format == "PNG"


def test_each_rate_in_json_has_its_own_base(fx):
    rates = json.loads(fx("USD/JPY EUR/GBP 2026-03-31", "--json"))["rates"]
    assert [(rate["base"], rate["currency"]) for rate in rates] == [("USD", "JPY"), ("EUR", "GBP")]
