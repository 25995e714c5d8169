"""Arithmetic on quantities, for a model that names the operands and the operation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from knowledge.language.numbers import find_numbers
from knowledge.language.qualifiers import PERIOD_LENGTHS
from knowledge.language.units import Measure, is_money
from knowledge.language.values import values_in

_TIME = ("seconds", "months", "business days")


class CannotCalculate(Exception):
    """The message is for the model's second draft."""


@dataclass(frozen=True)
class Amount:
    figure: Fraction
    units: frozenset[Measure]
    """What one of it may mean."""
    before: str = ""
    after: str = ""
    per: str | None = None
    """The period that its source gives it for."""

    @property
    def is_plain(self) -> bool:
        return any(name in ("count", "ratio") for name, _ in self.units)

    @property
    def is_money(self) -> bool:
        return any(is_money(name) for name, _ in self.units)

    def __str__(self) -> str:
        size = abs(self.figure)
        rounded = (Decimal(size.numerator) / size.denominator).quantize(
            Decimal("0.001" if size < 1 else "0.01"), ROUND_HALF_UP
        )
        keeps_cents = self.is_money and rounded % 1 and rounded == round(rounded, 2)
        digits = f"{rounded:,.2f}" if keeps_cents else f"{rounded.normalize():,f}"
        after = self.after
        if after.strip().removesuffix("s").endswith(("minute", "hour", "day", "night", "week", "month", "year")):
            after = after.removesuffix("s") + "s" * (size != 1)
        return f"{'≈' * (Fraction(rounded) != size)}{'−' * (self.figure < 0)}{self.before}{digits}{after}"


def read_amount(written: str) -> Amount | None:
    """None unless the text holds one quantity, and no date or time."""
    values = values_in(written)
    if len(values.quantities) != 1 or values.dates or values.times:
        return None
    (quantity,) = values.quantities
    text = values.at(quantity.span)
    number = next(find_numbers(values.folded[quantity.span[0] : quantity.span[1]]), None)
    measures = frozenset(each for each in quantity.measures if each[0] != "day of month")
    if quantity.figure is None or number is None or Fraction(number.value) != quantity.figure:
        return _in_base_units(measures)
    if not quantity.figure or quantity.figure > 10**15:
        return None
    units = frozenset((name, size / quantity.figure) for name, size in measures)
    if len(ratios := [size for name, size in units if name == "ratio"]) > 1:
        units = frozenset({("ratio", max(ratios))})
    return Amount(quantity.figure, units, text[: number.start], text[number.end :].replace("-", " "))


def work_out(operation: str, operands: Sequence[Amount]) -> Amount:
    first, *others = operands
    if not others:
        raise CannotCalculate(f"{operation} needs two operands or more.")
    if operation in ("add", "subtract"):
        if len({each.per for each in operands} - {None}) > 1:
            raise CannotCalculate("These amounts are for different periods.")
        unit = next((each for each in operands if not each.is_plain), first)
        figures = [_counted_in(each, unit) for each in operands]
        return _like(unit, figures[0] + sum(figures[1:]) * (1 if operation == "add" else -1), per=unit.per)
    if operation == "multiply":
        # The result takes the unit of the money, or else of the rate, or else of the first that has one.
        unit = max(
            operands,
            key=lambda each: (each.is_money, bool(each.per), not each.is_plain, ("count", Fraction(1)) in each.units),
        )
        factors = [_as_factor(each, unit) for each in operands if each is not unit]
        return _like(unit, unit.figure * math.prod(factors))
    if len(others) > 1 or not others[0].figure:
        raise CannotCalculate("Divide by one operand, which is not zero.")
    if not first.is_plain and _shared(first, others[0]):
        return Amount(first.figure / _counted_in(others[0], first), frozenset({("count", Fraction(1))}))
    return _like(first, first.figure / _as_factor(others[0], _like(first, first.figure)))


def _in_base_units(measures: frozenset[Measure]) -> Amount | None:
    """For "half" and "half a day", which have no figure to carry a unit."""
    sizes = dict(sorted(measures))
    if "count" in sizes:
        return Amount(sizes["count"], frozenset({("count", Fraction(1))}))
    if "ratio" in sizes:
        return Amount(sizes["ratio"] * 100, frozenset({("ratio", Fraction(1, 100))}), after="%")
    if "seconds" in sizes:
        length, name = (86400, " days") if sizes["seconds"] >= 43200 else (3600, " hours")
        return Amount(sizes["seconds"] / length, frozenset({("seconds", Fraction(length))}), after=name)
    return Amount(sizes["months"], frozenset({("months", Fraction(1))}), after=" months") if "months" in sizes else None


def _like(unit: Amount, figure: Fraction, per: str | None = None) -> Amount:
    return Amount(figure, unit.units, unit.before, unit.after, per)


def _shared(one: Amount, other: Amount) -> list[Fraction]:
    """How many of the other's unit make one of the first's."""
    return sorted(size / theirs for name, size in one.units for same, theirs in other.units if name == same)


def _counted_in(amount: Amount, unit: Amount) -> Fraction:
    if rates := _shared(amount, unit):
        # A day of leave is not 24 hours of it, and how many it is only a document can say.
        lengths = [size for each in (amount, unit) for name, size in each.units if name == "seconds"]
        if rates[0] != 1 and lengths and min(lengths) < 86400 <= max(lengths):
            raise CannotCalculate("Hours and days cannot be mixed.")
        return amount.figure * rates[0]
    is_days = {name for each in (amount, unit) for name, size in each.units if size in (1, 86400)} == {
        "seconds",
        "business days",
    }
    if ("count", Fraction(1)) in amount.units or is_days:
        return amount.figure
    raise CannotCalculate(f"{amount} and {unit} are in different units.")


def _as_factor(amount: Amount, unit: Amount) -> Fraction:
    sizes = dict(amount.units)
    if amount.is_money and unit.is_money:
        raise CannotCalculate("Two amounts of money cannot be multiplied, nor one currency divided by another.")
    if unit.per and sizes.keys() & _TIME and not (unit.per == "day" and "business days" in sizes):
        name, length = PERIOD_LENGTHS[unit.per]
        if name not in sizes or (unit.per == "hour" and sizes[name] >= 86400):
            raise CannotCalculate(f"{unit} is per {unit.per}, so it cannot be multiplied by {amount}.")
        return amount.figure * sizes[name] / length
    return amount.figure * sizes.get("ratio", 1)
