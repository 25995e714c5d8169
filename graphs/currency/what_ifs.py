"""Reads a question about vendor spend, with each level or move that it supposes."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from graphs.currency.request import ExposureRequest, Leg, Refusal, Supposed
from graphs.currency.scan import amount_of
from graphs.currency.tokens import MEASURES, OWN, STEPS, Token, next_to, role_at, token_at

MOST_WHAT_IFS = 12
# No rate against the yen moves by this many yen in a what-if, so a larger figure is a level.
_LARGEST_SHIFT = 50


def exposure_request(tokens: list[Token], home: str, usual: Sequence[str]) -> ExposureRequest:
    """Raises Refusal."""
    for token in tokens:
        if token.role in (MEASURES - {"change", "extremes", "high"}) | (STEPS - {"by_year"}) | OWN or (
            token.said and not _is_now(token)
        ):
            raise Refusal("unsupported", written=token.written)
    named = list(dict.fromkeys(token.code for token in tokens if token.code not in ("", home)))
    figures = [at for at, token in enumerate(tokens) if token.role == "number" and not _is_the_one(tokens, at, home)]
    supposed: list[Supposed] = []
    codes: list[str] = []
    for start, at in zip([-1, *figures], figures, strict=False):
        before = [token.code for token in tokens[start + 1 : at] if token.code not in ("", home)]
        is_percent = role_at(tokens, at + 1) == "percent"
        codes = before or codes or named or ([] if is_percent else [next(code for code in usual if code != home)])
        supposed += _supposed_at(tokens, at, home, list(dict.fromkeys(codes)))
    if len(supposed) > MOST_WHAT_IFS:
        raise Refusal("bad_scenario")
    moved = [each.currency for each in supposed]
    wanted = [] if None in moved else dict.fromkeys([*named, *filter(None, moved)])
    return ExposureRequest(legs=tuple(Leg(code, home) for code in wanted), supposed=tuple(dict.fromkeys(supposed)))


def _is_now(time: Token) -> bool:
    """The watch list has a year's spend, as it is today."""
    return any(
        word in time.written for word in ("today", "今日", "本日", "12", "this ", "今期", "今年", "1年", "1 year")
    )


def _is_the_one(tokens: list[Token], at: int, home: str) -> bool:
    """The 1 of 「1ドル170円」."""
    return tokens[at].written == "1" and token_at(tokens, at + 1).code not in ("", home)


def _supposed_at(tokens: list[Token], at: int, home: str, codes: list[str]) -> Iterator[Supposed]:
    value, unit = amount_of(tokens[at].written, decimals_expected=True), token_at(tokens, at + 1)
    if unit.code not in ("", home) and unit.start - tokens[at].end < 2 and role_at(tokens, at + 2) != "number":
        raise Refusal("bad_scenario")
    ways = _ways(tokens, at, home, value)
    is_percent = unit.role == "percent"
    following = token_at(tokens, at + 1 + bool(unit.code))
    is_level = role_at(tokens, at - 1) in ("to", "at", "equals") or following.role in ("until", "per")
    if not is_percent and (is_level or not ways or abs(value) >= _LARGEST_SHIFT):
        if len(codes) > 1 or value < 0:
            raise Refusal("bad_scenario")
        yield Supposed(currency=codes[0], level=value)
        return
    if abs(value) >= 100:
        raise Refusal("bad_scenario")
    # A yen that loses 10% is a dollar that gains 11.1%, but 10%の円安 is said of the rate.
    for code in codes or [None]:  # type: ignore[list-item]
        for move in (way * abs(value) for way in ways or (1, -1)):
            yield Supposed(currency=code, percent=move) if is_percent else Supposed(currency=code, shift=move)


def _ways(tokens: list[Token], at: int, home: str, value: Decimal) -> tuple[int, ...]:
    """1 if the foreign currency rises. A move with no direction is shown both ways."""
    before = token_at(tokens, at - 1)
    if before.written == "±":
        return 1, -1
    if value < 0 or before.written in ("+", "-"):
        word, way = at - (value > 0), 1 if value > 0 and before.written == "+" else -1
    elif words := [place for place, token in enumerate(tokens) if token.role in ("up", "down") and abs(place - at) < 7]:
        word = min(words, key=lambda place: abs(place - at - 0.6))
        way = 1 if tokens[word].role == "up" else -1
    else:
        is_a_move = any(token.role == "change" or token.written.startswith(("sensitiv", "感応")) for token in tokens)
        return (1, -1) if is_a_move and value < 15 else ()
    return (-way if _subject_of(tokens, word) == home else way,)


def _subject_of(tokens: list[Token], word: int) -> str:
    """The currency that is said to rise or fall. The yen of "by 8 yen" and of USD/JPY is not."""
    touching = token_at(tokens, word - 1)
    if tokens[word].written in ("高", "安") and touching.code and role_at(tokens, word - 2) != "number":
        return touching.code
    governed = ("number", "slash", "code", "versus", "in")
    subjects = [
        at
        for at, token in enumerate(tokens)
        if token.code
        and (
            role_at(tokens, at - 1) not in governed
            or (tokens[at - 1].written == "1" and role_at(tokens, at + 1) == "number")
        )
    ]
    following = next_to(tokens, word, 1, 3, ("filler", "in"))
    if following in subjects and tokens[word].written.isascii():
        return tokens[following].code
    earlier = [at for at in subjects if at < word]
    return tokens[earlier[-1]].code if earlier else ""
