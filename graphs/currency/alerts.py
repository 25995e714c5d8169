"""What an alert watches for, and the days on which it happened."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from graphs.currency.figures import change_percent, round_rate
from graphs.currency.graph import look_up
from graphs.currency.outcome import Note, Pair, Report
from graphs.currency.request import RateRequest, Refusal, Refused
from graphs.currency.review import jump
from graphs.currency.scan import ALERT_WORDS, Code, Number, Word, amount_of
from graphs.currency.state import Services
from graphs.currency.understand import currencies_of, read_tokens
from knowledge.language.dates import Period
from knowledge.language.text import fold
from knowledge.rates.history import Series
from knowledge.value import Value

Way = Literal["up", "down"]

# A level this many times off the rate is a typing mistake, or has the pair the wrong way round.
_FARTHEST = 3
_UP = {"above", "over", ">", "rises", "exceeds", "を超えたら", "超えたら", "を上回ったら", "以上", "超"}
_DOWN = {"below", "under", "<", "falls", "drops", "を下回ったら", "を割ったら", "以下"}
_PERCENT = {"%", "percent", "パーセント"}
_OTHER = "alert alerts notify us when if crosses hits reaches goes moves move changes by more than day daily"
_WORDS = {*_UP, *_DOWN, *_PERCENT, *_OTHER.split(), *ALERT_WORDS.split()}


class Rule(Value):
    base: str
    quote: str
    kind: Literal["level", "move"]
    threshold: Decimal
    """A rate, or a percentage from one published day to the next."""
    way: Way | None = None


class Crossing(Value):
    way: Way
    date_before: date
    rate_before: Decimal
    date: date
    rate: Decimal
    change_percent: Decimal
    notes: tuple[Note, ...]


def asks_for_alert(text: str) -> bool:
    return bool(re.search(r"\b(?:alerts?|notify)\b|アラート|通知", fold(text)))


def set_up(text: str, services: Services) -> tuple[Rule, Pair]:
    """The rule that the text asks for, and the rate that it starts from. Raises Refusal."""
    rule = _read_rule(text, services.today())
    outcome = look_up(RateRequest(base=rule.base, quotes=(rule.quote,)), "en", replace(services, gateway=None))
    if isinstance(outcome, Refused):
        raise Refusal(outcome.reason, **outcome.details)
    assert isinstance(outcome, Report)
    (latest,) = outcome.pairs
    if rule.kind == "level" and not latest.rate / _FARTHEST < rule.threshold < latest.rate * _FARTHEST:
        rate = f"1 {rule.base} = {latest.rate:,f} {rule.quote}"
        raise Refusal("far_level", level=f"{rule.threshold:,f}", rate=rate)
    return rule, latest


def crossings(rule: Rule, series: Series, after: date) -> list[Crossing]:
    """A rate that stays past the level crossed it once. Rates count as they are shown."""
    found = []
    for before, day in pairwise(series):
        if day <= after:
            continue
        old, new, change = (
            round_rate(series[before]),
            round_rate(series[day]),
            change_percent(series[before], series[day]),
        )
        if rule.kind == "level":
            happened = (old < rule.threshold) != (new < rule.threshold)
        else:
            happened = abs(change) > rule.threshold
        way: Way = "up" if new > old else "down"
        if happened and rule.way in (None, way):
            notes = tuple(filter(None, [jump(f"{rule.base}/{rule.quote}", series, day)]))
            found.append(
                Crossing(
                    way=way, date=day, rate=new, date_before=before, rate_before=old, change_percent=change, notes=notes
                )
            )
    return found


def _read_rule(text: str, today: date) -> Rule:
    # The 1 of 「1ドル160円」 and of 「1日で」 is not the level to watch for.
    tokens = read_tokens(re.sub(r"(?<![\d.,])1日", "", fold(text)), today, _WORDS)
    numbers = [token.written for token in tokens if isinstance(token, Number)]
    numbers = numbers[1:] if len(numbers) == 2 and numbers[0] == "1" else numbers
    words = {token.written for token in tokens if isinstance(token, Word)}
    named = {token.code for token in tokens if isinstance(token, Code)}
    if len(numbers) != 1 or len(named) != 2 or any(isinstance(token, Period) for token in tokens):
        raise Refusal("bad_alert")
    base, quote = currencies_of([token for token in tokens if isinstance(token, Code) or token == Word("per")], ())
    threshold = amount_of(numbers[0], decimals_expected=True)
    if threshold < 0:
        raise Refusal("bad_alert")
    is_move = bool(words & _PERCENT)
    # In "over 2%" and 「2%以上」, the word says how far and not which way.
    up, down = (words & {"rises"}, words & {"falls", "drops"}) if is_move else (words & _UP, words & _DOWN)
    way: Way | None = None if bool(up) == bool(down) else "up" if up else "down"
    return Rule(base=base, quote=quote, kind="move" if is_move else "level", threshold=threshold, way=way)
