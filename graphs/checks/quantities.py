"""Whether each quantity in a claim is in its source with the same unit, bound and rate."""

import re
from collections.abc import Iterator
from fractions import Fraction

from graphs.checks.labels import is_anothers
from knowledge.language.qualifiers import (
    PERIOD_LENGTHS,
    Bound,
    basis_of,
    bound_of,
    clause_around,
    divided_by,
    is_denied,
    is_divisor,
    side_of_event,
)
from knowledge.language.quantities import Quantity
from knowledge.language.terms import terms
from knowledge.language.text import Span
from knowledge.language.units import DAY, Measure, is_money
from knowledge.language.values import Values

_TIME = {"seconds", "months", "business days"}
_ASKERS_OWN = (
    re.compile(r"\b(?:your|since|because|as|if|at|with|after|for|an?)(?: [a-z']+){0,3} $"),
    re.compile(r"の|なら|で(?!す)|は|だと"),
)
_NAMES_THE_RULE = re.compile(
    r"\b(?:limit|cap|maximum|minimum|allowance|budget|threshold|deadline) (?:\w+ ){0,3}(?:is|of) $"
)


def changed_quantities(stated: Values, given: Values, asked: Values) -> Iterator[Span]:
    for quantity in stated.quantities:
        equal = [other for other in given.quantities if _is_equal(quantity, other, given)]
        if any(_says_the_same(quantity, stated, other, given, asked) for other in equal):
            continue
        if not equal and (_is_implied(quantity, stated, given) or _is_the_askers(quantity, stated, given, asked)):
            continue
        yield quantity.span


def changed_periods(stated: Values, given: Values, asked: Values) -> Iterator[Span]:
    """A claim may add "a year" to a source that leaves it unsaid, but not put it in place of "a month"."""
    offered = {PERIOD_LENGTHS[name] for name, _ in given.periods}
    divisors = [each for each in given.quantities if each.dimensions & _TIME and is_divisor(given.folded, each.span)]
    if not offered and not divisors:
        return
    offered |= {measure for each in given.quantities for measure in each.measures}
    offered |= {PERIOD_LENGTHS["day"]} if ("seconds", 365 * DAY) in offered else set()
    kept = any(PERIOD_LENGTHS[name] in offered for name, _ in stated.periods)
    for name, span in stated.periods:
        if PERIOD_LENGTHS[name] not in offered and not kept and not _is_a_share(stated, divisors):
            yield span


def _is_a_share(stated: Values, divisors: list[Quantity]) -> bool:
    """The claim keeps the source's "every 6 months", or gives it as "twice a year"."""
    lengths = {measure for each in divisors for measure in each.measures}
    counts = [size for each in stated.quantities for name, size in each.measures if name == "count" and size]
    shares = {
        (PERIOD_LENGTHS[name][0], PERIOD_LENGTHS[name][1] / count) for name, _ in stated.periods for count in counts
    }
    return bool(lengths & (shares | {measure for each in stated.quantities for measure in each.measures}))


def _is_equal(quantity: Quantity, other: Quantity, given: Values) -> bool:
    if quantity.measures & other.measures:
        return True
    if quantity.figure is None or quantity.figure != other.figure:
        return False
    if quantity.dimensions <= {"count", "day of month"}:  # It leaves the unit unsaid.
        return not quantity.counted or not (other.dimensions & {"money", "ratio"})
    if other.dimensions != {"count"} or other.counted or other.is_loose:
        return False
    # The source leaves the unit unsaid, so the claim may supply one, though no other currency than the source's.
    currencies = {name for each in given.quantities for name, _ in each.measures if is_money(name)}
    return (
        "money" not in quantity.dimensions or not currencies or any(name in currencies for name, _ in quantity.measures)
    )


