"""What a page says of itself: its title, date and version, and what it supersedes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from unicodedata import normalize

from knowledge.edition import Edition
from knowledge.language.dates import period_at
from knowledge.language.errors import NotUnderstood
from knowledge.language.text import sentence_spans
from knowledge.readers.containers import written_date
from knowledge.readers.model import Content

_OPENING_LINES, _CLOSING_LINES, _LONGEST_LINE, _LONGEST_TITLE = 20, 8, 500, 90

_THIS = (
    r"this (?:[\w-]+ ){0,3}?(?:policy|document|handbook|page|version|edition|revision|procedure|guide"
    r"|guidelines?|manual|standard|agreement|notice|memo)"
)
_THIS_JA = (
    r"(?:本|この)[^、。はを]{0,12}?(?:規程|規定|規則|細則|書|版|ポリシー|ガイドライン|方針|マニュアル|要領|基準"
    r"|ページ|通知)"
)
_FIELD = r"(?:^|[|/·•,;(【\[。—–]|\. | - |\s\s|(?<=[\d)版日行定訂]) )\s*(?:[-*※] ?)?"
"""Where a label may start. In the middle of a sentence, "updated" is about something else."""
_IS = r"[\s:|=)】\]]*"

# From the most telling to the least.
_DATE_LABELS = [
    r"(?:effective|in (?:force|effect)|valid from|applies from)(?:[ _]date)?|(?:last[ _-]?)?(?:updated?|revised"
    r"|modified|amended|edited)(?:[ _](?:date|at))?|lastmod|revision[ _]date|date of (?:effect"
    rf"|(?:last )?revision)|{_THIS} (?:is effective|takes effect|(?:comes|came) into (?:force|effect)|applies"
    r"|was last (?:updated|revised))|(?:最終)?(?:施行|適用|発効|実施|改[定訂正]|更新)(?:開始)?(?:年月日|日時"
    rf"|日)?|{_THIS_JA}は、?(?=.{{6,20}}(?:施行|適用|実施))",
    r"(?:issued?|published|adopted|approved|released?|created|publication)(?:[ _]date)?|date of issue|dated?"
    r"|as of|(?:last[ _])reviewed|(?:制定|発行|作成|公開)(?:年月日|日)?|日付",
]
_DATE_BEFORE = [
    re.compile(rf"{_FIELD}(?:{label})(?: (?:on|from|as of|since))?{_IS}(?:\w+day,? )?") for label in _DATE_LABELS
]
_DATE_AFTER = [
    re.compile(rf"[\s(]*(?:付け?|から|より)?\s*(?:一部|最終)?(?:{label})\)?(?:$|[\s|/、)]|する)")
    for label in ("施行|適用|改[定訂正]|更新|実施", "制定|発行|作成|現在|版")
]
_DATE_START = re.compile(rf"{_FIELD}(?=\d|令和|平成|[a-z]{{3,9}}\.? \d)")
_HAS_YEAR = re.compile(r"\d{4}|令和|平成|\d\d?[-/.]\d\d?[-/.]\d\d")
_VERSION = re.compile(
    rf"(?:{_FIELD}(?:document |policy )?(?:version|ver\.?|revision|rev\.?|edition|バージョン|版数"
    rf"|版(?=\s*[:|]))(?: no\.?| number)?{_IS}v?"
    rf"|{_FIELD}v(?=\d+\.\d))(\d+(?:\.\d+)*[a-z]?|(?-i:[A-Z]))(?![\w/-]|\.\d| [a-z]{{2,}} [a-z])"
    r"|第\s*(\d+(?:\.\d+)*)\s*版",
    re.IGNORECASE,
)
_VERSION_IN_TITLE = re.compile(r"\b(?:v|version |ver\.? ?|rev\.? ?)(\d+(?:\.\d+)*)\)?$", re.IGNORECASE)
_SUPERSEDES = re.compile(
    rf"(?:{_FIELD}(?:it |this )?|{_THIS}\b[^.]{{0,80}}? )(?:super[sc]edes|replaces)(?: and replaces"
    rf"| and supersedes)?{_IS}(?P<what>[^|]+)"
    rf"|{_FIELD}(?:旧版|旧規程|廃止(?:する)?(?:文書|規程)|置き?換え(?:対象)?)\s*[:|]\s*(?P<labelled>[^|]+)"
    rf"|{_THIS_JA}(?:は|の施行に(?:伴い|より)|をもって|により)、?(?:[^。]*?(?:施行"
    r"|適用)し、)?(?P<old>[^。]+?)(?:に代わ|に替わ|に優先|を置き?換え|[をは]、?廃止)"
    # A supplementary provision may name only the rule that it abolishes.
    r"|(?:^|。)(?:\d+[.\s]\s*|第\d+条\s*)?(?:従前の|従来の)?(?!本|この)(?P<abolished>[^。、]{1,60}?(?:規程|規定|規則|細則|要領|基準"
    r"|内規|ガイドライン)」?)(?:\([^()]*\))?は、?[^。]{0,40}?廃止する",
    re.IGNORECASE,
)
_SUPERSEDED_BY = re.compile(
    rf"(?:{_FIELD}|{_THIS} (?:is|was|has been) (?:now )?)(?:super[sc]eded|replaced)[ _-]by{_IS}(?P<what>[^|]+)"
    rf"|{_THIS_JA}は、?(?P<new>[^。]+?)(?:に置き?換えられ|に(?:より|伴い)廃止され)",
    re.IGNORECASE,
)
_CLOSES = re.compile(rf"(?i)^last (updated|revised|modified)|{_THIS}|{_THIS_JA}|施行|改[定訂正]|廃止する|^最終更新")
_NOTHING = re.compile(r"none|n/?a|nil|なし|[-–—]*", re.IGNORECASE)
_NO_TITLE = re.compile(
    r"untitled.*|title|document\d*|(word|powerpoint|pdf) .*|microsoft .*|presentation\d*|(slide|スライド) ?\d+|無題.*"
    r"|unknown.*|\(?(anonymous|unspecified)\)?|.*\.\w{3,4}|\W*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class About:
    title: str
    dated: date | None
    edition: Edition


def describe(content: Content, title: str, lines: Sequence[str], margins: Sequence[str], opens_in_bold: bool) -> About:
    """`title` is the one that the text sets as such, if any."""
    fields = [f"{name}: {value}" for name, value in content.stated.items() if value]
    opening, closing = _usable(lines[:_OPENING_LINES]), _usable(lines[_OPENING_LINES:][-_CLOSING_LINES:])
    own = [*opening, *_usable(margins)]
    # Rules end with the day that they take effect. Any other date down there is about something else.
    closing = list(filter(_CLOSES.search, closing))
    everything = [*fields, *own, *closing]
    dated, as_written = _date([*_usable([title]), *everything], opening[:4])
    versions = (found[1] or found[2] for line in _without_history(everything) if (found := _VERSION.search(line)))
    in_title = _VERSION_IN_TITLE.search(title) or re.search(r"第\s*(\d+(?:\.\d+)*)\s*版", normalize("NFKC", title))
    edition = Edition(
        date=as_written,
        version=next(versions, in_title[1] if in_title else ""),
        supersedes=tuple(dict.fromkeys(_named(_SUPERSEDES, everything))),
        superseded_by=next(_named(_SUPERSEDED_BY, everything), ""),
    )
    first = lines[0].strip() if len(lines) > 1 else ""
    title = title or (content.title if content.is_named else "")
    if not title and _could_be_title(first):
        is_described = any(_VERSION.match(line) or _date([line], [line])[1] for line in opening[1:3])
        title = first if opens_in_bold or is_described or first == content.title else ""
    title = title or ("" if _NO_TITLE.fullmatch(content.title.strip()) else content.title)
    return About(title, dated if as_written else written_date(content.saved), edition)


def _usable(lines: Sequence[str]) -> list[str]:
    cut = (normalize("NFKC", line[:_LONGEST_LINE]).strip() for line in lines)
    return [re.sub("[〇一二三四五六七八九十]+(?=[年月日])", _in_figures, line) for line in cut]


def _in_figures(kanji: re.Match[str]) -> str:
    tens, ten, ones = kanji[0].translate(str.maketrans("〇一二三四五六七八九", "0123456789")).partition("十")
    return f"{tens or 1}{ones or 0}" if ten else tens


def _could_be_title(line: str) -> bool:
    is_a_phrase = 1 < len(line) <= _LONGEST_TITLE and not re.search(r" \| |[:：]|[.。,、!?]$|^[-\d☐☒]\W", line)
    return is_a_phrase and not _VERSION.match(line) and not _date(_usable([line]), _usable([line]))[1]


def _without_history(lines: Sequence[str]) -> list[str]:
    """Of the rows of a table of revisions, the one with the highest version."""
    rows = {line: found for line in lines if " | " in line and (found := _VERSION.search(line))}
    latest = max(rows, key=lambda row: [int(n) for n in re.findall(r"\d+", rows[row][0])], default="")
    return [line for line in lines if line not in rows or line == latest]


def _date(lines: Sequence[str], first_lines: Sequence[str]) -> tuple[date | None, str]:
    """The latest of the most telling kind, and its words. An ambiguous one, such as 01/04/2026, has only words."""
    rows = [line for line in lines if line.count(" | ") and line.count(": ") > 1 and not _VERSION.search(line)]
    # In a table of many rows, "Date" is the date of each row.
    lines = [line for line in lines if line not in rows or (len(rows) == 1 and "effective" in line.lower())]
    for before, after in zip(_DATE_BEFORE, _DATE_AFTER, strict=True):
        found = []
        for line in lines:
            if len(lower := line.lower()) == len(line):
                found += [each[:2] for label in before.finditer(lower) for each in _date_at(line, label.end())]
                starts = (start.end() for start in _DATE_START.finditer(lower))
                found += [each[:2] for at in starts for each in _date_at(line, at) if after.match(line, each[2])]
        if found:
            return max(found, key=lambda each: each[0] or date.min)
    alone = (
        each[:2]
        for line in first_lines
        for each in _date_at(line, 0)
        if each[2] > 4 and re.fullmatch(r"( +\S{1,8})?", line[each[2] :])
    )
    return next(alone, (None, ""))


def _date_at(line: str, at: int) -> Iterator[tuple[date | None, str, int]]:
    try:
        found = period_at(line.lower(), at, date.max)
    except NotUnderstood:
        if unclear := re.compile(r"\d\d?([-/.])\d\d?\1\d{2,4}").match(line, at):
            yield None, unclear[0], unclear.end()
        return
    except OverflowError:
        return
    if found and _HAS_YEAR.search(words := line[at : found[1]].strip()):
        yield found[0].first, words, found[1]


def _named(pattern: re.Pattern[str], lines: Sequence[str]) -> Iterator[str]:
    for line in lines:
        if found := pattern.search(line):
            words = found[found.lastgroup or 0]
            words = words[: next(iter(sentence_spans(words)), (0, 0))[1]].strip(" .。、")
            if not _NOTHING.fullmatch(words):
                yield re.sub(r"^the |^「(.*)」$", r"\1", words)[:200]
