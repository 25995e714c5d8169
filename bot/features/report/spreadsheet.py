"""The report as a CSV file for Excel: a row for the whole, and for each day, gap and page."""

import csv
import io

from bot.app.csv_cells import as_text
from bot.features.report.usage import Usage

_COUNTS = ("questions", "private", "answered", "handed_over", "helpful", "not_helpful", "tokens")


def as_csv(usage: Usage) -> bytes:
    text = io.StringIO()
    columns = ("kind", "item", *_COUNTS, "median_hours_to_a_person", "document")
    writer = csv.DictWriter(text, columns, extrasaction="ignore")
    writer.writeheader()
    hours = "" if usage.median_seconds is None else round(usage.median_seconds / 3600, 2)
    whole = {"kind": "total", "item": f"{usage.first} to {usage.last}", "median_hours_to_a_person": hours}
    writer.writerow(whole | dict(usage.total))
    writer.writerows({"kind": "day", "item": day} | dict(counts) for day, counts in usage.days.items())
    writer.writerows({"kind": "gap", "item": as_text(gap.question), "questions": gap.times} for gap in usage.gaps)
    for page in usage.pages:
        named = {"kind": "page", "item": as_text(page.title), "document": as_text(page.document)}
        writer.writerow(named | {"answered": page.used, "not_helpful": page.disputed})
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel reads UTF-8 in the machine's old code page.
