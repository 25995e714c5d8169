"""Units of measure in English and Japanese, each as a multiple of its dimension's base."""

import re
from fractions import Fraction

from knowledge.language.currencies import name_pattern, possible_codes

Measure = tuple[str, Fraction]
"""A dimension, or a currency's code, and an amount of it."""

DAY = Fraction(86400)
MONTHS = "[かヶカケヵ箇]月"

# A spelling under several dimensions may mean any of them.
_UNITS: list[tuple[str, Fraction | int | str, str]] = [
    ("seconds", 1, "seconds?|secs?|秒間?"),
    ("seconds", 60, "minutes?|mins?|分間?(?!の\\d)"),
    ("seconds", 3600, "hours?|hrs?|h|時間"),
    ("seconds", DAY, "(?:calendar[- ])?days?|nights?|暦日|労働日|日間?|泊"),
    ("seconds", 7 * DAY, "weeks?|wks?|週間?"),
    ("seconds", 14 * DAY, "fortnights?"),
    ("business days", 1, "(?:business|working|work)[- ]?days?|weekdays?|営業日|稼働日|労働日|勤務日"),
    ("months", 1, f"months?|mos?|{MONTHS}間?"),
    ("months", 3, "quarters?|四半期"),
    ("months", 12, "years?|yrs?|年間?|[かヶカ]年|歳|才"),
    ("months", 120, "decades?"),
    ("ratio", "1/100", "%|percent(?:age points?)?|per cent|pct|パーセント"),
    ("ratio", "1/10000", "basis points?|bps?"),
    ("ratio", "1/10", "割"),
    ("ratio", 1, "倍|x|×|times"),
    ("count", 1, "x|×|times"),
    ("grams", "1/1000", "mg|milligrams?"),
    ("grams", 1, "g|grams?|グラム"),
    ("grams", 1000, "kgs?|kilos?|kilograms?|キログラム|キロ"),
    ("grams", 10**6, "tonnes?|tons?|トン"),
    ("pounds", 1, "lbs?|pounds?|ポンド"),
    ("pounds", "1/16", "oz|ounces?"),
    ("metres", "1/1000", "mm|millimet(?:re|er)s?|ミリ(?:メートル)?"),
    ("metres", "1/100", "cm|centimet(?:re|er)s?|センチ(?:メートル)?"),
    ("metres", 1, "m|met(?:re|er)s?|メートル"),
    ("metres", 1000, "km|kilomet(?:re|er)s?|キロメートル|キロ"),
    ("inches", 1, "inch(?:es)?|インチ"),
    ("inches", 12, "ft|feet|foot|フィート"),
    ("inches", 63360, "mi|miles?|マイル"),
    ("litres", 1, "l|lit(?:re|er)s?|リットル"),
    ("litres", "1/1000", "ml|millilit(?:re|er)s?"),
    ("gallons", 1, "gal|gallons?"),
    ("celsius", 1, "°\\s?c|degrees? c(?:elsius)?|degrees?|度"),
    ("fahrenheit", 1, "°\\s?f|degrees? f(?:ahrenheit)?|degrees?"),
    ("count", 1, "度"),
    ("bits a second", 10**6, "mbps"),
    ("bits a second", 10**9, "gbps"),
    *(
        (dimension, base**power, f"{letter}i?b|{prefix}bytes?|{kana}バイト" + (f"|{kana}" if power > 1 else ""))
        for dimension, base in (("bytes", 1000), ("binary bytes", 1024))
        for power, (letter, prefix, kana) in enumerate(
            [("k", "kilo", "キロ"), ("m", "mega", "メガ"), ("g", "giga", "ギガ"), ("t", "tera", "テラ")], 1
        )
    ),
    *((code, "1/100", "cents?|¢|セント") for code in ("USD", "EUR", "AUD", "CAD", "SGD")),
    ("GBP", "1/100", "pence|p|ペンス"),
]
_PATTERNS = [
    (dimension, Fraction(size), re.compile(f"(?:{names})(?:(?<![a-z])|(?![a-z]))")) for dimension, size, names in _UNITS
]
# Currency codes that are far more often words.
_WORDS = {"all", "top", "try", "cup", "pen", "mad", "gel", "mop", "sos", "bob", "ron", "won", "bam", "std", "cop"}
_BEFORE = re.compile(r"(?:(?<![a-z])[a-z]{3}\s?[$¥€£]?|(?<![a-z])[a-z]{1,2}[$¥]|[$€£¥₩₹฿₫₺₪₽\\])\s?$")


def unit_at(text: str, position: int) -> tuple[list[Measure], int]:
    """What the longest unit or currency at the position may mean, and where it ends. The text is folded."""
    found = [(match.end(), (name, size)) for name, size, each in _PATTERNS if (match := each.match(text, position))]
    for pattern in (name_pattern(), re.compile(r"[a-z]{3}(?![a-z])")):
        if (match := pattern.match(text, position)) and match[0] not in _WORDS - {"won"}:
            is_any_dollar = match[0] in ("dollar", "dollars", "ドル")
            found += [(match.end(), (code, Fraction(1))) for code in possible_codes("$" if is_any_dollar else match[0])]
    end = max((end for end, _ in found), default=position)
    return [measure for at, measure in found if at == end], end


def currency_before(text: str, position: int) -> tuple[tuple[str, ...], int]:
    """The codes that a sign or code in front of a figure may mean, and where it starts."""
    if match := _BEFORE.search(text, max(position - 6, 0), position):
        written = match[0].strip()
        for word in (written[:3], written, written[-1]):
            if word not in _WORDS and (named := possible_codes(word)) and (word == written[-1] or len(word) > 1):
                return named, text.rindex(word, match.start(), position)
    return (), position


def is_money(dimension: str) -> bool:
    return dimension.isupper()
