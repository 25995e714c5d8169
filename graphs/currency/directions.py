"""Checks what a text says about which currency rose or fell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from graphs.checks.numbers import numbers_in
from graphs.currency.figures import Span
from graphs.currency.outcome import Report
from knowledge.language import currencies
from knowledge.language.text import fold

_MOVE = re.compile(
    r"""(?P<up>\b(?:strength\w*|strong\w*|ris(?:e[sn]?|ing)|rose|up|higher|gain\w*|appreciat\w+|climb\w*|advanc\w+
                  |firm\w*|rall\w+|surg\w+|jump\w*|soar\w*|increas\w+|recover\w*|rebound\w*|outperform\w*|above|dearer)\b
          | 上昇|上が|上げ|上回|増価|反発|続伸|[急高]騰|強[まくいみ含]|高)
      | \b(?:weak\w*|f[ae]ll\w*|down|lower|los[est]\w*|losing|depreciat\w+|declin\w+|drop\w*|sli[dp]\w*|s[aiu]nk\w*
            |eas(?:ed|es|ing)|soft\w*|dip\w*|tumbl\w+|plung\w+|slump\w*|retreat\w*|decreas\w+|shed\w*|underperform\w*
            |below|cheaper)\b
      | 下落|低下|下が|下げ|下回|減価|反落|続落|急落|弱[まくいみ含]|安(?!定)""",
    re.VERBOSE,
)
_CLAUSE_END = re.compile(
    r"[.;](?!\d)|。|\b(?:while|whereas|but|(?:al)?though|yet)\b|\band(?= the \w+ (?!and)[a-z])|一方|ものの|が、"
)
_DENIAL = re.compile(r"\b(?:not|never|neither)\b|n['’]t\b|ません|ない|なかった")
_SPANS: dict[Span, re.Pattern[str]] = {
    "1d": re.compile(r"\b(?:day|daily|today|yesterday|overnight)\b|前日|前営業日"),
    "3m": re.compile(r"\b(?:months?|quarter)\b|[かヶヵカ]月|四半期"),
    "1y": re.compile(r"(?<!three.)(?<!3.)\byear\b|(?<!\d)[1一]年|前年"),
    "3y": re.compile(r"\b(?:three|3).years?\b|(?<!\d)[3三]年"),
}
_PERCENTAGE = re.compile(r"([\d.,]+|[a-z]+|[〇一二三四五六七八九十]+)\s?(?:%|per ?cent|パーセント)")
# The currency that another is measured in: "against the yen", "159 yen", "USD/JPY", 対円, 円に対して.
_YARDSTICK_BEFORE = re.compile(
    r"(?:\b(?:against|versus|vs|to|than|per) (?:the )?(?:\w+ and (?:the )?)?|\d ?|[/・対]|ドル|ユーロ)$"
)
_YARDSTICK_AFTER = re.compile(r"(?:と[ァ-ヺー円]+)?に対")


@dataclass(frozen=True)
class _Named:
    code: str
    start: int
    end: int
    is_yardstick: bool


def directions_hold(text: str, report: Report) -> bool:
    """A move must be true of every period and pair that its clause names or, if that names none, of them all."""
    subject = report.base
    for clause in _CLAUSE_END.split(fold(text).replace("u.s.", "us")):
        named = list(_currencies_in(clause, report))
        for move in _MOVE.finditer(clause):
            mover = _mover(move, named) or subject
            changes = _changes(report, mover, named, clause)
            if _DENIAL.search(clause) or not changes or any(c == 0 or (c > 0) != bool(move["up"]) for c in changes):
                return False
        subject = next((one.code for one in named if not one.is_yardstick), subject)
    return True


def percentages_in(text: str) -> set[Decimal]:
    return {number for written in _PERCENTAGE.findall(fold(text)) for number in numbers_in(f"{written}%")}


def _currencies_in(clause: str, report: Report) -> Iterator[_Named]:
    codes = {report.base, *(pair.currency for pair in report.pairs)}
    # In a report on the Canadian dollar alone, "the dollar" is that one.
    names = currencies.names() | {fold(currencies.name_of(code, "en")).split()[-1]: code for code in sorted(codes)}
    names |= {name: code for name, code in currencies.names().items() if code in codes}
    names |= {code.lower(): code for code in codes}
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    for found in re.finditer(rf"(?<![a-z])({longest_first})s?(?![a-z])", clause):
        start, end = found.span()
        is_yardstick = _YARDSTICK_BEFORE.search(clause, 0, start) or _YARDSTICK_AFTER.match(clause, end)
        yield _Named(names[found[1]], start, end, bool(is_yardstick))


def _mover(move: re.Match[str], named: list[_Named]) -> str | None:
    """The yen of "a weaker yen", "a fall in the yen" and 円安; or else the last subject before the word."""
    for one in named:
        leads_to_it = move.end() <= one.start and re.fullmatch(
            r" (?:(?:in|of) the )?", move.string[move.end() : one.start]
        )
        if leads_to_it or (one.end == move.start() and move[0] in ("高", "安")):
            return one.code
    return next((one.code for one in reversed(named) if one.end <= move.start() and not one.is_yardstick), None)


def _changes(report: Report, mover: str, named: list[_Named], clause: str) -> list[Decimal]:
    """The changes that the clause speaks of, above zero where `mover` strengthened."""
    if mover != report.base and any(one.is_yardstick and one.code not in (mover, report.base) for one in named):
        return []  # The report has no rate between those two.
    quotes = {one.code for one in named} - {report.base} if mover == report.base else {mover}
    spans = {span for span, pattern in _SPANS.items() if pattern.search(clause)}
    changes = [
        then.change_percent if mover == report.base else -then.change_percent
        for pair in report.pairs
        for then in pair.comparisons
        if (not quotes or pair.currency in quotes) and (not spans or then.span in spans)
    ]
    if not (quoted := percentages_in(clause)):
        return changes
    return [change for change in changes if abs(change) in quoted] if quoted <= set(map(abs, changes)) else []
