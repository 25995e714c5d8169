"""Carries out a claim's calculation. Every operand must stand in its quotes or in the question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction

from babel.dates import format_date

from graphs.answer import calendar
from graphs.answer.outcome import Worked
from graphs.answer.reasoner import Step
from graphs.answer.sums import Amount, CannotCalculate, read_amount, work_out
from graphs.checks.quantities import rate_of
from graphs.checks.values import unsourced_values
from knowledge.days_off import holidays_of
from knowledge.language.text import Language, fold
from knowledge.language.times import find_weekdays
from knowledge.language.units import DAY
from knowledge.language.values import values_in

_MOST_STEPS = 4
_MOST_OPERANDS = 8
_LONGEST_OPERAND = 60
_EARLIER_RESULT = re.compile(r"#(\d)")
_WEEKEND = re.compile(r"weekend|saturday|sunday|business day|working day|holiday|休日|休業日|営業日|土日|土曜|祝日")
# What a schedule's words may hold beside its figures. They are shown, so they must not be free text.
_OF_A_SCHEDULE = re.compile(
    r"(?:\W|the|of|each|every|a|on|last|final|end|month(?:ly)?|business|working|week|days?|s|[毎月週年末日最終営業第の曜平])*"
)


@dataclass(frozen=True)
class Calculator:
    quoted: str
    asked: str
    today: date
    language: Language
    holidays: str | None = None
    """The place whose holidays are no working days."""

    def carry_out(self, steps: Sequence[Step]) -> tuple[Worked, ...]:
        """Raises CannotCalculate."""
        if len(steps) > _MOST_STEPS or any(not 0 < len(step.operands) <= _MOST_OPERANDS for step in steps):
            raise CannotCalculate(f"Use at most {_MOST_STEPS} steps, each of 1 to {_MOST_OPERANDS} operands.")
        results: list[Amount | date] = []
        working = []
        for step in steps:
            try:
                result, operands = self._step(step, results)
            except (OverflowError, ValueError, ArithmeticError) as error:
                raise CannotCalculate("The result is out of range.") from error
            results.append(result)
            skips_weekends = bool(step.on_a_weekend) or any(map(calendar.counts_working_days, step.operands))
            working.append(
                Worked(
                    operation=step.operation,
                    operands=tuple(map(self._shown, operands)),
                    result=self._shown(result),
                    skips_weekends=skips_weekends and isinstance(result, date),
                    holidays=self.holidays if skips_weekends and isinstance(result, date) else None,
                )
            )
        return tuple(working)

    def _step(
        self, step: Step, earlier: Sequence[Amount | date]
    ) -> tuple[Amount | date, Sequence[Amount | date | str]]:
        direction = {"earlier": -1, "later": 1, None: 0}[step.on_a_weekend]
        days_off = holidays_of(self.holidays)
        if direction and not _WEEKEND.search(fold(self.quoted)):
            raise CannotCalculate("The quotes do not say what happens on a weekend.")
        if step.operation == "next_date":
            rules = [self._schedule(written) for written in step.operands]
            return calendar.next_of(rules, self.today, direction, days_off), [self.today, *rules]
        operands = [self._operand(written, earlier) for written in step.operands]
        amounts = [each for each in operands if isinstance(each, Amount)]
        match step.operation, operands:
            case "add" | "subtract", [date() as start, Amount() as length]:
                day = calendar.shifted_by(start, length, 1 if step.operation == "add" else -1, days_off)
                return calendar.on_a_working_day(day, direction, days_off) if direction else day, operands
            case "subtract", [date() as last, date() as first]:
                unit = " days" if self.language == "en" else "日"
                return Amount(Fraction((last - first).days), frozenset({("seconds", DAY)}), after=unit), operands
            case "next_in_cycle", [date() as known, Amount() as length]:
                return calendar.next_in_cycle(known, length, self.today), [self.today, known, length]
            case "add" | "subtract" | "multiply" | "divide", _ if len(amounts) == len(operands):
                return work_out(step.operation, amounts), operands
        raise CannotCalculate(f"{step.operation} does not take {', '.join(step.operands)}.")

    def _operand(self, written: str, earlier: Sequence[Amount | date]) -> Amount | date:
        if written.strip().lower() in ("today", "今日", "本日"):
            return self.today
        if (step := _EARLIER_RESULT.fullmatch(written.strip())) and 0 < int(step[1]) <= len(earlier):
            return earlier[int(step[1]) - 1]
        value = calendar.read_date(written, self.today) or read_amount(written)
        if value is None or not self._is_given(written):
            raise CannotCalculate(f"“{written}” is not one amount or date from the quotes or the question.")
        return replace(value, per=self._period_of(value)) if isinstance(value, Amount) else value

    def _is_given(self, written: str) -> bool:
        stated, given = values_in(written), values_in(f"{self.quoted}\n{self.asked}")
        # In a claim "half" or "a day" may be no figure at all. As an operand it is one.
        offered = {measure for each in given.quantities for measure in each.measures}
        is_vague = (
            any(each.is_loose and not each.measures & offered for each in stated.quantities) and not given.periods
        )
        return len(written) <= _LONGEST_OPERAND and not is_vague and not unsourced_values(written, given.written)

    def _period_of(self, amount: Amount) -> str | None:
        measures = {(name, size * amount.figure) for name, size in amount.units}
        given = values_in(self.quoted)
        return next((rate_of(each, given, nearby=True) for each in given.quantities if each.measures & measures), None)

    def _schedule(self, written: str) -> str:
        values, given = values_in(written), fold(f"{self.quoted}\n{self.asked}")
        rest = list(values.folded)
        weekdays = find_weekdays(values.folded)
        for start, end in [
            *(each.span for each in values.dates),
            *(each.span for each in values.quantities),
            *weekdays.values(),
        ]:
            rest[start:end] = " " * (end - start)
        is_last = [bool(re.search(r"last|final|end|末|最終", text)) for text in (values.folded, given)]
        is_given = (
            self._is_given(written) and weekdays.keys() <= find_weekdays(given).keys() and is_last[0] <= is_last[1]
        )
        if weekdays and re.search(r"every (?:other|two|2)|bi-?weekly|fortnight|隔週", given):
            raise CannotCalculate("It is not every week. Use next_in_cycle, if a quote gives a date on which it fell.")
        if not is_given or not _OF_A_SCHEDULE.fullmatch("".join(rest)):
            raise CannotCalculate(
                f"“{written}” is not a day of a schedule from the quotes, such as “the 25th” or “Friday”."
            )
        return written.strip()

    def _shown(self, value: Amount | date | str) -> str:
        if isinstance(value, date):
            return format_date(
                value, "EEE d MMM y" if self.language == "en" else "y年M月d日（E）", locale=self.language
            )
        return str(value)
