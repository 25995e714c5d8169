"""Reads the company's rates from the spreadsheet that someone keeps.

No layout is assumed. A figure means what its row's labels, its column's headings and the titles above it say together.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Literal

from knowledge.language import currencies
from knowledge.language.dates import Period, month_of
from knowledge.language.errors import NotUnderstood
from knowledge.language.numbers import read_number
from knowledge.language.period_words import Calendar, Said, said_at, said_in_digits
from knowledge.language.periods import place, place_range
from knowledge.language.text import fold
from knowledge.rates.own import ALWAYS, Entry, Kind
from knowledge.readers.sheets import Sheet, read_sheets

MOST_RATES = 200_000

_KINDS: dict[Kind, str] = {
    "ttm": "ttm|仲値",
    "tts": "tts",
    "ttb": "ttb",
    "budget": "budget|plan|assum|予算|想定|計画|前提",
    "booking": "book|internal|house|accounting|corporate|社内|記帳|社定",
}
_RATE = re.compile(r"rate|レート|相場|為替|value|average|avg|closing|平均|月末")
_NO_RATE = re.compile(
    r"%|change|diff|varia|actual|market|forecast|amount|note|comment|remark|updated|approved|^(?:no\.?|#|id)$"
    r"|差|比|実績|実勢|見込|金額|備考|番号|更新|承認"
)
_COLUMNS = {
    "year": r"year|年",
    "fiscal_year": r"fy|(?:fiscal|financial) year|(?:会計|事業)?年度",
    "month": r"month|月|年月|対象年?月|適用年?月|月度",
    "day": r"day|日",
    "date": r"date|period|日付|年月日|期間",
    "from": r"(?:valid |effective )?from|effective(?: date)?|start(?: date)?|(?:適用)?開始日?|適用日",
    "currency": r"currency(?: code| pair)?|ccy|pair|通貨(?:名|コード|ペア)?",
    "units": r"units?|per|(?:通貨)?単位",
}
_FIGURE = re.compile(r"[¥\\$€£@]? ?(\d[\d,.' ]*?) ?(?:円|jpy|yen)?")
_UNITS = re.compile(r"(?<![\d.,/-])(100|1,?000|10,?000)(?![\d.,/-])")
_EITHER_ORDER = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_BLANK = re.compile(r"[-–—ー?*]*|#?n/?a|none|tbd|なし|未定|休[場日業]?|closed|holiday")

Code = Literal[
    "no_rates", "bad_rate", "bad_currency", "bad_date", "unclear_date", "no_year", "two_rates", "too_many_rates"
]


class UnusableRates(Exception):
    def __init__(self, code: Code, **details: str | int) -> None:
        super().__init__(code)
        self.code, self.details = code, details


@dataclass(frozen=True)
class _Label:
    codes: tuple[str, ...] = ()
    times: tuple[Said, ...] = ()
    kind: Kind | None = None
    units: int | None = None
    measure: Literal["average", "closing"] | None = None
    is_per: bool = False

    @property
    def says_something(self) -> bool:
        return bool(self.codes or self.times or self.kind)


def read_own_rates(path: Path, home: str, calendar: Calendar, encoding: str | None = None) -> list[Entry]:
    """A currency that stands alone is priced in `home`. Raises `Unreadable` or `UnusableRates`."""
    found: dict[object, Entry] = {}
    for sheet in read_sheets(path, encoding):
        for row, entry in _SheetReader(sheet, path.stem, home, calendar).entries():
            earlier = found.setdefault(replace(entry, rate=Decimal(0)), entry)
            if earlier.rate != entry.rate:
                raise UnusableRates("two_rates", row=row, pair=f"{entry.base}/{entry.quote}")
            if len(found) > MOST_RATES:
                raise UnusableRates("too_many_rates", most=MOST_RATES)
    if not found:
        raise UnusableRates("no_rates")
    return list(found.values())


class _SheetReader:
    def __init__(self, sheet: Sheet, file_name: str, home: str, calendar: Calendar) -> None:
        self._rows = [[_plain(cell) for cell in row] for row in sheet.rows]
        self._home, self._calendar = home, calendar
        self._titles = [fold(name).replace("_", " ") for name in (sheet.name, file_name)]
        self._headings: dict[int, list[str]] = {}
        self._above: dict[int, str] = {}
        dated = [match for row in self._rows for cell in row if (match := _EITHER_ORDER.fullmatch(cell))]
        self._day_places = {at for match in dated for at in (1, 2) if int(match[at]) > 12}
        for at in (1, 2):  # The first of each month, in either order.
            if not self._day_places and {int(match[at]) for match in dated} == {1} and len({m[0] for m in dated}) > 2:
                self._day_places = {at}

    def entries(self) -> Iterator[tuple[int, Entry]]:
        found: list[tuple[int, Entry, str]] = []
        has_figures = False
        for number, row in enumerate(self._rows, 1):
            filled = {at: cell for at, cell in enumerate(row) if not _BLANK.fullmatch(cell)}
            has_headings = any(map(self._holds_rates, self._headings))
            columns = [at for at in filled if self._holds_rates(at)]
            if any(_FIGURE.fullmatch(filled[at]) for at in columns) and not self._is_heading(filled):
                has_figures = True
                found += self._row(number, filled, columns)
            elif len(set(filled.values())) == 1 and (len(filled) > 1 or not self._headings or min(filled) == 0):
                title = next(iter(filled.values()))
                label = self._label(title, number, is_title=True)
                if not has_figures or not any(said.month for said in label.times):
                    self._titles.insert(0, title)
            elif filled and (not has_headings or self._is_heading(filled)):
                if has_figures or not has_headings:
                    self._headings, self._above, has_figures = {}, {}, False
                self._add_headings(filled)
            elif columns and any(self._is_a_label(filled[at]) for at in filled if at not in columns):
                found += self._row(number, filled, columns)
        yield from _with_their_reach(found)

    def _is_a_label(self, cell: str) -> bool:
        return self._label(cell, 0, is_title=True).says_something

    def _is_heading(self, filled: dict[int, str]) -> bool:
        figures = [cell for cell in filled.values() if _FIGURE.fullmatch(cell)]
        if figures and (len(figures) < 2 or not all(said_in_digits(cell, self._calendar.today) for cell in figures)):
            return False
        naming = [cell for cell in filled.values() if _role(cell) or _RATE.search(cell) or self._is_a_label(cell)]
        is_a_row = self._headings and not any(self._holds_rates(at) and filled[at] in naming for at in filled)
        return bool(naming) and not (is_a_row and any(map(self._holds_rates, self._headings)))

    def _add_headings(self, filled: dict[int, str]) -> None:
        """A heading over several columns is saved in the first of them only."""
        spanning: list[str] = []
        for at in range(max(filled) + 1):
            spanning = self._headings.get(at) or spanning
            if at in filled:
                self._headings[at] = [filled[at], *spanning] if filled[at] not in spanning else spanning

    def _holds_rates(self, column: int) -> bool:
        headings = self._headings.get(column, [])
        if not headings or _role(headings[0]) or any(map(_NO_RATE.search, headings)):
            return False
        return any(_RATE.search(each) or self._is_a_label(each) for each in headings)

    def _row(self, number: int, filled: dict[int, str], columns: list[int]) -> Iterator[tuple[int, Entry, str]]:
        rates = [at for at in columns if not self._is_a_label(filled[at]) or _FIGURE.fullmatch(filled[at])]
        # A label that is left out, or merged downwards, is the one above.
        beside = {at: cell for at, cell in filled.items() if at not in rates}
        self._above = {at: cell for at, cell in self._above.items() if at < min(beside, default=0)} | beside
        labels, roles = [], set()
        for at, cell in sorted(self._above.items()):
            heading = self._headings.get(at, [""])[0]
            if not _NO_RATE.search(heading):
                roles.add(role := _role(heading))
                labels.append(self._label(_with_its_unit(cell, role), number))
            if not _NO_RATE.search(heading) and _NO_RATE.search(cell) and not labels[-1].kind:
                return
        if any(re.fullmatch(r"(?:sub)?total|[合小]?計|average|avg|平均", cell) for cell in beside.values()) and not any(
            each.times for each in labels
        ):
            return
        if unknown := [cell for at, cell in beside.items() if self._names_no_currency(at)]:
            raise UnusableRates("bad_currency", row=number, written=unknown[0])
        if "year" in roles or "fiscal_year" in roles:
            roles.discard("from")
        for at in rates:
            above = [self._label(heading, number, is_title=True) for heading in self._headings[at]]
            titles = [self._label(title, number, is_title=True) for title in self._titles]
            if not any(each.times for each in (*labels, *above)) and roles & {"date", "month", "from"}:
                raise UnusableRates("bad_date", row=number, written=next(iter(beside.values()), ""))
            if entry := self._entry(number, filled[at], [*labels, *above], titles):
                yield number, entry, "from" if "from" in roles else "month" if "month" in roles else ""

    def _names_no_currency(self, column: int) -> bool:
        is_its_column = _role(self._headings.get(column, [""])[0]) == "currency"
        has_code = any(self._label(each, 0, is_title=True).codes for each in self._above.values())
        return is_its_column and not has_code

    def _entry(self, row: int, written: str, near: list[_Label], titles: list[_Label]) -> Entry | None:
        everything = [*near, *titles]
        naming = [label for label in near if set(label.codes) - {self._home}]
        naming = naming or [label for label in titles if set(label.codes) - {self._home}][:1]
        if not naming:
            return None
        codes = list(dict.fromkeys(code for label in near for code in label.codes)) if naming[0] in near else []
        codes = list(naming[0].codes) if len(naming[0].codes) > 1 or len(codes) < 2 else codes
        if len(codes) > 2:
            return None
        base, quote = codes[::-1] if naming[0].is_per and len(codes) > 1 else [*codes, self._home][:2]
        if base == self._home and len(naming[0].codes) < 2:
            base, quote = quote, base
        figure = _FIGURE.fullmatch(written)
        try:
            rate = read_number(figure[1] if figure else written, decimals_expected=True)
        except NotUnderstood as error:
            raise UnusableRates("bad_rate", row=row, written=written) from error
        if not rate:
            return None
        period = self._period(row, near, titles)
        measure = next((label.measure for label in everything if label.measure), None)
        if measure == "closing" and period != ALWAYS:
            period = Period(period.last, period.last)
        kinds = [label.kind for label in everything if label.kind]
        units = next((label.units for label in near if label.units), 1)
        return Entry(base, quote, rate / units, period, next(iter(kinds), None), measure == "average", len(codes) > 1)

    def _period(self, row: int, near: list[_Label], titles: list[_Label]) -> Period:
        times: list[Said] = []
        for said in (said for label in near for said in label.times):
            both = times[-1].joined(said, said.written) if times else None
            times = [*times[:-1], both] if both else [*times, said]
        given = [list(label.times) for label in titles if label.times]
        if not times:
            times = next((each for each in given if not each[0].day or len(each) > 1), [])
        elif not any(said.year or said.within for said in times):
            years = (replace(each[0], month=None, day=None, part=None) for each in given)
            if not (year := next((each for each in years if each.year or each.within), None)):
                raise UnusableRates("no_year", row=row, written=times[0].written)
            times = [year.joined(said, said.written) or said for said in times]
        if not times:
            return ALWAYS
        try:
            times = [replace(said, leaning="fiscal") for said in times]
            return (
                place(times[0], self._calendar)
                if len(times) == 1
                else place_range(times[-2], times[-1], self._calendar)
            ).meant
        except NotUnderstood as error:
            raise UnusableRates("bad_date", row=row, written=str(error.details["written"])) from error

    def _label(self, text: str, row: int, *, is_title: bool = False) -> _Label:
        if (match := _EITHER_ORDER.fullmatch(text)) and len(self._day_places) == 1:
            (day,) = self._day_places
            text = f"{match[3]}-{match[3 - day]}-{match[day]}"
        try:
            return _read_label(text, self._calendar)
        except NotUnderstood as error:
            if is_title:
                return _Label()
            raise UnusableRates(
                "bad_date" if error.reason == "bad_date" else "unclear_date", row=row, written=text
            ) from error


@lru_cache(maxsize=4096)
def _read_label(text: str, calendar: Calendar) -> _Label:
    codes: list[str] = []
    times: list[Said] = []
    at = 0
    while at < len(text):
        word = re.compile(r"[a-z]+|[\d.]+|.").match(text, at)
        assert word
        said = said_at(text, at, calendar) or said_in_digits(word[0], calendar.today)
        name = currencies.name_pattern().match(text, at)
        parts = re.findall("...", word[0].upper()) if len(word[0]) in (3, 6) else []
        if said:
            both = times[-1].joined(said, said.written) if times else None
            times = [*times[:-1], both] if both else [*times, said]
        elif name:
            codes.append(currencies.names()[name["name"]])
        elif parts and word[0] != "all" and currencies.codes().issuperset(parts):
            codes += parts
        at += len(said.written if said else name[0] if name else word[0])
    kinds = [kind for kind, words in _KINDS.items() if re.search(words, text)]
    units = _UNITS.search(text) if codes or "per" in text or "単位" in text else None
    is_closing = any(said.edge == "end" and not said.is_placed for said in times) or "closing" in text
    return _Label(
        codes=tuple(dict.fromkeys(codes)),
        times=tuple(said for said in times if said.is_placed and not re.match("this|last|今|前|先|当", said.written)),
        kind=next(iter(kinds), None),
        units=int(units[1].replace(",", "")) if units else None,
        measure="average" if re.search("average|avg|平均", text) else "closing" if is_closing else None,
        is_per=bool(re.search(r"\bper\b", text)),
    )


def _plain(cell: str) -> str:
    """Excel saves a small rate as 6.05E-03."""
    text = " ".join(fold(cell).split())
    return f"{Decimal(text):f}" if re.fullmatch(r"\d(?:\.\d+)?e[-+]\d\d?", text) else text


def _role(heading: str) -> str:
    return next((role for role, words in _COLUMNS.items() if re.fullmatch(words, heading)), "")


def _with_its_unit(cell: str, role: str) -> str:
    """What a bare number is under its heading."""
    if role == "fiscal_year":
        return re.sub(r"^(\d{4})年?$", r"fy\1", cell)
    if role in ("date", "month", "from") and re.fullmatch(r"[3-6]\d{4}", cell):
        with suppress(OverflowError):  # As Excel counts days.
            return str(date(1899, 12, 30) + timedelta(days=int(cell)))
    if not cell.isdecimal() or (role != "units" and len(cell) > 2):
        return cell
    return {"month": f"{cell}月", "day": f"{cell}日", "units": f"per {cell}"}.get(role, "")


def _with_their_reach(found: Sequence[tuple[int, Entry, str]]) -> Iterator[tuple[int, Entry]]:
    """A rate "from" a day holds until the next. The first of each month, as Excel stores a month, is that month."""
    series: defaultdict[object, list[tuple[int, Entry, str]]] = defaultdict(list)
    for each in found:
        series[replace(each[1], rate=Decimal(0), period=ALWAYS)].append(each)
    for alike in series.values():
        starts = sorted({entry.period.first for _, entry, _ in alike})
        is_monthly = all(start.day == 1 for start in starts)
        for row, entry, role in alike:
            first = entry.period.first
            if entry.period.is_day and role == "from":
                last = next((start - timedelta(days=1) for start in starts if start > first), date.max)
                entry = replace(entry, period=Period(first, last))
            elif entry.period.is_day and is_monthly and (role == "month" or len(starts) > 1):
                entry = replace(entry, period=month_of(first))
            yield row, entry
