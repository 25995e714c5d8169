"""Monthly rates as a CSV file for Excel."""

import csv
import io

from bot.features.currency import phrasing
from graphs.currency.outcome import MonthlyTable
from knowledge.language.text import Language

# Year and month stand apart, because Excel turns 2026-01 into a day.
_COLUMNS = ("year", "month", "base", "currency", "end_date", "end_rate", "average", "days", "status", "source")


def as_csv(table: MonthlyTable, language: Language) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(phrasing.headings(_COLUMNS, language))
    for month in table.months:
        end = month.end_date
        rates = (f"{month.end_rate:f}", f"{month.average:f}")
        about = (month.days, phrasing.status(month, language), table.provider)
        writer.writerow((end.year, end.month, table.base, month.currency, end, *rates, *about))
    # Without the mark, Excel reads UTF-8 in the machine's old code page.
    return text.getvalue().encode("utf-8-sig")


def file_name(table: MonthlyTable) -> str:
    ends = [month.end_date for month in table.months]
    return f"rates-{table.base}-{min(ends):%Y-%m}-to-{max(ends):%Y-%m}.csv"
