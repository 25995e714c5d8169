"""Finds quantities in prose: a number with its unit or currency, or with what it counts. The text is folded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from knowledge.language.amounts import unit_in
from knowledge.language.numbers import ORDINAL, ORDINALS, SCALES, find_numbers, ordinal_value
from knowledge.language.terms import terms
from knowledge.language.text import Span
from knowledge.language.times import blank
from knowledge.language.units import DAY, MONTHS, Measure, currency_before, is_money, unit_at

_HALF = Fraction(1, 2)
_PERIOD = r"(?:(?:business|working|calendar) )?(?:minute|hour|day|night|week|fortnight|month|quarter|year|decade)"
_SHARES = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4}
_KANJI = {kanji: value for value, kanji in enumerate("一二三四五六七八九十", 1)}
# Numbers that are spelt without a numeral. A writer may use those that are loose without meaning a figure.
_IDIOMS: list[tuple[str, list[Measure], bool]] = [
    (
        r"24\s?[/x×]\s?7(?:/365)?|a?round[- ]the[- ]clock|24時間365日|年中無休",
        [("seconds", DAY), ("count", Fraction(7)), ("seconds", 7 * DAY), ("seconds", 365 * DAY)],
        False,
    ),
    (r"\btime[- ]and[- ]a[- ]half", [("ratio", 3 * _HALF), ("ratio", _HALF)], False),
    (r"\b(?:a )?quarter(?: of an |-)hour", [("seconds", Fraction(900))], False),
    (r"\bhalf (?:a|of one) percent", [("ratio", Fraction(1, 200))], False),
    (r"\bevery (?:other|second) year|隔年|\bbiennial(?:ly)?", [("months", Fraction(24))], False),
    (r"\bevery (?:other|second) month|隔月", [("months", Fraction(2))], False),
    (r"\b(?:two|2)[- ](?:factor|step)|\b2fa\b|[二2](?:段階|要素)", [("count", Fraction(2))], True),
    (r"(?<!and )(?<!and a )\b(?:an? )?half[- ](?:an )?hour", [("seconds", Fraction(1800))], False),
    (
        r"(?<!and )(?<!and a )\b(?:a )?half[- ](?:a )?days?|半日|(?<![年月間日])半休(?![職業])",
        [("seconds", DAY / 2)],
        True,
    ),
    (r"(?<!and )(?<!and a )\b(?:a )?half[- ](?:a )?year\b|半年|(?<![四上下])半期", [("months", Fraction(6))], False),
    (r"\bhalf a million", [("count", Fraction(500_000))], False),
    (r"\bhalf a dozen", [("count", Fraction(6))], False),
    (r"(?<!and a )(?<!first )(?<!second )\bhalf\b|半額|半分|半数|折半", [("ratio", _HALF)], True),
    (r"\bin full\b|\bfully?\b|\bentire\b|全額|満額", [("ratio", Fraction(1))], True),
    (r"\b(?:twice|double[ds]?)\b|倍額", [("count", Fraction(2)), ("ratio", Fraction(2))], True),
    (r"\btriple\b", [("count", Fraction(3)), ("ratio", Fraction(3))], True),
    (r"\bonce(?= (?:an?|per|every|each)\b)|\ba single\b|ひとつ|一つ|ひとり", [("count", Fraction(1))], True),
    (r"\b(?:both|pair|couple)\b|ふたつ|二つ|ふたり|両方", [("count", Fraction(2))], True),
    (r"三つ", [("count", Fraction(3))], True),
]
_IDIOM_PATTERNS = [(re.compile(spelling), frozenset(measures), is_loose) for spelling, measures, is_loose in _IDIOMS]
_FRACTION = re.compile(
    rf"\b(?P<count>{'|'.join(_COUNTS)})[- ](?P<share>{'|'.join(_SHARES)})s?\b(?<!and a half)"
    r"(?:(?<!a third)(?<!a quarter)(?<!a fourth)(?<!a fifth)(?<!a half)|(?= of\b))"
    r"|(?P<below>\d+|[二三四五六八九十])分の(?P<above>\d+|[一二三四])"
    r"|(?<![\d/])(?<!\d )(?P<top>[1-3])/(?P<bottom>[2-4])(?![\d/])"
)
_ONE_PERIOD = re.compile(rf"\b(?:an?|one full) (?:full |whole )?(?={_PERIOD}\b)")
_ORDINAL = re.compile(rf"{ORDINAL}(?![- ]part(?:y|ies))")
_AND_A_HALF = re.compile(r" and a half| 1/2|半(?![ば額分])")
_MODIFIERS = re.compile(
    r"(?:[- ](?!(?:of|per|an?|each|every|in|on|for|to|and|or|the|this|at|by|times|is"
    r"|are)\b)[a-z]+){1,3}?[- ](?=(?:business |working )?(?:day|hour|minute|week|month|year|night|mile)s?\b)"
)
_JOINS_A_RANGE = re.compile(r"\s?(?:[-–—~〜]|to|or|and|から)\s?")
_NOUN = re.compile(r"(?:[- ][a-z]+){1,3}|[人名回件個台枚社階条項章点本冊部通室席桁]|文字")
_ENDS_A_NOUN = re.compile("per|each|every|after|before|until|unless|without|within|while|during|must|may|max|only")
_IN_BUSINESS_DAYS = re.compile(r"営業日(?:で|ベース|換算)|土日祝?日?を除|excluding weekends")
_AN_ALLOWANCE = re.compile(r"['’]?(?: of)? (?:\w+ ){0,2}(?:leave|vacation|holiday|pto|off)\b")


@dataclass(frozen=True)
class Quantity:
    figure: Fraction | None
    """As written, before its unit."""
    measures: frozenset[Measure]
    """All that it may mean. A bare number is a `count`."""
    span: Span
    counted: frozenset[str] = frozenset()
    """The stems of the words that follow a count."""
    is_loose: bool = False
    """A word such as "one" or "half", which is often no figure at all."""

    @property
    def dimensions(self) -> set[str]:
        return {"money" if is_money(dimension) else dimension for dimension, _ in self.measures}


def find_quantities(text: str) -> list[Quantity]:
    found = []
    for match in _FRACTION.finditer(text):
        found.append(_fraction(match))
        text = blank(text, found[-1].span)
    for pattern, measures, is_loose in _IDIOM_PATTERNS:
        for match in pattern.finditer(text):
            found.append(Quantity(None, measures, match.span(), is_loose=is_loose))
            text = blank(text, match.span())
    numbers = [(Fraction(ordinal_value(match[0])), match.span()) for match in _ORDINAL.finditer(text)]
    cardinals = _ORDINAL.sub(lambda match: "\0" * len(match[0]), text)
    numbers += [(Fraction(number.value), (number.start, number.end)) for number in find_numbers(cardinals)]
    numbers += [(Fraction(1), (match.start(), match.end() - 1)) for match in _ONE_PERIOD.finditer(text)]
    read = [_with_unit(text, figure, span) for figure, span in sorted(numbers, key=lambda number: number[1])]
    return sorted([*found, *_joined(text, _with_ranges(text, read))], key=lambda each: each.span)


def _fraction(match: re.Match[str]) -> Quantity:
    spelt = _COUNTS | _SHARES | _KANJI
    above, below = (spelt.get(word) or int(word) for word in match.groups() if word)
    share = Fraction(below, above or 1) if match["below"] else Fraction(above, below)
    gap = re.compile(" of an? | ?").match(match.string, match.end())
    units, end = unit_at(match.string, gap.end() if gap else match.end())
    if units:
        return Quantity(share, frozenset((name, size * share) for name, size in units), (match.start(), end))
    return Quantity(share, frozenset({("ratio", share)}), match.span())


def _with_unit(text: str, figure: Fraction, span: Span) -> Quantity:
    written = text[span[0] : span[1]]
    named, start = currency_before(text, span[0])
    end = span[1] + text.startswith(")", span[1]) * text.endswith("(", 0, span[0])
    if suffix := re.compile(r"(?:st|nd|rd|th)\b").match(text, end):
        end = suffix.end()
    if half := _AND_A_HALF.match(text, end):
        figure, end = figure + _HALF, half.end()
    units, unit_end = _unit_after(text, end)
    if "EUR" in named and re.fullmatch(r"[1-9]\d{0,2}\.\d00", written):  # Much of Europe groups digits with a point.
        figure *= 1000
    if named:  # In "$50 CAD" the code says which dollar.
        narrowed = [unit for unit in units if unit[0] in named]
        units, unit_end = (narrowed, unit_end) if narrowed else ([(code, Fraction(1)) for code in named], end)
    if units and (half := _AND_A_HALF.match(text, unit_end)):
        figure, unit_end = figure + _HALF, half.end()
    if not units:
        return _count(text, figure, (start, end), written, is_ordinal=bool(suffix or re.fullmatch(ORDINAL, written)))
    measures = {*((name, size * figure) for name, size in units), *_other_readings(text, figure, end, unit_end, units)}
    is_loose = written in ("a", "an", "first", "一") or (figure == 1 and ("count", Fraction(1)) in units)
    return Quantity(figure, frozenset(measures), (start, unit_end), is_loose=is_loose)


def _count(text: str, figure: Fraction, span: Span, written: str, *, is_ordinal: bool) -> Quantity:
    noun = match[0] if (match := _NOUN.match(text, span[1])) else ""
    counter = "" if noun.isascii() else noun
    counted = _counted(noun)
    measures = {("count", figure), *([("day of month", figure)] if is_ordinal else [])}
    if not counted:
        measures |= {(name, size * figure) for name, size in _unit_of_cell(text, span[0])}
    is_loose = written in ("one", "zero", *ORDINALS[:3]) or (figure == 1 and bool(counter))
    return Quantity(figure, frozenset(measures), (span[0], span[1] + len(counter)), counted, is_loose)


def _unit_after(text: str, position: int) -> tuple[list[Measure], int]:
    units, end = unit_at(text, position + text.startswith((" ", "-"), position))
    if not units and (modifiers := _MODIFIERS.match(text, position)):
        units, end = unit_at(text, modifiers.end())
    return units, end


def _other_readings(text: str, figure: Fraction, start: int, end: int, units: list[Measure]) -> Iterator[Measure]:
    unit = text[start:end].strip()
    if unit == "日" and not re.compile("以[内上下]|前|後|分|連続").match(text, end):
        yield "day of month", figure
    if ("seconds", DAY) in units and _IN_BUSINESS_DAYS.search(text):
        yield "business days", figure
    if ("business days", Fraction(1)) in units and _AN_ALLOWANCE.match(
        text, end
    ):  # Leave is only ever taken on working days.
        yield "seconds", figure * DAY
    if ("ratio", Fraction(1)) in units and 1 < figure < 2:  # 1.25 times the wage is a premium of 25%.
        yield "ratio", figure - 1
    for length, in_a_year in ((DAY, 365), (7 * DAY, 52)):
        if ("seconds", length) in units and figure % in_a_year == 0:
            yield "months", 12 * figure / in_a_year


def _counted(words: str) -> frozenset[str]:
    if not words.isascii():
        return frozenset({words.replace("名", "人")})
    stems = [[] if _ENDS_A_NOUN.fullmatch(word) else terms(word) for word in re.findall("[a-z]+", words)]
    return frozenset(stem[0] for stem in stems[: stems.index([]) if [] in stems else None])


def _unit_of_cell(text: str, position: int) -> list[Measure]:
    """A table gives the unit in the column's name: "Limit (JPY): 14,000"."""
    label = re.search(r"([^|\n]{1,60}): $", text[max(position - 62, 0) : position])
    if not label:
        return []
    money = unit_in(label[1])
    if money.currencies:
        return [(code, Fraction(money.scale)) for code in money.currencies]
    starts = re.finditer(rf"(?<![a-z])[a-z]{{3}}|(?<=\()[^)]|%|日(?=数)|時間(?=数)|年(?=数)|{MONTHS}", label[1])
    return [unit for start in starts for unit in unit_at(label[1], start.start())[0]]


