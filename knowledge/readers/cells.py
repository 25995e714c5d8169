"""A spreadsheet's value as its cell shows it. Dates are the exception: year first, so that none is ambiguous."""

import calendar
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache

_TOKEN = re.compile(
    r"""
      "(?P<quoted>[^"]*)" | \\(?P<escaped>.) | \[\$(?P<currency>[^\]-]*)[^\]]*\] | \[[^\]]*\] | [_*].
    | (?P<digits>General | G/標準 | \.?[0#?][0#?,.]*(?:-[0#]+)*) | (?P<plain>.)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Fractions and exponents: the plain number says the same.
_UNUSUAL = re.compile(r"\[[<>=]|[?#0]/[?#\d]|[0#]E[+-]", re.IGNORECASE)


_LITERAL = re.compile(r'"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^\]]*\]|General|G/標準|[0#]E[+-]', re.IGNORECASE)
_QUOTED = re.compile(r'"([^"]*)"|\\(.)')
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)\]")
_LAST_DAY = 2_958_465

BUILT_IN_FORMATS = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 46: "[h]:mm:ss"}
BUILT_IN_FORMATS |= dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0") | dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00")
BUILT_IN_FORMATS |= dict.fromkeys((*range(14, 18), *range(27, 32), *range(34, 37), *range(50, 59)), "y-m-d")
BUILT_IN_FORMATS |= dict.fromkeys((*range(18, 22), 32, 33, 45, 47), "h:mm") | {22: "y-m-d h:mm"}


def shown(value: object, number_format: str = "General", *, from_1904: bool = False) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float() if 0 <= value <= _LAST_DAY and (kind := _kind_of_time(number_format)):
            elapsed = timedelta(seconds=round(value * 86400))
            # Excel counts a 29 February 1900.
            moment = (
                datetime.combine(date(1904, 1, 1) if from_1904 else date(1899, 12, 30 + (value < 60)), time()) + elapsed
            )
            parts = {"span": elapsed, "time": moment.time(), "day": moment.date(), "moment": moment}
            parts |= {
                "month": f"{moment:%Y-%m}",
                "weekday": calendar.day_name[moment.weekday()],
                "曜日": "月火水木金土日"[moment.weekday()],
            }
            words = re.sub(
                r"^[\W年月日時間分秒度]+|[\W]+$",
                "",
                "".join(map("".join, _QUOTED.findall(number_format.partition(";")[0]))),
            )
            return f"{shown(parts[kind])} {words}".rstrip()
        case str() if number_format != "General":
            return _text(value, number_format)
        case int() | float():
            return _number(Decimal(f"{value:.15g}" if isinstance(value, float) else value), number_format)
        case datetime() if value.time() != time():
            return f"{value.date()} {shown(value.time())}"
        case date():
            return f"{value.year:04}-{value.month:02}-{value.day:02}"
        case time():
            return value.isoformat("seconds" if value.second else "minutes")
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
        case _:
            return str(value)


@lru_cache(1000)
def _kind_of_time(number_format: str) -> str | None:
    codes = _LITERAL.sub("", number_format.partition(";")[0]).lower()
    has_time = bool(re.search("[hs]", codes))
    if "[" in codes:
        return "span"
    if re.fullmatch(r"\W*(a{3,4}|d{3,4})\W*", codes):
        return "曜日" if "a" in codes else "weekday"
    if "m" in codes and "d" not in codes and not has_time:
        return "month"
    if re.search("[ydge]|aaa", codes) or ("m" in codes and not has_time):
        return "moment" if has_time else "day"
    return "time" if has_time else None


def _text(value: str, number_format: str) -> str:
    """A format's fourth part is for text. The format ;;; hides whatever the cell holds."""
    parts = number_format.split(";")
    if len(parts) < 4 and "@" not in parts[-1]:
        return value
    return "".join(value if token["plain"] == "@" else _literal(token) for token in _TOKEN.finditer(parts[-1]))


def _literal(token: re.Match[str]) -> str:
    return token[token.lastgroup] if token.lastgroup else ""


def _number(value: Decimal, number_format: str) -> str:
    telephone = re.sub(r'[\\"]', "", number_format.rpartition(";")[2])
    if re.fullmatch(r"\([0#]+\) ?[0#]+-[0#]+", telephone) and len(re.findall("[0#]", telephone)) == len(f"{value:f}"):
        return re.sub("[0#]", "{}", telephone).format(*f"{value:f}")
    if _CONDITION.search(number_format):
        number_format = _CONDITION.sub("", next((part for part in number_format.split(";") if _holds(part, value)), ""))
    if number_format in ("General", "") or _UNUSUAL.search(number_format):
        return f"{value:f}"
    # A format has up to three parts: for positive numbers, negative ones and zero.
    parts = number_format.split(";")
    part = 1 if value < 0 and len(parts) > 1 and "@" not in parts[1] else 2 if value == 0 and len(parts) > 2 else 0
    tokens = list(_TOKEN.finditer(parts[part].replace("\\-", "-")))
    if (len(parts) > 1 or parts[0].startswith('"')) and not any(
        token["digits"] or token["plain"] == "@" for token in tokens
    ):
        return "".join(map(_literal, tokens)).strip()
    if sum(bool(token["digits"]) for token in tokens) != 1:
        return f"{value:f}"
    size = abs(value) * 100 ** sum(token["plain"] == "%" for token in tokens)
    text = "".join(_digits(size, token["digits"]) if token["digits"] else _literal(token) for token in tokens).strip()
    # Some formats mark a negative number by colour alone.
    return f"-{text}" if value < 0 and not (part and re.search("[-−(▲△]", text)) else text


def _holds(part: str, value: Decimal) -> bool:
    if not (found := _CONDITION.search(part)):
        return True
    bound = Decimal(found[2])
    return ("<" if value < bound else ">" if value > bound else "=") in found[1]


def _digits(size: Decimal, pattern: str) -> str:
    if pattern[0] in "Gg":
        return f"{size:f}"
    if "-" in pattern:  # A postcode or a telephone number.
        places = len(pattern.replace("-", ""))
        digits = f"{size:0{places}.0f}"
        return re.sub("[^-]", "{}", pattern).format(*digits) if len(digits) == places else digits
    unscaled = pattern.rstrip(",")
    whole, _, fraction = unscaled.partition(".")
    with localcontext(rounding=ROUND_HALF_UP):
        scaled = size / 1000 ** (len(pattern) - len(unscaled))
        before, _, after = format(scaled, f"{',' if ',' in whole else ''}.{len(fraction)}f").partition(".")
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    return before.zfill(whole.count("0")) + (f".{after}" if after else "")
