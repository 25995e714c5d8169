"""A rate sheet as a CSV file or an Excel workbook."""

import csv
import io
from datetime import date
from decimal import Decimal

from bot.features.currency import phrasing
from bot.features.currency.layout import sheet_columns
from bot.wording import say
from graphs.currency.outcome import Sheet
from knowledge.language.text import Language

Cell = str | int | date | Decimal | None


def as_file(sheet: Sheet, language: Language) -> tuple[str, bytes]:
    """Its name and its content."""
    bases = {row.base for row in sheet.rows}
    first, last = min(row.period.first for row in sheet.rows), max(row.end_date for row in sheet.rows)
    name = f"rates-{bases.pop() + '-' if len(bases) == 1 else ''}{first:%Y-%m}-to-{last:%Y-%m}"
    if sheet.request.file == "xlsx":
        return f"{name}.xlsx", as_workbook(sheet, language)
    return f"{name}.csv", as_csv(sheet, language)


def as_csv(sheet: Sheet, language: Language) -> bytes:
    text = io.StringIO()
    rows = _rows(sheet, language)
    csv.writer(text).writerows([f"{cell:f}" if isinstance(cell, Decimal) else cell for cell in row] for row in rows)
    # Without the mark, Excel reads UTF-8 in the machine's old code page.
    return text.getvalue().encode("utf-8-sig")


def as_workbook(sheet: Sheet, language: Language) -> bytes:
    """The rows of the CSV file, and then each measure with the pairs side by side."""
    import xlsxwriter

    pages = {say(language, "currency.page_of_rows"): _rows(sheet, language)}
    pairs = list(dict.fromkeys(f"{row.base}/{row.currency}" for row in sheet.rows))
    for heading, values in list(sheet_columns(sheet, language).items())[: len(sheet.request.measures)]:
        grid: dict[str, dict[str, Cell]] = {}
        for row, value in zip(sheet.rows, values, strict=True):
            grid.setdefault(phrasing.period_code(row.period), {})[f"{row.base}/{row.currency}"] = value
        pages[heading] = [[heading, *pairs], *([name, *map(grid[name].get, pairs)] for name in sorted(grid))]
    content = io.BytesIO()
    with xlsxwriter.Workbook(
        content, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    ) as book:
        heading_style, day_style = (
            book.add_format({"bold": True, "bottom": 1}),
            book.add_format({"num_format": "yyyy-mm-dd"}),
        )
        by_places = [book.add_format({"num_format": f"#,##0.{'0' * places}".rstrip(".")}) for places in range(16)]
        for name, rows in pages.items():
            page = book.add_worksheet(name)
            page.write_row(0, 0, rows[0], heading_style)
            for number, cells in enumerate(rows[1:], 1):
                for column, cell in enumerate(cells):
                    if isinstance(cell, Decimal):
                        page.write_number(
                            number, column, cell, by_places[min(max(-int(cell.as_tuple().exponent), 0), 15)]
                        )
                    else:
                        page.write(number, column, cell, day_style if isinstance(cell, date) else None)
            page.freeze_panes(1, 0)
            page.set_column(0, len(rows[0]) - 1, 16)
    return content.getvalue()


def _rows(sheet: Sheet, language: Language) -> list[list[Cell]]:
    columns, by_month = sheet_columns(sheet, language), sheet.request.step == "month"
    # Year and month stand apart, because Excel turns 2026-01 into a day.
    before = phrasing.headings(
        (*(("year", "month") if by_month else ("from", "to")), "base", "currency", "end_date"), language
    )
    rows: list[list[Cell]] = [[*before, *columns, *phrasing.headings(("days", "status", "source"), language)]]
    for at, row in enumerate(sheet.rows):
        first, last = row.period.first, row.period.last
        when: list[Cell] = [last.year, last.month] if by_month else [first, last]
        figures = [values[at] for values in columns.values()]
        rows.append(
            [
                *when,
                row.base,
                row.currency,
                row.end_date,
                *figures,
                row.days,
                phrasing.status(row, language),
                row.provider,
            ]
        )
    return rows
