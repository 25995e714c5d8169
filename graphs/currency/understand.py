"""Turns what someone typed into a request, with no model. A word that is not understood is never skipped."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta
from decimal import Decimal

from babel.numbers import get_currency_precision
from dateutil.relativedelta import relativedelta

from graphs.currency.request import (
    LONGEST_REQUEST,
    MOST_CURRENCIES,
    MOST_MONTHS,
    MonthlyRequest,
    RateRequest,
    Refusal,
    Request,
    Typed,
)
from graphs.currency.scan import JAPANESE_FILLER, MONTHLY_WORDS, Code, Number, Token, Word, amount_of, scan
from knowledge.language.currencies import name_of, resembling
from knowledge.language.dates import Period, bare_period, month_of
from knowledge.language.text import fold
from knowledge.rates.history import FIRST_DAY

_ENGLISH_FILLER = """a an one the to in into as of on at for from and vs versus against per is are was were be what
what's whats how much many worth convert show give tell me please get buy do does i can rate rates exchange currency fx
current latest now right between through until equal equals 's s >"""
FILLER = frozenset(f"{_ENGLISH_FILLER} {JAPANESE_FILLER}".split())
_MONTHLY = frozenset(MONTHLY_WORDS.split())
_BEFORE_A_QUOTE = {Word(word) for word in ("to", "in", "into", "many", "何")}
_BEFORE_A_UNIT = {Word(word) for word in ("per", "a", "an", "one")}
_BEFORE_A_DATE = {Word(word) for word in ("in", "for", "of", "on")}


def understand(typed: Typed, usual: Sequence[str], today: date) -> Request:
    """`usual` are the team's currencies, which stand in for those left out. Raises Refusal."""
    tokens = read_tokens(typed.text, today, _MONTHLY)
    monthly = typed.monthly or any(isinstance(token, Word) and token.written in _MONTHLY for token in tokens)
    tokens = [_as_date(tokens, index, monthly, today) or token for index, token in enumerate(tokens)]
    base, *quotes = currencies_of(tokens, usual)
    amount = _amount(tokens, typed.amount, base)
    periods = [token for token in tokens if isinstance(token, Period)]
    if typed.date is not None:
        periods += _given_periods(typed.date, today)
    if monthly or not all(period.is_day for period in periods):
        if amount is not None:
            raise Refusal("amount_in_table")
        months = _months(periods, today)
        return MonthlyRequest(base=base, quotes=tuple(quotes), first=months.first, last=months.last)
    if len(set(periods)) > 1:
        raise Refusal("several_dates")
    for period in periods:
        _check_published(period, today)
    on = periods[0].first if periods and periods[0].first != today else None
    return RateRequest(base=base, quotes=tuple(quotes), amount=amount, on=on)


def read_tokens(text: str, today: date, also_allowed: Collection[str] = ()) -> list[Token]:
    if len(text) > LONGEST_REQUEST:
        raise Refusal("too_long", longest=LONGEST_REQUEST)
    tokens = scan(text, today)
    for token in tokens:
        if isinstance(token, Word) and token.written not in FILLER and token.written not in also_allowed:
            written = token.written.upper() if len(token.written) == 3 else token.written
            if like := resembling(token.written):
                raise Refusal("unknown_word_like", written=written, codes=", ".join(like))
            raise Refusal("unknown_word", written=written)
    return tokens


def currencies_of(tokens: Sequence[Token], usual: Sequence[str]) -> list[str]:
    """The base, then the others in the order given."""
    places = {
        at: token for at, token in enumerate(tokens) if isinstance(token, Code) and not _is_spare_sign(tokens, at)
    }
    named = list(dict.fromkeys(token.code for token in places.values()))
    if len(named) > MOST_CURRENCIES:
        raise Refusal("too_many_currencies", most=MOST_CURRENCIES)
    if len(named) == 1 and len(places) > 1:
        raise Refusal("one_currency", code=named[0])
    others = [code for code in usual if code not in named]
    base = _base(tokens, places) or (others or named)[0]
    return [base, *([code for code in named if code != base] or [code for code in others if code != base])]


