"""The words around a value that change what it says: "at least", "per month", "before". The text is folded."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from knowledge.language.text import Span
from knowledge.language.units import DAY, MONTHS, Measure, unit_at

_FILLER = r"(?: (?:an?|the|of|is|are|at|to|about|total|age)\b|:)* ?$"
_NOT = r"(?:no|not|never|cannot|n't)(?: be| to| go| take| last| spend)? "
_MORE = (
    r"(?:more|greater|longer|higher|larger|heavier|older|bigger) than|exceed(?:s|ing)?|over|above|in excess of|beyond"
)
_LESS = r"(?:less|fewer|shorter|lower|smaller|lighter|younger) than|under|below"


@dataclass(frozen=True)
class Bound:
    side: Literal["most", "least"]
    includes_value: bool | None
    """None where people use the words either way, as with "within"."""


# The first that fits counts. Each has the words before a value, then the words after it.
_BOUNDS = [
    (Bound("least", None), "(?!)", r"以?前まで"),
    (
        Bound("most", True),
        rf"{_NOT}(?:{_MORE})|at most|≤|<=",
        r" or (?:less|fewer|under|below|lower)| and (?:under|below)|以下|を超え(?:ない|ては|ること[はが]でき)",
    ),
    (
        Bound("least", True),
        rf"{_NOT}(?:{_LESS})|at least|minimum|≥|>=|最低でも|最低|少なくとも|下限は?",
        r" or (?:more|over|above|longer|higher|greater|older)| and (?:over|above|up)\b|\+| minimum| at least|以上"
        r"|を下回らない",
    ),
    (Bound("most", False), f"{_LESS}|<", r"未満|に満たない|を下回|より(?:少な|短|安)"),
    (Bound("least", False), f"{_MORE}|>", r"を?超|を上回|より(?:多|長|高)"),
    (
        Bound("most", None),
        r"up to|within|max(?:imum)?|limit(?:ed)?|cap(?:ped)?|最[大長高]で?|上限額?は?|限度額?は?",
        r" max(?:imum)?\b| at most|以内|まで|[をが](?:上限|限度)",
    ),
]
_BOUND_PATTERNS = [
    (
        bound,
        re.compile(rf"(?:(?<![a-z])|(?=n't))(?:{before}){_FILLER}"),
        re.compile(rf"(?:(?: [a-z]+)??|間|分)(?:{after})"),
    )
    for bound, before, after in _BOUNDS
]
_NO_LATER = re.compile(r"not? (later|earlier|sooner) than $")
_DENIES = re.compile(
    r"\b(?:no|not|never|cannot|without|unless|only|except|exempt|prohibited|forbidden|banned|free|waived|lost"
    r"|lose|forfeit\w*"
    r"|expires?|late|rejected|refused|ineligible|blocked|otherwise|skip|optional)\b|n['’]t\b"
    r"|ない|ません|不要|不可|禁止|禁じ|対象外|無料|なし|[^必ま]ず|のみ|限[りるら]|だけ|失効|消滅|省略|任意|免除"
)
_OBLIGES = re.compile(r"なければ(?:ならない|なりません|いけません)|ないといけ(?:ない|ません)|^no[,.]|^いいえ")
_CLAUSE_END = re.compile(r"[.;!?](?=\s)|[。\n|]|, (?:but|and|while|so)\b|が、")
_EARLIER = re.compile(
    r"['’]?s?(?: notice)? (?:before(?! (?:it|they|you|your|we)\b)|in advance|prior|ahead|earlier)|(?:以上)?前"
)
_LATER = re.compile(r" (?:after|later|following)\b|後|経過")
_UNTIL = (re.compile(r"\b(?:before|by|no later than)(?: the)? $"), re.compile(r"までに|以前|より前|前に"))
_FROM = (re.compile(r"\b(?:after|no earlier than)(?: the)? $"), re.compile(r"以降|以後|より後|過ぎ"))

_EVERY = r"(?:\b(?:per|each|every|an?) (?:calendar |fiscal |working |business )?|/ ?)"
_PER = "(?:あたり|当たり|につき|ごと|に(?=\\d))"
_PERIODS = {
    "hour": rf"{_EVERY}(?:hour|hr)\b|\bhourly|時給|毎時|(?<!\d)[1一]時間{_PER}|/時",
    "day": rf"{_EVERY}(?:day|night)\b|\b(?:daily|nightly|per diem)|日[額当給]|毎日|(?<![\d月])[1一][日泊](?:{_PER}"
    rf"|(?=\d))|/[日泊]",
    "week": rf"{_EVERY}week\b|(?<!bi-)\bweekly|毎週|週次|週(?:に|あたり|(?=\d))|(?<!\d)[1一]週間?{_PER}|/週",
    "fortnight": rf"{_EVERY}fortnight\b|\b(?:bi-?weekly|fortnightly|every (?:other|second) week)|隔週",
    "month": rf"{_EVERY}(?:month|mo)\b|(?<!semi-)\bmonthly|月[額給間次々]|毎月|(?<![\dかヶカケヵ箇])月(?:に|あたり"
    rf"|(?=\d))|(?<!\d)[1一]{MONTHS}{_PER}|/月",
    "quarter": rf"{_EVERY}quarter\b|\bquarterly|四半期(?:ごと|に|毎)|毎四半期",
    "half_year": r"\b(?:semi-?annual(?:ly)?|bi-?annual(?:ly)?|half-yearly)|(?:半年|(?<!四)半期)(?:ごと|に|毎)",
    "year": rf"{_EVERY}(?:year|yr|annum)\b|(?<!semi-)\b(?:annual(?:ly)?(?! (?:paid )?leave)|yearly)|年[額俸]"
    rf"|(?<!\d)年間|毎年|(?<![\d半])年(?:に|あたり|(?=\d))|(?<!\d)[1一]年間?{_PER}|/年",
}
PERIOD_LENGTHS: dict[str, Measure] = {
    "hour": ("seconds", Fraction(3600)),
    "day": ("seconds", DAY),
    "week": ("seconds", 7 * DAY),
    "fortnight": ("seconds", 14 * DAY),
    "month": ("months", Fraction(1)),
    "quarter": ("months", Fraction(3)),
    "half_year": ("months", Fraction(6)),
    "year": ("months", Fraction(12)),
}
_PERIOD = re.compile("|".join(f"(?P<{name}>{spellings})" for name, spellings in _PERIODS.items()))
# "A week" is a length of time here, and no rate.
_A_LENGTH = re.compile(
    r"\b(?:within|for|after|to|than|least|most|about|over|under|in|of|is|takes?|lasts?|have|gets?|give|half|wait|you) $"
)
_PHYSICAL = ("metres", "inches", "grams", "pounds", "litres", "gallons", "bytes")
_BASES = {
    "person": re.compile(
        rf"(?:\bper |/ ?)(?:person|head|employee|guest|attendee|user)|\ba (?:person|head)\b|[1一][人名](?:{_PER}"
        rf"|(?=\d))"
    ),
    "group": re.compile(
        rf"(?:\bper |/ ?)(?:team|group|family|household|department|table|company)|(?:チーム|部署|世帯"
        rf"|グループ)(?:{_PER}|全体で)"
    ),
}
_DIVIDES = (
    re.compile(r"\b(?:every|per|each) $"),
    re.compile(rf"[ァ-ヺー一-鿿]{{0,6}}?(?:あたり|当たり|につき|ごと)|{_PER}|毎|に対して?|に(?=[一二三四五])"),
)


def bound_of(text: str, span: Span) -> Bound | None:
    before = text[max(span[0] - 40, 0) : span[0]]
    if (timing := _NO_LATER.search(before)) and (side := side_of_event(text, span)):
        return Bound("least" if (timing[1] == "later") == (side == "before") else "most", None)
    return next(
        (bound for bound, lead, tail in _BOUND_PATTERNS if lead.search(before) or tail.match(text, span[1])), None
    )


def is_denied(text: str, span: Span) -> bool:
    """Whether its clause has a "not" or the like, apart from one that belongs to its bound."""
    start, end = clause_around(text, span)
    before, after = text[start : span[0]], text[span[1] : end]
    before = _NO_LATER.sub("", before)
    for _, lead, tail in _BOUND_PATTERNS:
        before = lead.sub("", before)
        after = after[match.end() :] if (match := tail.match(after)) else after
    return bool(_DENIES.search(_OBLIGES.sub("", f"{before.strip()} {after}")))


def clause_around(text: str, span: Span) -> Span:
    start = max(
        (match.end() for match in _CLAUSE_END.finditer(text, max(span[0] - 400, 0), span[0])),
        default=max(span[0] - 400, 0),
    )
    end = _CLAUSE_END.search(text, span[1])
    return start, end.start() if end else len(text)


def side_of_event(text: str, span: Span) -> Literal["before", "after"] | None:
    """For a length of time: "5 days before", 5日後."""
    return "before" if _EARLIER.match(text, span[1]) else "after" if _LATER.match(text, span[1]) else None


def side_of_moment(text: str, span: Span) -> Literal["before", "after"] | None:
    """For a date or a time: "by 5 pm", 17時以降."""
    return "before" if _stands_by(text, span, _UNTIL) else "after" if _stands_by(text, span, _FROM) else None


def is_divisor(text: str, span: Span) -> bool:
    """As 20 is in "a day for every 20 worked"."""
    return _stands_by(text, span, _DIVIDES)


def basis_of(text: str, span: Span) -> str | None:
    """Whether an amount is for each "person" or for a whole "group", if its clause says."""
    start, end = clause_around(text, span)
    named = {name for name, pattern in _BASES.items() if pattern.search(text, start, end)}
    return named.pop() if len(named) == 1 else None


def divided_by(text: str) -> set[Measure]:
    """The units that the text's rates are per, other than lengths of time: "per mile", 1kmあたり."""
    found = set()
    for match in re.finditer(r"\b(?:per|an?|each) |/|(?<![\d.])1 ?", text):
        units, end = unit_at(text, match.end())
        if not match[0].startswith("1") or re.compile(_PER).match(text, end):
            found |= {unit for unit in units if unit[0] in _PHYSICAL}
    return found


def find_periods(text: str) -> list[tuple[str, Span]]:
    """How often, or per what length of time."""
    return [
        (str(match.lastgroup), match.span())
        for match in _PERIOD.finditer(text)
        if not re.match("an? ", match[0])
        or not (match.start() == 0 or _A_LENGTH.search(text[max(match.start() - 10, 0) : match.start()]))
    ]


def _stands_by(text: str, span: Span, words: tuple[re.Pattern[str], re.Pattern[str]]) -> bool:
    return bool(words[0].search(text[max(span[0] - 24, 0) : span[0]]) or words[1].match(text, span[1]))
