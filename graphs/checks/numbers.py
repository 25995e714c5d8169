"""Finds the numbers in a text, so that code can tell whether a model made one up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from knowledge.language.dates import MONTH_ABBREVIATION, MONTH_NAME, MONTHS, month_number
from knowledge.language.numbers import ORDINALS, find_numbers
from knowledge.language.text import fold

_UNITS = {"hour": "時間", "day": "日", "night": "泊", "week": "週", "month": "[かヶカ]月", "year": "年", "person": "人"}

# "March", "may" and the abbreviations are also ordinary words, so they count only where a date would stand.
_MONTH = re.compile(
    rf"""\b(?:{"|".join(month for month in MONTHS if month not in ("march", "may"))})\b
    | (?:(?<=\d\s)|(?<=\d[a-z]{{2}}\s)|(?<=\bin\s)|(?<=\bof\s))(?:march|may(?!\s(?:be|not|have)\b))\b
    | \b(?:march|{MONTH_ABBREVIATION})(?=\.?\s\d)""",
    re.VERBOSE,
)
_ANY_MONTH = re.compile(rf"\b{MONTH_NAME}\b")
_NUMERIC_DATE = re.compile(r"(?<!\d)(?:\d{4}[-/.])?(\d\d?)[-/.](\d\d?)(?!\d)")
_COUNTED_ORDINAL = re.compile(rf"\b({'|'.join(ORDINALS[1:])}) (?:business |working )?(?:day|week|month|year|floor)\b")
# Numbers that order the answer or point at its sources, and state nothing.
_SIGNPOST = re.compile(
    r"""\b(?:passages?|sources?|steps?|options?|methods?)\s\#?\d\d?(?!\d|[.,]\d)(?:(?:,?\sand|,|\s&)\s\d\b(?![.,]\d))*
    | \[e?\d\d?\] | \(e\d\d?\) | (?<=\d):00\b | ^[\s*]*\(?\d\d?[.)](?=\s+\S)""",
    re.VERBOSE | re.MULTILINE,
)
# Words that a faithful writer or translator may turn into figures.
_IMPLIED = {
    r"\b(?:one|once|single|annual(?:ly)?)\b|ひとつ|一つ|一度": ("1",),
    r"\b(?:twice|double|both|couple|pair|fortnight)\b|ふたつ|二つ|両方|隔週": ("2",),
    r"\bhalf\b|半": ("0.5", "50"),
    r"\bhalf[- ](?:an )?hour|\bhalf past": ("30",),
    r"\bhalf[- ](?:a )?year|半年": ("6",),
    r"\b(?:noon|midday)\b|正午": ("12",),
} | {rf"\b{word}\b": (str(value),) for value, word in enumerate(ORDINALS, 1)}

Reading = Decimal | tuple[str, Decimal]
"""A bare value, or one that counts only as a month, an hour of the day or a unit: April is no source for "4 days"."""


@dataclass(frozen=True)
class _Mention:
    value: Decimal
    readings: frozenset[Reading]


def numbers_in(text: str) -> set[Decimal]:
    """By value: `1,500`, `１５００` and `fifteen hundred` are one number."""
    return {mention.value for mention in _mentions(_plain(text))}


def unsourced_numbers(claim: str, source: str) -> set[Decimal]:
    """The claim's numbers that the source does not hold in any spelling, English or Japanese."""
    sourced = set(_offered(_plain(source)))
    stated = _mentions(_SIGNPOST.sub(" ", _plain(claim)))
    return {mention.value for mention in stated if not mention.readings & sourced}


def _plain(text: str) -> str:
    # Folding alone would turn 1½ into 11⁄2.
    return fold(re.sub("(?=[¼-¾⅐-⅞])", " ", text)).replace("⁄", "/")


def _mentions(text: str) -> Iterator[_Mention]:
    for number in find_numbers(text):
        before, after = text[max(number.start - 12, 0) : number.start], text[number.end : number.end + 16]
        is_pronoun = number.written == "one" and not re.match(rf"[- ](?:{'|'.join(_UNITS)}|business|working)\b", after)
        means_per = number.written in ("1", "一") and re.match(r"\w{1,2}(?:あたり|当たり|につき)", after)
        if not (is_pronoun or means_per):
            yield _Mention(number.value, frozenset(_readings(number.value, before, after)))
    for match in _MONTH.finditer(text):
        yield _Mention(_month(match[0]), frozenset({("month", _month(match[0]))}))
    for match in _COUNTED_ORDINAL.finditer(text):
        value = Decimal(ORDINALS.index(match[1]) + 1)
        yield _Mention(value, frozenset({value}))


def _readings(value: Decimal, before: str, after: str) -> Iterator[Reading]:
    if re.match(r"(?:[~〜・-]\d\d?)?月", after):
        yield "month", value
        return
    yield value
    if re.match(r"(?::\d\d)?\s?p\.?m\b", after) or before.endswith("午後"):
        yield "o'clock", value % 12 + 12
    elif re.match(r"(?::\d\d)?\s?a\.?m\b|:\d\d|時(?!間)", after):
        yield "o'clock", value
    if re.match(r" and a half| 1/2|(?:時間|日|年|[かヶカ]月)半", after):
        yield value + Decimal("0.5")
    if after.startswith("割"):
        yield value * 10
    for unit, japanese in _UNITS.items():
        if re.match(rf"[- ]{unit}|{japanese}", after):
            yield f"{unit}s", value


def _offered(source: str) -> Iterator[Reading]:
    for mention in _mentions(source):
        yield from mention.readings
    for pattern, values in _IMPLIED.items():
        if re.search(pattern, source):
            yield from map(Decimal, values)
    for unit in _UNITS:
        if re.search(rf"\b(?:an?|per|each|every) {unit}\b", source):
            yield f"{unit}s", Decimal(1)
    if "時半" in source:
        yield Decimal(30)
    yield from (("month", _month(name)) for name in _ANY_MONTH.findall(source))
    yield from (("month", Decimal(part)) for parts in _NUMERIC_DATE.findall(source) for part in parts)


def _month(name: str) -> Decimal:
    return Decimal(month_number(name))
