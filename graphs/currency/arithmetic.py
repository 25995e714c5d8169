"""Works out the amounts of a request: a quantity at a price, a share, a percentage, a sum of bare figures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from graphs.currency.request import Refusal
from graphs.currency.scan import amount_of
from graphs.currency.tokens import PAUSES, Token, next_to, role_at, token_at

_LENGTH = re.compile(r"(\d+|a|one|twelve|six|three)[ -]?[かヶカケヵ]?(month|year|week|day|月|年|週|日)s?[間分]?")
_PERIOD = re.compile(r"month|year|annu|week|day|dai|diem|[月年週日]")
_IN_WORDS = {"a": 1, "one": 1, "three": 3, "six": 6, "twelve": 12}
_SAME_PERIOD = {"月": "month", "年": "year", "annu": "year", "週": "week", "日": "day", "dai": "day", "diem": "day"}
# What follows a bare figure without being what it counts.
_NO_COUNTERS = re.compile(r"[ぁ-ゖ]|an?|is|was|for|on|of|so|the|please|pls|or|how|what|what's|now|but|i|we|it|as|by")


@dataclass
class Worked:
    tokens: list[Token]
    working: list[str] = field(default_factory=list)
    """Each calculation, as the reply shows it."""
    unused: list[Token] = field(default_factory=list)


def worked_out(tokens: list[Token]) -> Worked:
    """Raises Refusal."""
    worked = Worked(list(tokens))
    for rule in (_change_period, _count_lengths, _divide, _multiply, _take_percent, _price_bare_figures, _subtract):
        rule(worked)
    return worked


def is_count(tokens: list[Token], at: int) -> bool:
    """A figure of something other than money: "4 nights", 30人."""
    following = token_at(tokens, at + 1)
    is_counted = following.role == "filler" and not _NO_COUNTERS.fullmatch(following.written)
    is_counted = is_counted or (following.written == "of" and token_at(tokens, at + 2).written in ("us", "them"))
    before = token_at(tokens, at - 1)
    is_after_a_name = (
        before.written.isalpha()
        and before.written.isascii()
        and before.written != before.code.lower()
        and following.written[-1:] == "s"
    )
    return role_at(tokens, at) == "number" and is_counted and (is_after_a_name or not _is_price(tokens, at))


def _is_price(tokens: list[Token], at: int) -> bool:
    before = token_at(tokens, at - 1)
    is_led = bool(before.code) and role_at(tokens, at - 2) != "number"
    return role_at(tokens, at) == "number" and (role_at(tokens, at + 1) in ("code", "unit") or is_led)


def _prices(tokens: list[Token]) -> list[int]:
    """Not the 1 and the 150 of 「1ドル150円」."""
    prices = [at for at in range(len(tokens)) if _is_price(tokens, at) and not tokens[at].flaw]
    rates = [at for at in prices if tokens[at].written == "1" and next_to(tokens, at + 1, 1, 2, ("equals",)) in prices]
    return [at for at in prices if not any(0 <= at - rate <= 3 for rate in rates)]


def _value(token: Token) -> Decimal:
    return amount_of(token.written, decimals_expected=token.written.startswith("0"))


def _set(worked: Worked, at: int, value: Decimal, working: str) -> None:
    value = Decimal(f"{value.normalize():f}") if value.as_tuple().exponent == -1 else value
    if (places := -int(value.as_tuple().exponent)) > 2:
        value = round(value, 2) if places > 8 or value == round(value, 2) else value
    # A fourth decimal keeps 1.234 from being refused as ambiguous.
    written = f"{value:,f}" + "0" * (value.as_tuple().exponent == -3)
    worked.tokens[at] = replace(worked.tokens[at], written=written)
    worked.working.append(working)


def _use_up(tokens: list[Token], *places: int) -> None:
    for at in places:
        tokens[at] = Token("filler", "", tokens[at].start, tokens[at].end)


def _period_of_price(tokens: list[Token], price: int) -> str | None:
    """The month of "$29 a month" and 月額29ドル."""
    before = "".join(token.written for token in tokens[max(price - 2, 0) : price] if token.role != "time")
    after = " ".join(token.written for token in tokens[price + 1 : price + 6])
    found = re.search(r"([月年週日])(?:額|あたり|々|当|間)?\W?$", before) or re.match(
        rf"(?:\S+ )?(?:each )?(?:(?:a|per|each|every|/) ({_PERIOD.pattern})|(month|annu|week|dai)(?:al)?ly)", after
    )
    return _SAME_PERIOD.get(name := found[found.lastindex or 0], name) if found else None


def _change_period(worked: Worked) -> None:
    """ "It is $12,000 a year. What is that per month?" """
    tokens, prices = worked.tokens, _prices(worked.tokens)
    if len(prices) != 1 or any(token.role == "time" for token in tokens):
        return
    rest = " ".join(token.written for token in tokens[prices[0] + 3 :])
    if not (per := _period_of_price(tokens, prices[0])):
        return
    price = _value(tokens[prices[0]])
    if per == "year" and re.search(r"(?:per|a|each) month|monthly|月 ?(?:あたり|当たり|額|割)", rest):
        _set(worked, prices[0], price / 12, f"{price:,f} ÷ 12")
    elif per == "month" and re.search(r"per year|annual|yearly|年 ?(?:間|額)", rest):
        _set(worked, prices[0], price * 12, f"{price:,f} × 12")
    else:
        return
    _use_up(tokens, *(at for at, token in enumerate(tokens) if token.role == "per" or token.role.startswith("by_")))


def _count_lengths(worked: Worked) -> None:
    """Beside a price for each month, or after a ×, "12 months" and 1年分 are how many, and not when."""
    tokens = worked.tokens
    per = next(filter(None, (_period_of_price(tokens, at) for at in _prices(tokens))), None)
    for at, token in enumerate(tokens):
        if per and token.role.startswith("by_"):
            tokens[at] = token.as_filler()
        is_year = token.written == "year" and token_at(tokens, at - 1).written in ("a", "full", "one", "whole")
        is_year = (is_year or token.role == "by_year") and per == "month"
        length = _LENGTH.fullmatch("1 year" if is_year else token.written) if token.role == "time" or is_year else None
        if not length or not _prices(tokens):
            continue
        if token.written == "1日" and at + 1 in _prices(tokens):  # 1日130ユーロ.
            tokens[at], per = Token("each", "", token.start, token.end), "day"
            continue
        if length[2] == "月" and token.said and not token.said.within:
            continue
        if not per and "times" not in (role_at(tokens, at - 1), role_at(tokens, at + 1)):
            continue
        unit, count = _SAME_PERIOD.get(length[2], length[2]), _IN_WORDS.get(length[1]) or int(length[1])
        if per not in (None, unit) and (per, unit) != ("month", "year"):
            raise Refusal("unsupported", written=token.written)
        count *= 12 if (per, unit) == ("month", "year") else 1
        tokens[at : at + 1] = [Token("number", str(count), token.start, token.end), Token("times", "", token.end)]
        return


def _multiply(worked: Worked) -> None:
    """A count with no price for each is only a detail: 「2名で540ユーロ」."""
    tokens = worked.tokens
    prices = _prices(tokens)
    figures = [at for at, token in enumerate(tokens) if token.role == "number" and not token.flaw and at not in prices]
    signed = [at for at in figures if _is_beside_times(tokens, at)]
    counts = [at for at in figures if at in signed or (is_count(tokens, at) and role_at(tokens, at - 1) != "plus")]
    ones = [at for at in counts if tokens[at].written == "1" and len(counts) > 1]
    ones += [at for at in counts if tokens[at].written == "1" and at not in signed]
    if not prices:
        return
    for count in (at for at in counts if at not in ones):
        price = min(prices, key=lambda at: (_is_cut_off(tokens, count, at), abs(at - count)))
        is_for_each = count in signed or bool(ones) or any(_says_each(tokens, count, price))
        if not is_for_each:
            worked.unused.append(replace(tokens[count], end=tokens[count + 1].end))
            _use_up(tokens, count)
            continue
        one, other = _value(tokens[count]), amount_of(tokens[price].written, decimals_expected=True)
        _set(worked, price, one * other, f"{one:,f} × {other:,f}")
        between = range(min(count, price), max(count, price))
        _use_up(tokens, count, *(at for at in between if tokens[at].role in ("at", "and", "with")))
        _use_up(tokens, *(at for at in range(price, price + 4) if role_at(tokens, at) in ("per", "slash")))
    _use_up(tokens, *ones)
    if worked.working:
        _use_up(tokens, *(at for at, token in enumerate(tokens) if token.role == "times"))


def _is_cut_off(tokens: list[Token], one: int, other: int) -> bool:
    return any(token.role in PAUSES | {"and", "plus"} for token in tokens[min(one, other) : max(one, other)])


def _is_beside_times(tokens: list[Token], at: int) -> bool:
    return "times" in (role_at(tokens, at - 1), role_at(tokens, next_to(tokens, at, 1, 2)))


def _says_each(tokens: list[Token], count: int, price: int) -> Iterator[bool]:
    last = price + (role_at(tokens, price + 1) == "code")
    yield any(token.role == "each" for token in tokens)
    yield role_at(tokens, last + 1) in ("per", "slash") and role_at(tokens, last + 2) != "code"
    yield token_at(tokens, last + 1).written in ("a", "an") and role_at(tokens, last + 2) == "filler"
    yield count == last + 2 and tokens[last + 1].written in ("を", "が")  # 349ドルを2台.
    yield count == last + 4 and [tokens[last + step].written for step in (1, 3)] == ["の", "を"]  # 50ドルの商品を20個.
    yield count < price <= count + 5 and any(token.role == "at" for token in tokens[count:price])


def _divide(worked: Worked) -> None:
    tokens = worked.tokens
    signs = [at for at, token in enumerate(tokens) if token.role == "divided"]
    prices = _prices(tokens)
    bare = [at for at, token in enumerate(tokens) if token.role == "number" and at not in prices]
    counts = [at for at in bare if tokens[at].written != "1"]
    if not signs or len(prices) != 1 or len(counts) != 1:
        return
    whole, parts = _value(tokens[prices[0]]), _value(tokens[counts[0]])
    _set(worked, prices[0], whole / parts, f"{whole:,f} ÷ {parts:,f}")
    _use_up(tokens, *signs, *bare)


def _take_percent(worked: Worked) -> None:
    """ "15% of", "plus 20% VAT", "with a 15% discount"."""
    tokens = worked.tokens
    figures = [
        at - 1 for at, token in enumerate(tokens) if token.role == "percent" and role_at(tokens, at - 1) == "number"
    ]
    prices = [at for at in _prices(tokens) if at not in figures]
    if len(figures) != 1 or len(prices) != 1:
        return
    (at,), (price,) = figures, prices
    near = range(max(at - 4, 0), min(at + 5, len(tokens)))
    ways = {place: tokens[place].role for place in near if tokens[place].role in ("plus", "minus", "discount", "dash")}
    is_share = token_at(tokens, at + 2).written == "of" or (token_at(tokens, at - 1).written == "の" and not ways)
    percent, whole = amount_of(tokens[at].written, decimals_expected=True), _value(tokens[price])
    if set(ways.values()) & {"minus", "discount", "dash"} or percent < 0:
        percent = 100 - abs(percent)
    elif ways and not is_share:
        percent += 100
    elif not is_share:
        return
    _set(worked, price, (whole * percent / 100).normalize(), f"{whole:,f} × {percent:f}%")
    # What the percentage is for, such as a fee or a tax, is now accounted for.
    _use_up(tokens, at, at + 1, *ways, *(place for place in near if tokens[place].role in ("charge", "with")))


def _price_bare_figures(worked: Worked) -> None:
    """In "42.50 + 18 + 130 GBP" all are pounds."""
    tokens = worked.tokens
    prices = [at for at in _prices(tokens) if role_at(tokens, at - 2) not in ("to", "in")]
    bare = [
        at
        for at, token in enumerate(tokens)
        if token.role == "number"
        and at not in prices
        and role_at(tokens, at + 1) in PAUSES | {"plus", "minus", "dash", "and", "in", "to", "filler", ""}
        and role_at(tokens, next_to(tokens, at, -1)) not in ("at", "rate", "budget", "with")
    ]
    held = {token_at(tokens, at + 1).code or tokens[at - 1].code for at in prices}
    codes = [token for token in tokens if token.code and (token.code in held or not held)]
    is_a_sum = len(bare) + len(prices) > 1 and any(token.role in ("plus", "minus") for token in tokens)
    # "A grand in euros, what is that in yen?"
    is_told_first = len(bare) == 1 and not held and role_at(tokens, bare[0] + 1) == "in"
    is_told_first = is_told_first and sum(role_at(tokens, tokens.index(each) - 1) in ("in", "to") for each in codes) > 1
    if len(held) > 1 or not codes or not (is_a_sum or is_told_first):
        return
    if not held and bare:
        first = tokens.index(codes[0])
        _use_up(tokens, first, *([first - 1] if role_at(tokens, first - 1) == "in" else []))
    for at in reversed(bare):
        tokens.insert(at + 1, Token("code", codes[0].code.lower(), tokens[at].end, tokens[at].end, codes[0].code))


def _subtract(worked: Worked) -> None:
    """What is left of one amount after another, or how far it is from one to the other."""
    tokens = worked.tokens
    prices = _prices(tokens)
    roles = {token.role for token in tokens}
    codes = {token_at(tokens, at + 1).code or tokens[at - 1].code for at in prices}
    if len(prices) != 2 or len(codes) != 1:
        return
    one, other = (_value(tokens[at]) for at in prices)
    closing = [
        at for at, token in enumerate(tokens) if token.role == "left" or (token.role == "minus" and at > prices[1])
    ]
    if closing and "plus" not in roles:
        one, other = max(one, other), min(one, other)
    elif "change" in roles and "time" not in roles:
        one, other = other, one
    else:
        return
    _set(worked, prices[0], one - other, f"{one:,f} − {other:,f}")
    _use_up(tokens, prices[1], prices[1] + (1 if role_at(tokens, prices[1] + 1) == "code" else -1))
    links = (
        at for at in range(max(prices[0] - 2, 0), prices[1]) if tokens[at].role in ("from", "to", "and", "between")
    )
    _use_up(tokens, *links, *(at for at, token in enumerate(tokens) if token.role in ("minus", "change", "up", "down")))
