"""Finds a watch list's header row, and what each column holds."""

import re
from collections.abc import Sequence

from knowledge.language.text import fold

_ROWS_ABOVE_HEADER = 50
_ROWS_OF_TITLE = 5
_WHO = "(?:vendor|supplier|company|partner)"
# The best first: beside "Supplier", "Name" is a contact's.
_NAMES = (
    "(?:vendor|supplier)s?(?: ?names?)?|name of (?:vendor|supplier)"
    "|(?:取引先|仕入れ?先|調達先|サプライヤー?|ベンダー?)名?称?",
    "(?:company|partner|legal|business|organi[sz]ation) ?(?:name)?|companies|(?:会社|企業|法人)名?|社名",
    "names?|名称|名前|正式名称",
)
_OTHERS = {
    "aliases": r"\balias|\baka\b|known as|(?:other|alternat\w+|short|english|japanese|trade) names?"
    "|別名|別称|略称|通称|英語名|英文社?名|エイリアス",
    "criticality": r"critical|importance|priority|重要|優先|クリティカ",
    "currency": r"currenc|\bccy\b|通貨",
    "spend": r"\bspend|^(?:annual |purchase )?amount|(?:取引|調達|支出|発注|購買|購入|仕入|支払)金?[額高]|^金額|支出",
    "sites": r"(?<!web )\bsites?\b|location|\bplants?\b|factor(?:y|ies)|facilit|\bcit(?:y|ies)\b"
    "|拠点|所在地|工場|生産地|場所|都市|^サイト",
    "country": rf"^(?:{_WHO} )?countr(?:y|ies)$|^国名?$|所在国",
    "supplies": r"supplies|supplied|^supply$|\bproducts?\b|\bgoods\b|\bmaterials?\b|\bitems$|\bparts$|^services?$"
    "|commodit|^category$|品目|供給|調達品|納入品|製品|商材|取扱|部品|仕入品",
}


def find_header(rows: Sequence[Sequence[str]]) -> tuple[int, dict[str, list[int]]] | None:
    """The first row with the most known headings. A lone "Vendors" just above a lone "Name" is a title."""
    headers = [(at, columns) for at, row in enumerate(rows[:_ROWS_ABOVE_HEADER]) if (columns := _columns(row))]
    best = max(headers, key=lambda header: len(header[1]), default=None)
    if best and len(best[1]) == 1:
        return next((h for h in headers if 0 < h[0] - best[0] <= _ROWS_OF_TITLE and rows[h[0]] != rows[best[0]]), best)
    return best


def _columns(row: Sequence[str]) -> dict[str, list[int]]:
    headings = [" ".join(re.sub(r"\([^)]*\)|[\W_]", " ", fold(cell)).split()) for cell in row]
    names = [at for pattern in _NAMES for at, heading in enumerate(headings) if re.fullmatch(pattern, heading)]
    if not names:
        return {}
    columns = {"name": names[:1]}
    for at, heading in enumerate(headings):
        kind = next((kind for kind, pattern in _OTHERS.items() if re.search(pattern, heading)), None)
        # "Name (Japanese)" beside "Name (English)".
        if row[at] != row[names[0]] and (kind or heading == headings[names[0]]):
            columns.setdefault(kind or "aliases", []).append(at)
    return columns
