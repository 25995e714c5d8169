"""Finds the numbers in a text, so that code can tell whether a model made one up."""

import re
from decimal import Decimal

from knowledge.text import fold

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_KANJI = {digit: value for value, digit in enumerate("〇一二三四五六七八九")}
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "億": 10**8, "兆": 10**12}
_SCALES |= {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}

_DIGITS = r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?"
_NUMBER = re.compile(
    rf"""
      (?:{_DIGITS}[百千万億兆]+)+(?:{_DIGITS})?
    | {_DIGITS}(?:\s(?:thousand|million|billion)\b)?
    | [〇一二三四五六七八九十][〇一二三四五六七八九十百千万億]*(?=[日円年月週時人名回件個歳%割倍]|か月|ヶ月)
    | \b(?:(?:{"|".join(_TENS.split())})[- ])?(?:{"|".join(_WORDS)})(?:\s(?:hundred|thousand|million|billion))*\b
    """,
    re.VERBOSE,
)
_PART = re.compile(rf"{_DIGITS}|[a-z]+|\w")


def numbers_in(text: str) -> set[Decimal]:
    """By value: `1,500`, `１５００` and `fifteen hundred` are one number."""
    # A lone "one" is mostly a pronoun.
    return {_value(match[0]) for match in _NUMBER.finditer(fold(text)) if match[0] != "one"}


def unsourced_numbers(claim: str, source: str) -> set[Decimal]:
    sourced = numbers_in(source)
    if re.search(r"\bone\b", fold(source)):
        sourced.add(Decimal(1))
    return numbers_in(claim) - sourced


def _value(written: str) -> Decimal:
    total = group = current = Decimal(0)
    for part in _PART.findall(written):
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
