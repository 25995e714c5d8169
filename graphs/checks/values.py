"""Compares the values in a model's words with those in their source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from graphs.checks.labels import is_anothers
from graphs.checks.names import changed_names
from graphs.checks.quantities import changed_periods, changed_quantities
from knowledge.language.qualifiers import is_denied, side_of_moment
from knowledge.language.text import Span
from knowledge.language.times import Parts, find_turns, find_weekdays
from knowledge.language.values import Values, values_in

_MOST_FIGURES = 100  # In one claim. Each is compared with all of the source's.
_LEADS_SOMEWHERE = re.compile(
    r"/|.@|^www\.|^[\d+(]|(?:\.\]?|dot[\])] ?)(?:com|net|org|edu|gov|info|biz|app|dev|xyz|example|test|(?!js|py"
    r"|md|ts|rb|go|rs|sh|cs)[a-z]{2})$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Unsourced:
    kind: Literal["number", "link", "name"]
    written: str


def unsourced_values(claim: str, source: str, *, asked: str = "", context: str = "") -> list[Unsourced]:
    """What the claim states and the source does not, in any spelling, English or Japanese.

    A claim may repeat a figure that was `asked` about, but not as the rule. `context`, such as the page around a
    quote, may supply a name or an address, and never a figure.
    """
    found = [Unsourced("link", each) for each in unsourced_addresses(claim, f"{source}\n{context}")]
    found += [Unsourced("number", each) for each in unsourced_figures(claim, source, asked=asked, context=context)]
    found += [Unsourced("name", each) for each in changed_names(values_in(claim), values_in(source), asked, context)]
    return list(dict.fromkeys(found))


def unsourced_addresses(claim: str, source: str) -> list[str]:
    """Links, mail addresses, channels and phone numbers."""
    stated = values_in(claim)
    wanted = [address for address in stated.addresses if address.kind != "code"]
    given = values_in(source) if wanted else stated
    return [
        stated.at(address.span)
        for address in wanted
        if not any(address.is_part_of(other) for other in given.addresses)
        if not (
            address.kind == "channel"
            and re.search(rf"(?<![\w-]){re.escape(address.key[1:])}」? ?(?:channel|チャンネル)", given.folded)
        )
    ]


def without_new_addresses(text: str, source: str) -> str:
    """For text that has no evidence and is shown whole. Words like `os.path` and `#include` lead nowhere, and stay."""
    plain = values_in(text).written
    new = [each for each in unsourced_addresses(text, source) if _LEADS_SOMEWHERE.search(each)]
    for address in sorted(new, key=len, reverse=True):
        text, plain = text.replace(address, "[…]"), plain.replace(address, "[…]")
    # One that is spelt with wide or hidden characters is only found in the plain text.
    return plain if set(new) & set(unsourced_addresses(text, source)) else text


def unsourced_figures(claim: str, source: str, *, asked: str = "", context: str = "") -> list[str]:
    """Quantities, dates, times and codes."""
    stated, given, question = values_in(claim), values_in(source), values_in(asked)
    figures = [each.span for kind in (stated.quantities, stated.dates, stated.times) for each in kind]
    if len(figures) > _MOST_FIGURES:
        return [stated.at(figures[_MOST_FIGURES])]
    spans = [
        *changed_quantities(stated, given, question),
        *changed_periods(stated, given, question),
        *_changed_dates(stated, given, question),
        *_changed_times(stated, given, question),
        *_changed_weekdays(stated, given, question),
        *_changed_turns(stated, given),
        *_changed_codes(stated, given, f"{context}\n{asked}" if _adds_no_rival(stated, given) else ""),
    ]
    return list(dict.fromkeys(stated.at(span).rstrip(".") for span in sorted(spans)))


def _changed_dates(stated: Values, given: Values, asked: Values) -> Iterator[Span]:
    def places(readings: frozenset[Parts], text: Values) -> list[Span]:
        years = {year for day in text.dates for year, _, _ in day.readings} | {each.figure for each in text.quantities}
        return [
            day.span
            for day in text.dates
            if any(_is_within(one, other, one[0] in years) for one in readings for other in day.readings)
        ] + [
            each.span
            for each in text.quantities
            for year, month, day in readings
            if (month is None and each.figure == year)
            # "The 25th of each month" holds for any month.
            or (
                day
                and not year
                and ("day of month", Fraction(day)) in each.measures
                and any(name == "month" for name, _ in text.periods)
            )
        ]

    repeats_the_rule = not given.dates or any(places(day.readings, given) for day in stated.dates)
    for day in stated.dates:
        if found := places(day.readings, given):
            if _is_misplaced(stated, day.span, given, found, [each.span for each in given.dates]):
                yield day.span
        elif not (places(day.readings, asked) and (repeats_the_rule or is_denied(stated.folded, day.span))):
            yield day.span


def _is_within(stated: Parts, given: Parts, year_is_given: bool) -> bool:
    year_fits = stated[0] in (None, given[0]) or (given[0] is None and year_is_given)
    return year_fits and stated[1] in (None, given[1]) and stated[2] in (None, given[2])


def _changed_times(stated: Values, given: Values, asked: Values) -> Iterator[Span]:
    def places(readings: frozenset[int], text: Values) -> list[Span]:
        hours = {Fraction(minutes // 60 % 12) for minutes in readings if minutes % 60 == 0}
        bare = [each for each in text.quantities if each.dimensions == {"count"} and not each.counted]
        return [clock.span for clock in text.times if clock.readings & readings] + [
            each.span for each in bare if each.figure in hours
        ]

    repeats_the_rule = not given.times or any(places(clock.readings, given) for clock in stated.times)
    for clock in stated.times:
        if found := places(clock.readings, given):
            if _is_misplaced(stated, clock.span, given, found, [each.span for each in given.times]):
                yield clock.span
        elif not (places(clock.readings, asked) and (repeats_the_rule or is_denied(stated.folded, clock.span))):
            yield clock.span


def _is_misplaced(stated: Values, span: Span, given: Values, found: list[Span], alike: list[Span]) -> bool:
    rivals = [each for each in alike if each not in found]
    return all(
        _is_turned_round(stated, span, given, own) or is_anothers(stated, span, given, own, rivals) for own in found
    )


def _is_turned_round(stated: Values, span: Span, given: Values, place: Span) -> bool:
    sides = {side_of_moment(stated.folded, span), side_of_moment(given.folded, place)}
    return sides == {"before", "after"} and is_denied(stated.folded, span) == is_denied(given.folded, place)


def _changed_weekdays(stated: Values, given: Values, asked: Values) -> Iterator[Span]:
    offered = set(find_weekdays(given.folded, with_those_between=True))
    if not offered:
        return
    offered |= set(range(5)) if re.search("weekday|平日", given.folded) else set()
    offered |= {5, 6} if re.search("weekend|週末", given.folded) else set()
    named = find_weekdays(stated.folded)
    for number, span in named.items():
        is_the_askers = number in find_weekdays(asked.folded) and (
            offered & named.keys() or is_denied(stated.folded, span)
        )
        if number not in offered and not is_the_askers:
            yield span


def _changed_turns(stated: Values, given: Values) -> Iterator[Span]:
    """The last Friday is not the first, nor is this month the next."""
    for mine, theirs in zip(find_turns(stated.folded), find_turns(given.folded), strict=True):
        if theirs and not mine.keys() & theirs.keys():
            yield from mine.values()


def _adds_no_rival(stated: Values, given: Values) -> bool:
    """False if the source has codes and the claim none of them, so that its own stands in their place."""
    theirs = {address.key for address in given.addresses if address.kind == "code"}
    return not theirs or any(address.key in theirs for address in stated.addresses)


def _changed_codes(stated: Values, given: Values, elsewhere: str) -> Iterator[Span]:
    text = f"{given.folded}\n{values_in(elsewhere).folded}"
    for address in stated.addresses:
        if address.kind == "code":
            spelt = r"[-_ .()]{0,2}".join(re.findall(r"[a-z]+|\d+", stated.at(address.span).lower()))
            if not re.search(rf"(?<![a-z0-9]){spelt}(?![0-9]|[a-rt-z])", text):
                yield address.span
