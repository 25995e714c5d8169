"""A spreadsheet's value as its cell shows it. Dates are the exception: year first, so that none is ambiguous."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext

_TOKEN = re.compile(
    r"""
      "(?P<quoted>[^"]*)" | \\(?P<escaped>.) | \[\$(?P<currency>[^\]-]*)[^\]]*\] | \[[^\]]*\] | [_*].
    | (?P<digits>General | G/標準 | \.?[0#?][0#?,.]*(?:-[0#]+)*) | (?P<plain>.)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Conditions, fractions and exponents: the plain number says the same.
_UNUSUAL = re.compile(r"\[[<>=]|[?#0]/[?#\d]|[0#]E[+-]", re.IGNORECASE)


def shown(value: object, number_format: str = "General") -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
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
            return str(value).replace("_x000D_", "").strip()


def _number(value: Decimal, number_format: str) -> str:
    if _UNUSUAL.search(number_format):
        return f"{value:f}"
    # A format has up to three parts: for positive numbers, negative ones and zero.
    parts = number_format.split(";")
    part = 1 if value < 0 and len(parts) > 1 else 0
    tokens = list(_TOKEN.finditer(parts[part].replace("\\-", "-")))
    if sum(bool(token["digits"]) for token in tokens) != 1:
        return f"{value:f}"
    size = abs(value) * 100 ** sum(token["plain"] == "%" for token in tokens)
    text = "".join(
        _digits(size, token["digits"]) if token["digits"] else token[token.lastgroup] if token.lastgroup else ""
        for token in tokens
    ).strip()
    # Some formats mark a negative number by colour alone.
    return f"-{text}" if value < 0 and not (part and re.search("[-−(▲△]", text)) else text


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
