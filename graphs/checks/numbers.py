"""Finds the numbers in a text, so that code can tell whether a model made one up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from knowledge.language.text import fold

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_KANJI = {digit: value for value, digit in enumerate("〇一二三四五六七八九")}
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "億": 10**8, "兆": 10**12}
_SCALES |= {"hundred": 100, "thousand": 1000, "dozen": 12, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SCALES |= {"k": 1000, "m": 10**6, "bn": 10**9}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_UNITS = {"hour": "時間", "day": "日", "night": "泊", "week": "週", "month": "[かヶカ]月", "year": "年", "person": "人"}

_DIGITS = r"(?:\d+(?:,\d{3}(?!\d))*(?:\.\d+)?|(?<![\w.)])\.\d+)"
_LARGE = r"(?:dozen|hundred|thousand|million|billion|trillion)"
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS.split())})[- ])?(?:{'|'.join(_WORDS)})\b"
_NUMBER = re.compile(
    rf"""
      (?:{_DIGITS}[百千万億兆]+)+{_DIGITS}?
    | (?<=[$€£¥]){_DIGITS}m\b
    | {_DIGITS}(?:\s{_LARGE}\b|k\b|bn\b)?
    | [〇一二三四五六七八九十百千][〇一二三四五六七八九十百千万億]*
      (?=[日円年月週時人名回件個歳泊%割倍]|[かヶカ]月|営業日)
    | \b(?:{_BELOW_100}|a(?=\s{_LARGE}\b))(?:\s{_LARGE}\b(?:(?:\sand)?\s{_BELOW_100})?)*
    """,
    re.VERBOSE,
)
_PART = re.compile(rf"{_DIGITS}|[a-z]+|\w")
_MONTH = re.compile(
    r"""\b(?:january|february|april|june|july|august|september|october|november|december)\b
    | (?:(?<=\d\s)|(?<=\d[a-z]{2}\s)|(?<=\bin\s)|(?<=\bof\s))(?:march|may(?!\s(?:be|not|have)\b))\b
    | \b(?:jan|feb|mar|march|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?=\.?\s\d)""",
    re.VERBOSE,
)
_ANY_MONTH = re.compile(rf"\b(?:{'|'.join(_MONTHS)})(?:t|ch|e|y|il|ust|[a-z]*(?:ary|ber))?\b")
_NUMERIC_DATE = re.compile(r"(?<!\d)(?:\d{4}[-/.])?(\d\d?)[-/.](\d\d?)(?!\d)")
_COUNTED_ORDINAL = re.compile(rf"\b({'|'.join(_ORDINALS[1:])}) (?:business |working )?(?:day|week|month|year|floor)\b")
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
} | {rf"\b{word}\b": (str(value),) for value, word in enumerate(_ORDINALS, 1)}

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
    for match in _NUMBER.finditer(text):
        before, after = text[max(match.start() - 12, 0) : match.start()], text[match.end() : match.end() + 16]
        is_pronoun = match[0] == "one" and not re.match(rf"[- ](?:{'|'.join(_UNITS)}|business|working)\b", after)
        means_per = match[0] in ("1", "一") and re.match(r"\w{1,2}(?:あたり|当たり|につき)", after)
        if not (is_pronoun or means_per):
            value = _value(match[0])
            yield _Mention(value, frozenset(_readings(value, before, after)))
    for match in _MONTH.finditer(text):
        yield _Mention(_month(match[0]), frozenset({("month", _month(match[0]))}))
    for match in _COUNTED_ORDINAL.finditer(text):
        value = Decimal(_ORDINALS.index(match[1]) + 1)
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
    return Decimal(_MONTHS.index(name[:3]) + 1)


def _value(written: str) -> Decimal:
    total = group = current = Decimal(0)
    for part in _PART.findall(re.sub("^a ", "one ", written).replace(" and ", " ")):
        if part in _WORDS:
            current += _WORDS[part]
        elif part in _KANJI:
            current = current * 10 + _KANJI[part]
        elif part not in _SCALES:
            current = Decimal(part.replace(",", ""))
        elif part in ("十", "百", "千", "hundred"):
            group, current = group + (current or 1) * _SCALES[part], Decimal(0)
        else:
            total, group, current = total + (group + current) * _SCALES[part], Decimal(0), Decimal(0)
    return total + group + current