def _says_the_same(quantity: Quantity, stated: Values, other: Quantity, given: Values, asked: Values) -> bool:
    claim, source = (stated.folded, quantity.span), (given.folded, other.span)
    is_complement = is_denied(*claim) != is_denied(*source) or _is_the_other_case(quantity, stated, other, given)
    if _bounds_differ(bound_of(*claim), bound_of(*source), is_complement) and not _compares(quantity, stated, asked):
        return False
    if {side_of_event(*claim), side_of_event(*source)} == {"before", "after"} and not is_complement:
        return False
    if {basis_of(*claim), basis_of(*source)} == {"person", "group"}:
        return False
    per = divided_by(stated.folded), divided_by(given.folded)
    if "money" in quantity.dimensions and all(per) and not per[0] & per[1]:
        return False
    rates = rate_of(quantity, stated), rate_of(other, given)
    if all(rates) and rates[0] != rates[1]:
        return False
    rivals = [
        each for each in given.quantities if each.dimensions & other.dimensions and not each.measures & other.measures
    ]
    if is_divisor(*claim) and not is_divisor(*source) and any(is_divisor(given.folded, each.span) for each in rivals):
        return False
    if quantity.counted and other.counted and not quantity.counted & other.counted:
        return not any(each.counted & quantity.counted for each in rivals)
    return not is_anothers(
        stated, quantity.span, given, other.span, [each.span for each in rivals if _units(each) & _units(other)]
    )


def _is_the_other_case(quantity: Quantity, stated: Values, other: Quantity, given: Values) -> bool:
    """ "Gifts over $50 are returned" leaves "keep gifts up to $50": all the rest, and something else is said of it."""
    bounds = bound_of(stated.folded, quantity.span), bound_of(given.folded, other.span)
    if sum(bound is not None and bound.includes_value is False for bound in bounds) != 1:
        return False
    outcome = set(terms(given.folded[other.span[1] : clause_around(given.folded, other.span)[1]])) - other.counted
    return (
        bool(outcome) and given.folded.isascii() and stated.folded.isascii() and not outcome & set(terms(stated.folded))
    )


def _units(quantity: Quantity) -> set[Measure]:
    figure = None if quantity.is_loose else quantity.figure
    return {(name, size / figure) for name, size in quantity.measures} if figure else set()


def _bounds_differ(one: Bound | None, other: Bound | None, is_complement: bool) -> bool:
    """ "Over 20 kg is not allowed" is "up to 20 kg is"."""
    if one is None or other is None:
        return False
    if one.side != other.side:
        return not is_complement
    return {one.includes_value, other.includes_value} == {True, False}


def _compares(quantity: Quantity, stated: Values, asked: Values) -> bool:
    """In "your $60 is under $75" the bound is no rule. It places the asker's figure, and rightly."""
    bound = bound_of(stated.folded, quantity.span)
    theirs = [each for each in asked.quantities if not each.measures & quantity.measures]
    return bound is not None and any(_keeps_to(each, quantity, bound) for each in theirs)


def rate_of(quantity: Quantity, text: Values, *, nearby: bool = False) -> str | None:
    """The period that stands right beside it or, if `nearby` will do, the only one in its clause."""
    for name, (start, end) in text.periods:
        follows = text.folded[quantity.span[1] : start] in ("", " ") and start >= quantity.span[1]
        leads = text.folded[end : quantity.span[0]] in ("", "は", ": ") and end <= quantity.span[0]
        if (follows and text.folded[start].isascii()) or leads:
            return name
    first, last = clause_around(text.folded, quantity.span) if nearby else (0, 0)
    in_clause = {name for name, (start, _) in text.periods if first <= start < last}
    return in_clause.pop() if len(in_clause) == 1 else None


