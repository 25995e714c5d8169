"""Which currencies a request prices in which, with their amounts, and any rate that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from babel.numbers import get_currency_precision

from graphs.currency.request import MOST_CURRENCIES, Leg, Refusal
from graphs.currency.scan import amount_of
from graphs.currency.tokens import OWN, Token, next_to, role_at, token_at
from knowledge.language.currencies import name_of

# They stand between a word and the figure or currency that it governs, and change nothing.
_TRANSPARENT = {"filler", "then", "which", "that_rate", "now", "market", "rather"}
_KEPT = {"a", "an", "one", "で", "に", "へ", "を", "は", "が", "建て", "建", "ベース", "だ", "貨", "貨額"}
_LARGEST_AT_HOME = 1000
_BEFORE_A_RATE = OWN | {"at", "with", "versus", "if"}


@dataclass(frozen=True)
class GivenRate:
    value: Decimal
    unit: str | None = None
    per: str | None = None


@dataclass(frozen=True)
class _Named:
    code: str
    amount: Decimal | None = None
    quote: str | None = None
    """Set for a pair that is written as one: USD/JPY, ドル円."""
    is_target: bool = False
    is_unit: bool = False
    follows_and: bool = False


@dataclass
class Money:
    named: list[_Named] = field(default_factory=list)
    loose: list[str] = field(default_factory=list)
    """Figures that stand with no currency."""
    rate: GivenRate | None = None

    @property
    def codes(self) -> list[str]:
        rate = (self.rate.per, self.rate.unit) if self.rate else ()
        codes = (*(code for each in self.named for code in (each.code, each.quote)), *rate)
        return list(dict.fromkeys(filter(None, codes)))

    def is_a_plain_list(self, least: int) -> bool:
        """So many currencies or more, with nothing to say which is priced in which."""
        return (
            len(self.named) >= least
            and not self.loose
            and all(replace(each, follows_and=False) == _Named(each.code) for each in self.named)
        )

    def take_limit(self, home: str) -> Decimal | None:
        """Of two amounts that are not added up, one that is in the currency asked for is what the other must fit."""
        targets = {each.code for each in self.named if each.is_target} or {home}
        limits = [each for each in self.amounts if each.code in targets]
        if len(self.amounts) != 2 or len(limits) != 1 or len(targets) != 1:
            return None
        self.named = [each for each in self.named if each is not limits[0]] + [_Named(limits[0].code, is_target=True)]
        return limits[0].amount

    @property
    def amounts(self) -> list[_Named]:
        return [each for each in self.named if each.amount is not None]


def money_in(tokens: Sequence[Token], home: str = "") -> Money:
    kept = [token for token in tokens if token.role not in _TRANSPARENT or token.written in _KEPT]
    kept = [token for at, token in enumerate(kept) if not _is_spare_sign(kept, at)]
    money = Money()
    is_referred_to = any(token.role == "that_rate" for token in tokens) and sum(t.role == "number" for t in kept) > 1
    money.rate, kept = _take_rate(kept, home, is_referred_to)
    owners = _owners(kept)
    money.loose = [
        token.written for at, token in enumerate(kept) if token.role == "number" and at not in owners.values()
    ]
    taken = -1
    for at, token in enumerate(kept):
        if not token.code or at <= taken:
            continue
        first = min(at, owners.get(at, at))
        named = _Named(token.code, follows_and=_follows_and(kept, first))
        if at in owners:
            amount = amount_of(kept[owners[at]].written, decimals_expected=get_currency_precision(token.code) > 2)
            is_taken_off = role_at(kept, next_to(kept, first, -1, 2)) == "minus" or (
                role_at(kept, first - 1) == "dash" and bool(money.amounts)
            )
            named = replace(named, amount=-amount if is_taken_off else amount)
        if (other := _partner(kept, at)) and other not in owners:
            named, taken = replace(named, quote=kept[other].code), other
        elif at not in owners:
            named = replace(named, is_target=_is_target(kept, at, money), is_unit=_is_unit(kept, at))
        money.named.append(named)
    if len(money.codes) > MOST_CURRENCIES:
        raise Refusal("too_many_currencies", most=MOST_CURRENCIES)
    return money


def legs_of(money: Money, usual: Sequence[str], home: str, *, wants_one: bool = False) -> list[Leg]:
    """`usual` stand in for currencies left out. With `wants_one`, a lone currency is priced in `home` alone."""
    codes = money.codes
    is_repeated = len(codes) == 1 and len(money.named) == 2 and not money.amounts
    if is_repeated and not money.rate and not money.named[1].follows_and and not wants_one:
        raise Refusal("one_currency", code=codes[0])
    others = [code for code in usual if code not in codes]
    if codes and not any(each.is_target for each in money.named):
        others.sort(key=lambda code: code != home)
    if wants_one or len(money.amounts) > 1:
        others = [home] if home not in codes or len(money.amounts) > 1 else others[:1]
    legs = _conversions(money, others) if money.amounts else _rates(money, others, home, wants_one)
    if not legs or all(leg.base == leg.quote for leg in legs):
        raise Refusal("one_currency", code=codes[0]) if codes else Refusal("unclear_pairs")
    if money.loose:
        if money.amounts or len(money.loose) > 1:
            written = [*(f"{each.amount:,f}" for each in money.amounts), *money.loose]
            raise Refusal("several_amounts", written=" / ".join(written))
        amount = amount_of(money.loose[0], decimals_expected=get_currency_precision(legs[0].base) > 2)
        legs = [leg._replace(amount=amount) for leg in legs]
    if len(legs) > MOST_CURRENCIES:
        raise Refusal("too_many_currencies", most=MOST_CURRENCIES)
    return legs


def _conversions(money: Money, others: list[str]) -> list[Leg]:
    held = {each.code for each in money.amounts}
    legs = []
    for group in _groups(money.named):
        amounts = [each for each in group if each.amount is not None]
        targets = [each.code for each in group if each.is_target and {each.code} != held]
        if not targets or not amounts:
            beside = (code for each in group for code in (each.code, each.quote) if code)
            targets = [code for code in (*beside, *money.codes) if code not in held]
        elif any(each.code not in (*held, *targets) for each in group):
            raise Refusal("unclear_pairs")
        if not amounts:
            legs += _rates(Money(group), others, "", False)
            continue
        targets = list(dict.fromkeys(targets)) or others
        legs += [
            Leg(each.code, target, each.amount)
            for target in targets
            for each in amounts
            if each.code != target or len(amounts) > 1
        ]
    return legs


def _rates(money: Money, others: list[str], home: str, wants_one: bool) -> list[Leg]:
    named, codes = money.named, money.codes
    if money.rate and money.rate.per and money.rate.unit and len(codes) == 2:
        return [Leg(money.rate.per, money.rate.unit)]
    if pairs := [Leg(each.code, each.quote) for each in named if each.quote]:
        paired = {code for leg in pairs for code in leg.pair}
        rest = [each for each in named if not each.quote and each.code not in paired]
        if rest and (len({leg.quote for leg in pairs}) > 1 or any(each.is_target for each in rest)):
            raise Refusal("unclear_pairs")
        return _distinct([*pairs, *(Leg(each.code, pairs[0].quote) for each in rest)])
    if units := [each.code for each in named if each.is_unit]:
        return _distinct([Leg(unit, code) for unit in units for code in [c for c in codes if c not in units] or others])
    if any(each.is_target for each in named):
        legs = []
        for group in _groups(named):
            targets = [each.code for each in group if each.is_target] or [each.code for each in named if each.is_target]
            bases = [each.code for each in group if not each.is_target] or others[:1]
            legs += [Leg(base, target) for base in bases for target in targets if base != target]
        return _distinct(legs)
    listed = [each.code for each in named]
    if len(set(listed)) < len(listed) and len(listed) % 2 == 0 and len(set(listed)) > 2:
        return _distinct([Leg(listed[at], listed[at + 1]) for at in range(0, len(listed), 2)])
    if len(codes) > 1 and home and home not in codes and any(each.follows_and for each in named):
        return [Leg(code, home) for code in codes]
    if wants_one and codes == [home]:
        return [Leg(others[0], home)]
    base, *quotes = [*codes, *others] if len(codes) < 2 else codes
    return [Leg(base, quote) for quote in quotes]


def _distinct(legs: list[Leg]) -> list[Leg]:
    return list(dict.fromkeys(legs))


def _groups(named: list[_Named]) -> list[list[_Named]]:
    """ "USD to JPY and EUR to GBP" has two."""
    groups: list[list[_Named]] = [[]]
    for at, each in enumerate(named):
        is_whole = {one.is_target for one in groups[-1]} == {True, False}
        if is_whole and not each.is_target and any(one.is_target for one in named[at:]):
            groups.append([])
        groups[-1].append(each)
    return groups


def _owners(tokens: list[Token]) -> dict[int, int]:
    """For each currency that has an amount, where the figure stands."""
    owners: dict[int, int] = {}
    for at, token in enumerate(tokens):
        if token.role != "number":
            continue
        before = at - 1 if role_at(tokens, at - 1) == "code" and at - 1 not in owners else None
        after = at + 1 if role_at(tokens, at + 1) == "code" else None
        if before is not None and after is not None and _adjoin(tokens, at) != _adjoin(tokens, before):
            owners[after if _adjoin(tokens, at) else before] = at
            continue
        if before is not None:
            is_sign = not tokens[before].written[-1].isalpha()
            link = at - 2 - (role_at(tokens, at - 2) in ("slash", "dash", "versus", "to", "in"))
            is_second = role_at(tokens, link) == "code" and _adjoin(tokens, link)
            is_touched = after is not None and tokens[after].start == token.end
            # 「香港ドル 18,000 円換算」 asks for yen.
            is_asked_for = after is not None and not tokens[after].written.isascii()
            is_its_own = not is_second and not is_touched and (tokens[before].written.isascii() or is_asked_for)
            if is_sign or is_its_own:
                owners[before] = at
                continue
        if after is not None and (_adjoin(tokens, at) or not any(each.code for each in tokens[:at])):
            owners[after] = at
        elif (role_at(tokens, at - 2), role_at(tokens, at - 1)) == ("code", "comma") and role_at(
            tokens, at - 3
        ) not in ("code", "slash", "to"):
            owners.setdefault(at - 2, at)  # "They bill in dollars: 15,300."
    return owners


def _adjoin(tokens: list[Token], at: int) -> bool:
    """Whether no word stood between this token and the next."""
    return tokens[at + 1].start - tokens[at].end <= 1


def _partner(tokens: list[Token], at: int) -> int | None:
    """Where the quote stands, if exactly two currencies are written as one."""

    def joined(one: int, way: int) -> int | None:
        other = one + way * (2 if role_at(tokens, one + way) in ("slash", "dash") else 1)
        if role_at(tokens, other) != "code":
            return None
        if tokens[one].code == tokens[other].code:
            return None
        left, right = sorted((one, other))
        return other if right - left == 2 or tokens[left].end == tokens[right].start else None

    other = joined(at, 1)
    return other if other and joined(at, -1) is None and joined(other, 1) is None else None


def _is_target(tokens: list[Token], at: int, so_far: Money) -> bool:
    before = role_at(tokens, at - 1)
    following = tokens[at + 1].written if at + 1 < len(tokens) else ""
    if before in ("to", "in") or (before == "versus" and so_far.named and tokens[at - 1].written.isascii()):
        return True
    if following in ("貨", "貨額", "建て", "建", "ベース", "換算", "へ", "に対して", "に対する") or (
        following in ("で", "に", "だ") and so_far.named and (so_far.amounts or not _follows_and(tokens, at))
    ):
        return True
    # A list of targets goes on, unless what follows is priced in something itself.
    starts_anew = role_at(tokens, at + 1) in ("to", "in", "versus") and role_at(tokens, at + 2) == "code"
    is_listed = before in ("code", "comma", "and", "slash") and not starts_anew and tokens[at].written.isascii()
    is_listed = is_listed and (before != "code" or _adjoin(tokens, at - 1))
    return bool(is_listed and so_far.named and so_far.named[-1].is_target) or bool(so_far.amounts and not starts_anew)


def _follows_and(tokens: list[Token], at: int) -> bool:
    """In Japanese a comma or a space does for an "and", since a pair is written as one word."""
    before = [token for token in tokens[max(at - 2, 0) : at] if token.role != "comma"]
    is_listed = bool(before and before[-1].code) and not tokens[at].written.isascii()
    is_between = role_at(tokens, at - 3) == "between"
    return (role_at(tokens, at - 1) in ("and", "plus") and not is_between) or is_listed


def _is_unit(tokens: list[Token], at: int) -> bool:
    """The dollar of "yen per dollar" and "how many yen is a dollar"."""
    return at > 0 and (tokens[at - 1].role == "per" or tokens[at - 1].written in ("a", "an", "one"))


def _take_rate(tokens: list[Token], home: str, is_referred_to: bool) -> tuple[GivenRate | None, list[Token]]:
    figures = [at for at, token in enumerate(tokens) if token.role == "number"]
    for at in reversed(figures):
        first = last = at
        unit = per = None
        is_signed = role_at(tokens, at - 1) == "code" and not tokens[at - 1].written[-1].isalpha()
        if role_at(tokens, at + 1) == "code" and not is_signed and _adjoin(tokens, at) and not _partner(tokens, at + 1):
            last, unit = at + 1, tokens[at + 1].code
        elif is_signed:
            first, unit = at - 1, tokens[at - 1].code
        elif role_at(tokens, at + 1) == "code" and role_at(tokens, at + 2) == "slash":
            is_led = role_at(tokens, at - 1) in _BEFORE_A_RATE
            if is_led or (len(figures) > 1 and tokens[at + 1].start == tokens[at].end):
                # "150 USD/JPY" and "150円/ドル" name the pair in either order, so the market decides.
                return GivenRate(_rate_of(tokens[at])), [*tokens[:at], *tokens[at + 1 :]]
        if role_at(tokens, last + 1) == "per" and role_at(tokens, last + 2) == "code":
            last, per = last + 2, tokens[last + 2].code
        start = first - (
            role_at(tokens, first - 1) in ("equals", "per") or (first > 0 and tokens[first - 1].written in ("は", "が"))
        )
        if unit and start >= 2 and tokens[start - 2].written == "1" and tokens[start - 1].code not in ("", unit):
            first, per = start - 2, tokens[start - 1].code
        leading = [
            token for token in tokens[:first] if token.written not in _KEPT and token.role not in ("equals", "comma")
        ]
        before = role_at(leading, len(leading) - 1)
        following = token_at(tokens, last + 1 + (token_at(tokens, last + 1).written == "を"))
        has_other = len(figures) > 1 + bool(per and tokens[first].written == "1")
        is_led = before in _BEFORE_A_RATE and (before != "versus" or not has_other or not unit)
        is_led = is_led or (
            before == "rate" and has_other and leading[-1].written in ("rate", "レート", "為替", "exchange rate")
        )
        is_followed = following.role in OWN or (following.role == "versus" and not following.written.isascii())
        is_followed = is_followed or (
            has_other
            and at == figures[-1]
            and (following.written in ("で", "換算") or following.role == "if")
            and before not in ("and", "plus")
        )
        if before == "with" and not has_other:
            is_led = False
        size = abs(amount_of(tokens[at].written, decimals_expected=True))
        is_led = is_led or (is_referred_to and at == figures[0])
        if unit and not per:
            # The dollars of 「5000ドル 仲値」 are an amount. A rate is counted in what the amount is turned into.
            others = [place for place, each in enumerate(tokens) if each.code == unit and not first <= place <= last]
            is_quote = any("number" not in (role_at(tokens, place - 1), role_at(tokens, place + 1)) for place in others)
            if not (size < _LARGEST_AT_HOME if unit == home else is_quote or before == "at"):
                continue
            is_listed = any(each.role in ("plus", "minus", "which") for each in tokens) or before == "and"
            is_listed = is_listed or all(each.role in ("number", "code", "comma") for each in tokens)
            is_led = is_led or (has_other and unit == home and not is_listed and following.role != "and")
        # Beside an amount, a figure with no currency can only be the rate. The market is the check on that.
        is_after_a_pair = any(
            role_at(tokens, base) == "code" and _partner(tokens, base) == at - 1 for base in (at - 2, at - 3)
        )
        is_bare = not unit and (role_at(tokens, at - 1) != "code" or is_after_a_pair) and len(figures) == 2
        # "Is 160 a good rate?"
        is_apart = not unit and not (role_at(tokens, at - 1) == "code" and _adjoin(tokens, at - 1))
        is_led = is_led or (is_apart and following.written in ("a", "an") and role_at(tokens, last + 2) == "rate")
        is_led = is_led or (is_bare and _has_a_currency(tokens, sum(figures) - at))
        is_large = size >= 100_000 or (
            size >= _LARGEST_AT_HOME and not (has_other or per or is_after_a_pair or before == "versus")
        )
        if not is_large and (per or is_led or is_followed):
            return GivenRate(_rate_of(tokens[at]), unit, per), [
                *tokens[:first],
                Token("comma", ""),
                *tokens[last + 1 :],
            ]
    return None, tokens


def _has_a_currency(tokens: list[Token], at: int) -> bool:
    return "code" in (role_at(tokens, at - 1), role_at(tokens, at + 1))


def _rate_of(token: Token) -> Decimal:
    if (value := amount_of(token.written, decimals_expected=True)) < 0:
        raise Refusal("bad_amount", written=token.written)
    return value


def _is_spare_sign(tokens: list[Token], at: int) -> bool:
    """The `$` of `$100 CAD`, `100$ CAD` and `CAD $100`."""
    sign = tokens[at]
    if not sign.code:
        return False
    before, after = role_at(tokens, at - 1), role_at(tokens, at + 1)
    if sign.written == "$":
        if before == "number" and after == "code" and _is_written_with_dollar_sign(tokens[at + 1].code):
            return True
        if before == "code" and _is_written_with_dollar_sign(tokens[at - 1].code):
            earlier = role_at(tokens, at - 2)
            return earlier not in ("to", "in", "code") and "number" in (earlier, after)
    if after != "number" or role_at(tokens, at + 2) != "code" or sign.written[-1].isalpha():
        return False
    if role_at(tokens, at + 3) == "number" and not tokens[at + 2].written[-1].isalpha():
        return False
    code = tokens[at + 2].code
    is_shared = (sign.written == "$" and _is_written_with_dollar_sign(code)) or (sign.written, code) == ("¥", "CNY")
    return is_shared or code == sign.code


def _is_written_with_dollar_sign(code: str) -> bool:
    return name_of(code, "en").endswith(("Dollar", "Peso"))