def _is_spare_sign(tokens: Sequence[Token], at: int) -> bool:
    """The `$` of `$100 CAD`, `100$ CAD` and `CAD $100`."""
    match [None, None, *tokens][at : at + 4]:
        case [_, Number(), Code(written="$"), Code(code)] if _is_written_with_dollar_sign(code):
            return True
        case [earlier, Code(code), Code(written="$"), following] if _is_written_with_dollar_sign(code):
            is_a_quote = earlier in _BEFORE_A_QUOTE or isinstance(earlier, Code)
            return not is_a_quote and Number in (type(earlier), type(following))
    match tokens[at : at + 3]:
        case [Code(written="$"), Number(), Code(code)]:
            return _is_written_with_dollar_sign(code)
        case [Code(written="¥"), Number(), Code("CNY")]:
            return True
        case [Code(sign), Number(), Code(code)]:
            return sign == code
    return False


def _is_written_with_dollar_sign(code: str) -> bool:
    return name_of(code, "en").endswith(("Dollar", "Peso"))


def _base(tokens: Sequence[Token], places: dict[int, Code]) -> str | None:
    """The currency that is being priced: `USD 100`, `100 USD`, `yen per dollar`, or the first that is not asked for."""
    before = dict(enumerate(tokens, 1))
    asked_for: set[int] = set()
    for at in places:
        if before.get(at) in _BEFORE_A_QUOTE or (at - 1 in asked_for and Word("to") in tokens[:at]):
            asked_for.add(at)
    given = [at for at in places if at not in asked_for]
    leading = [at for at in given if at == given[0] or not places[at].written.isalpha()]
    ranked = [
        *(at for at in reversed(leading) if any(isinstance(token, Number) for token in tokens[at + 1 : at + 2])),
        *(at for at in places if isinstance(before.get(at), Number)),
        *(at for at in places if before.get(at) in _BEFORE_A_UNIT),
        *given,
    ]
    return places[ranked[0]].code if ranked else None


def _as_date(tokens: Sequence[Token], index: int, monthly: bool, today: date) -> Period | None:
    """Digits alone are an amount, unless their place says otherwise."""
    token = tokens[index]
    if not isinstance(token, Number) or not (period := bare_period(token.written, today)):
        return None
    if monthly:
        return period
    if any(isinstance(following, Code) for following in tokens[index + 1 : index + 2]):
        return None
    if index and tokens[index - 1] in _BEFORE_A_DATE:
        return period
    if period.is_day:
        raise Refusal(
            "amount_or_date", written=token.written, amount=f"{int(token.written):,}", example=str(period.first)
        )
    return None


def _amount(tokens: Sequence[Token], given: str | None, base: str) -> Decimal | None:
    written = [token.written for token in tokens if isinstance(token, Number)]
    if given is not None:
        written.append(fold(given).strip())
    if len(written) > 1:
        raise Refusal("several_amounts", written=" / ".join(written))
    return amount_of(written[0], decimals_expected=get_currency_precision(base) > 2) if written else None


def _given_periods(written: str, today: date) -> list[Period]:
    tokens = [token for token in scan(written[:LONGEST_REQUEST], today) if token != Word("to")]
    read = [bare_period(token.written, today) if isinstance(token, Number) else token for token in tokens]
    periods = [period for period in read if isinstance(period, Period)]
    if not periods or len(periods) < len(tokens):
        raise Refusal("bad_date", written=written)
    return periods


def _months(periods: Sequence[Period], today: date) -> Period:
    """Whole months, from the first that was named to the last. With none named, the last twelve that are over."""
    if not periods:
        this_month = today.replace(day=1)
        return Period(this_month - relativedelta(years=1), this_month - timedelta(days=1))
    if len(periods) > 2:
        raise Refusal("several_dates")
    first, last = min(period.first for period in periods), max(period.last for period in periods)
    _check_published(Period(first, last), today)
    months = Period(max(first, FIRST_DAY).replace(day=1), month_of(min(last, today)).last)
    if months.first + relativedelta(months=MOST_MONTHS) <= months.last:
        raise Refusal("too_many_months", most=MOST_MONTHS)
    return months


def _check_published(period: Period, today: date) -> None:
    if period.first > today:
        raise Refusal("future_date", date=period.first)
    if period.last < FIRST_DAY:
        raise Refusal("before_series", date=period.last, first=FIRST_DAY)