def _is_implied(quantity: Quantity, stated: Values, given: Values) -> bool:
    """Whether the source has it in a form that is no quantity, or it is no figure at all."""
    if any(PERIOD_LENGTHS[name] in quantity.measures for name, _ in given.periods):
        return True
    if quantity.measures & divided_by(given.folded):
        return True
    if quantity.figure == 1 and is_divisor(stated.folded, quantity.span) and "count" in quantity.dimensions:
        return True
    if _is_the_next_whole(quantity, stated, given) or _is_a_frequency(quantity, stated, given):
        return True
    if quantity.is_loose:
        return not any(_competes(quantity, other, stated) for other in given.quantities)
    parts = {("day of month", Fraction(day)) for each in given.dates for _, _, day in each.readings if day}
    if quantity.dimensions == {"count"}:
        hours = {hour for each in given.times for at in each.readings for hour in (at // 60, at // 60 % 12)}
        years = {year for each in given.dates for year, _, _ in each.readings if year}
        in_codes = {
            int(part)
            for each in given.addresses
            if each.kind in ("code", "phone")
            for part in re.findall(r"\d{1,12}", given.at(each.span))
        }
        parts |= {("count", Fraction(value)) for value in years | in_codes | (set() if quantity.counted else hours)}
    return bool(quantity.measures & parts) or (
        quantity.figure == 0 and bool(re.search(r"\bfree\b|\bno\b|無料|なし", given.folded))
    )


def _competes(loose: Quantity, other: Quantity, stated: Values) -> bool:
    """Whether the source has a figure in the place where the claim has "one" or "half", and the claim drops it."""
    if any(each.measures & other.measures for each in stated.quantities) or other.figure == 1:
        return False
    if loose.dimensions & _TIME:
        return (
            bool(other.dimensions & _TIME)
            and not other.is_loose
            and not stated.at(loose.span).lower().startswith("first")
        )
    if re.match("double|triple|倍額|twice the", stated.folded[loose.span[0] :]):
        return "ratio" in other.dimensions
    if "count" in loose.dimensions:
        return bool(loose.counted & other.counted) or (
            bool(stated.periods) and _is_how_often(loose) and _is_how_often(other)
        )
    return "ratio" in other.dimensions and ("ratio", Fraction(1)) not in loose.measures | other.measures


def _is_how_often(quantity: Quantity) -> bool:
    is_once = quantity.figure is None and ("count", Fraction(1)) in quantity.measures
    return is_once or "回" in quantity.counted or quantity.dimensions >= {"count", "ratio"}


def _is_the_next_whole(quantity: Quantity, stated: Values, given: Values) -> bool:
    """ "More than 3 days" is "4 days or more", and "from the fourth day"."""
    is_from = bound_of(stated.folded, quantity.span) == Bound("least", True) or re.search(
        r"目|th\b", stated.folded[quantity.span[0] : quantity.span[1] + 1]
    )
    return bool(is_from) and any(
        other.figure is not None and other.figure + 1 == quantity.figure and other.dimensions & quantity.dimensions
        for other in given.quantities
        if bound_of(given.folded, other.span) == Bound("least", False)
    )


def _is_a_frequency(quantity: Quantity, stated: Values, given: Values) -> bool:
    """ "Twice a year" is "every 6 months", and the reverse."""
    if is_divisor(stated.folded, quantity.span):
        return _is_a_share(given, [quantity])
    if any(_is_how_often(each) for each in given.quantities):
        return False
    divisors = [each for each in given.quantities if is_divisor(given.folded, each.span)]
    lengths = {measure for each in divisors for measure in each.measures} | {
        PERIOD_LENGTHS[name] for name, _ in given.periods
    }
    counts = [size for name, size in quantity.measures if name == "count" and size]
    return any(
        (PERIOD_LENGTHS[name][0], PERIOD_LENGTHS[name][1] / count) in lengths
        for name, _ in stated.periods
        for count in counts
    )


def _is_the_askers(quantity: Quantity, stated: Values, given: Values, asked: Values) -> bool:
    """The asker's figure may be repeated, but "is it 30 days?" is no source for "it is 30 days"."""
    if not any(_is_equal(quantity, other, asked) for other in asked.quantities):
        return False
    kinds = _TIME if quantity.dimensions & _TIME else quantity.dimensions
    rules = [other for other in given.quantities if other.dimensions & kinds and not other.is_loose]
    if not rules or any(each.measures & rule.measures for each in stated.quantities for rule in rules):
        return True
    before = stated.folded[max(quantity.span[0] - 40, 0) : quantity.span[0]]
    if bound_of(stated.folded, quantity.span) or _NAMES_THE_RULE.search(before):
        return False
    bounds = [(rule, bound) for rule in rules if (bound := bound_of(given.folded, rule.span))]
    if is_denied(stated.folded, quantity.span) or any(_keeps_to(quantity, rule, bound) for rule, bound in bounds):
        return True
    is_marked = _ASKERS_OWN[0].search(before) or _ASKERS_OWN[1].match(stated.folded, quantity.span[1])
    return bool(is_marked) and not re.match(r"yes\b|はい", stated.folded)


def _keeps_to(quantity: Quantity, rule: Quantity, bound: Bound) -> bool:
    limits = dict(rule.measures)
    return any(name in limits and (size < limits[name]) == (bound.side == "most") for name, size in quantity.measures)
