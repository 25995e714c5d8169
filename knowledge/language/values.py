"""Reads a text into the values that it states, so that two wordings can be compared in either language."""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from knowledge.language.addresses import Address, find_addresses
from knowledge.language.qualifiers import find_periods
from knowledge.language.quantities import Quantity, find_quantities
from knowledge.language.text import Span, plain_width
from knowledge.language.times import Clock, Day, blank, find_dates, find_times

# Numbers that order an answer or point at its sources, and state nothing.
_SIGNPOST = re.compile(
    r"""\b(?:passages?|sources?|steps?|options?|methods?)\s\#?\d\d?(?!\d|[.,]\d)(?:(?:,?\sand|,|\s&)\s\d\b(?![.,]\d))*
    | (?:手順|ステップ)\d | \b(?:\d|two|three|four|five|six)(?=\s(?:steps|ways|options|things)\b)
    | [2-6二三四五](?=つの(?:手順|方法)) | \[e?\d\d?\] | \(e\d\d?\) | ^[\s*]*\(?\d\d?[.)](?=\s+\S|[^\x00-\x7f])""",
    re.VERBOSE | re.MULTILINE,
)
_ITEM = re.compile(r"(?:^|(?<=[\s:。、]))\(?(\d)[.)](?=\s+\S|[^\x00-\x7f])")


@dataclass(frozen=True)
class Values:
    written: str
    """The text at plain width. Every span counts in this."""
    folded: str
    prose: str
    """`written` with its addresses and measures blanked, which leaves the names."""
    addresses: list[Address]
    dates: list[Day]
    times: list[Clock]
    quantities: list[Quantity]
    periods: list[tuple[str, Span]]

    def at(self, span: Span) -> str:
        return self.written[span[0] : span[1]]


@lru_cache(64)
def values_in(text: str) -> Values:
    written = _plain(text)
    folded = rest = "".join(lower if len(lower := character.lower()) == 1 else character for character in written)
    addresses = list(find_addresses(written))
    for span in [*(address.span for address in addresses), *_signposts(folded)]:
        rest = blank(rest, span)
    dates = find_dates(rest)
    for day in dates:
        rest = blank(rest, day.span)
    times = find_times(rest)
    for clock in times:
        rest = blank(rest, clock.span)
    periods = find_periods(rest)
    quantities = [
        each
        for each in find_quantities(rest)
        if not (each.figure == 1 and any(start <= each.span[0] < end for _, (start, end) in periods))
    ]
    prose = written
    for span in [
        *(each.span for each in addresses),
        *(each.span for each in dates),
        *(each.span for each in quantities if each.figure is not None),
    ]:
        prose = blank(prose, span)
    return Values(written, folded, prose, addresses, dates, times, quantities, periods)


def _plain(text: str) -> str:
    # Plain width alone would turn 1½ into 11⁄2, and ① into a figure.
    spaced = re.sub("[①-⑳]", " ", re.sub("(?=[¼-¾⅐-⅞])", " ", _as_shown(text)))
    visible = "".join(character for character in plain_width(spaced) if unicodedata.category(character) != "Cf")
    return re.sub(r"[^\S\n]+", " ", visible).replace("⁄", "/").replace("’", "'")


def _as_shown(markdown: str) -> str:
    """A model's words are shown as Markdown, where `a&#46;com` and `a.*com*` both read as a.com."""
    text = re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), markdown)
    return re.sub(r"\\(?=[!-/:-@\[-`{-~])|\*\*|~~|`|(?<=[a-zA-Z.@/])\*|\*(?=[a-zA-Z.@/])", "", text)


def _signposts(text: str) -> list[Span]:
    items = list(_ITEM.finditer(text))
    is_a_list = len(items) > 1 and [int(item[1]) for item in items] == list(range(1, len(items) + 1))
    return [match.span() for match in [*_SIGNPOST.finditer(text), *(items if is_a_list else [])]]