def _with_ranges(text: str, read: list[Quantity]) -> list[Quantity]:
    """In "3 to 5 days" and "$10-20" one unit serves both ends."""
    for at in range(len(read) - 1):
        one, other = read[at], read[at + 1]
        between = text[one.span[1] : other.span[0]]
        if between in (" in ", " out of ") and one.figure and other.figure and one.dimensions == {"count"}:
            read[at] = replace(one, measures=one.measures | {("ratio", one.figure / other.figure)})
        if _JOINS_A_RANGE.fullmatch(between) or between == " (":
            for bare, full, place in ((one, other, at), (other, one, at + 1)):
                if bare.dimensions == {"count"} and not bare.counted and bare.figure is not None and full.figure:
                    scaled = {(name, size * bare.figure / full.figure) for name, size in full.measures}
                    if place == at or "money" in full.dimensions:
                        read[place] = replace(bare, measures=frozenset(scaled), counted=full.counted)
            read[at] = _with_scale_of(text, read[at], other)
    return read


def _with_scale_of(text: str, first: Quantity, last: Quantity) -> Quantity:
    """ "$80-100k" starts at 80,000."""
    scale = re.search(r"\d ?(k|m|million|万|億)(?![a-z])", text[last.span[0] : last.span[1]])
    if not (scale and first.figure and last.figure and first.figure * SCALES[scale[1]] < last.figure):
        return first
    return replace(first, measures=first.measures | {(name, size * SCALES[scale[1]]) for name, size in first.measures})


def _joined(text: str, read: list[Quantity]) -> list[Quantity]:
    """ "1 hour 30 minutes", 1年6か月 and 2割5分 are each one quantity."""
    joined: list[Quantity] = []
    for each in read:
        last = joined[-1] if joined else None
        if last and text[last.span[1] : each.span[0]] in ("", " ", " and ") and last.figure and each.figure:
            larger, smaller = dict(last.measures), dict(each.measures)
            if text.endswith("割", 0, last.span[1]) and text.endswith("分", 0, each.span[1]):
                smaller = {"ratio": each.figure / 100}
            sums = {
                (name, larger[name] + smaller[name])
                for name in ("seconds", "months", "ratio")
                if name in larger and name in smaller and smaller[name] < larger[name] / last.figure
                if larger[name] / last.figure != DAY  # 1日8時間 is eight hours a day.
                if larger[name] / last.figure != 7 * DAY
            }
            if sums:
                joined[-1] = Quantity(None, frozenset(sums), (last.span[0], each.span[1]))
                continue
        joined.append(each)
    return joined
