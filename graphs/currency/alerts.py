"""What an alert watches for, and the days on which it happened."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from graphs.currency.figures import change_percent, round_rate
from graphs.currency.outcome import Note, Pair, Report
from graphs.currency.reading import read
from graphs.currency.request import Leg, RateRequest, Refusal, Refused
from graphs.currency.review import jump
from graphs.currency.scan import amount_of
from graphs.currency.senses import check_words
from graphs.currency.state import Services
from graphs.currency.steps import look_up_once
from graphs.currency.tokens import OWN, Token
from knowledge.language.period_words import Calendar
from knowledge.language.text import fold
from knowledge.rates.history import Series
from knowledge.value import Value

Way = Literal["up", "down"]

# A level this many times off the rate is a typing mistake, or has the pair the wrong way round.
_FARTHEST = 3
_WAYS = re.compile(
    r"(?P<above>\b(?:above|over|exceeds?|tops)\b|>=?|を?(?:超え|越え|上回っ|上抜け)|以上|超)"
    r"|(?P<below>\b(?:below|under)\b|<=?|を?(?:下回っ|割っ|割り込ん|切っ|下抜け)|以下|未満|割れ)"
    r"|\b(?:when(?:ever)?|once|cross(?:es)?|pass(?:es)?|breaks?|touch(?:es)?|goes|gets|set(?: up)?|create)\b|設定|達し"
)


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
    return bool(
        re.search(
            r"\b(?:alerts?|notify|ping me (?:when|if)|(?:tell me|let me know) when)\b|アラート|通知|たら知らせ"
            r"|(?:超え|割っ|回っ)たら教え",
            fold(text),
        )
    )


def set_up(text: str, services: Services) -> tuple[Rule, Pair]:
    """The rule that the text asks for, and the rate that it starts from. Raises Refusal."""
    rule = _read_rule(text, services.conventions.calendar)
    outcome = look_up_once(RateRequest(legs=(Leg(rule.base, rule.quote),)), "en", replace(services, gateway=None))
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


def _read_rule(text: str, calendar: Calendar) -> Rule:
    # The 1 of 「1ドル160円」 and of 「1日で」 is not the level to watch for.
    plain = re.sub(r"(?<![\d.,])1日|前日比|in (?:a|one) day", "", fold(text))
    ways = {match.lastgroup for match in _WAYS.finditer(plain)}
    tokens = read(_WAYS.sub(" ", plain), calendar).tokens
    check_words(tokens, {"percent"})
    numbers = [token.written for token in tokens if token.role == "number"]
    numbers = numbers[1:] if len(numbers) == 2 and numbers[0] == "1" else numbers
    named = [token for token in tokens if token.code and not _is_in_a_trend(token, tokens)]
    if len(numbers) != 1 or any(token.role in {"time", "average", "high", "low"} | OWN for token in tokens):
        raise Refusal("bad_alert")
    if len(codes := list(dict.fromkeys(token.code for token in named))) != 2:
        raise Refusal("alert_needs_pair" if len(codes) < 2 else "bad_alert")
    base, quote = codes[::-1] if any(token.role == "per" for token in tokens) else codes
    threshold = amount_of(numbers[0], decimals_expected=True)
    if threshold < 0:
        raise Refusal("bad_alert")
    is_move = any(token.role == "percent" for token in tokens)
    # In "over 2%" and 「2%以上」, the word says how far and not which way.
    rising = {way == "above" for way in ways & {"above", "below"} if not is_move}
    moves = set()
    for at, token in enumerate(tokens):
        if token.role in ("up", "down"):
            is_of_the_quote = at and tokens[at - 1].code == quote and _is_said_of_one(token)
            moves.add((token.role == "up") != bool(is_of_the_quote))
    rising = moves or rising
    way: Way | None = None if len(rising) != 1 else "up" if True in rising else "down"
    return Rule(base=base, quote=quote, kind="move" if is_move else "level", threshold=threshold, way=way)


def _is_said_of_one(move: Token) -> bool:
    """円高 and "the yen weakens" are said of one currency, and "rises" and 上昇 of the pair."""
    return move.written in ("高", "安") or move.written.startswith(("weak", "str", "appre", "depre"))


def _is_in_a_trend(code: Token, tokens: list[Token]) -> bool:
    """The 円 of 円高, when the pair is named as well."""
    is_before_one = any(each.start == code.end and each.written in ("高", "安") for each in tokens)
    return is_before_one and sum(each.code == code.code for each in tokens) > 1
