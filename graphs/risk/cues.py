"""Words that tell one event from another, and a new development from a retelling or an anniversary."""

import re

from graphs.checks.numbers import numbers_in
from knowledge.language.dates import MONTH_ABBREVIATION
from knowledge.language.text import fold


def _any(english: str, japanese: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{english})\b|{japanese}", re.IGNORECASE)


_KINDS = {
    "fire": _any(r"(?:wild)?fires?|blaze|explosions?|blast", "火災|火事|爆発|出火"),
    "quake": _any(r"(?:earth)?quakes?|tremors?|tsunami", "地震|震度|津波"),
    "storm": _any(r"typhoon|hurricane|cyclone|storms?|flood\w*", "台風|豪雨|洪水|浸水"),
    "cyber": _any(r"ransomware|cyber\w*|hack\w*|data breach|malware", "サイバー|ランサム|身代金|不正アクセス"),
    "walkout": _any(r"walkout|on strike|workers strike", "ストライキ"),
    "insolvency": _any(r"bankrupt\w*|insolven\w*|chapter 11", "倒産|破産|破綻|民事再生|会社更生"),
    "recall": _any(r"recalls?|recalled", "リコール|自主回収"),
}
_TURNS = {
    "stop": _any(r"halt\w*|suspend\w*|shut\w*|stop\w*|clos(?:e[sd]?|ure|ing)|idle\w*", "停止|休止|閉鎖|中断"),
    "restart": _any(r"resum\w+|restart\w*|reopen\w*|restored|called off", "再開|復旧"),
    "longer": _any(r"extend\w*|prolong\w*|indefinite\w*|permanent\w*|spreads?", "延長|長期化|無期限"),
    "deaths": _any(r"kill\w*|dead|deaths?|die[sd]", "死亡|死者"),
    "law": _any(r"lawsuits?|sue[sd]|arrest\w*|indict\w*|fined", "提訴|逮捕|起訴|課徴金"),
    "layoffs": _any(r"layoffs?|lays? off|job cuts", "人員削減|解雇"),
    "force majeure": _any("force majeure", "不可抗力"),
    "landfall": _any("landfall", "上陸"),
}
_LOOKS_BACK = re.compile(
    r"""
      (?:^|[,:]\ |been\ )(?:[\w-]+\ ){1,2}(?:years?|decades?)\ (?:
          (?:since|ago|on)\b | (?:after|later)\b(?:[^,:]*$|.*(?:remember|mourn|memor|lesson)\w*)
      )
    | \banniversary\ of\b | \blook(?:s|ing)?\ back\b | \bon\ this\ day\b
    | から[\d一二三四五六七八九十]+年(?![ぶ半]) | \d周年 | 振り返
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MONTH = rf"{MONTH_ABBREVIATION}[a-z]*\.?"
_DATE_OR_TIME = re.compile(
    rf"\b{_MONTH} \d\d?\b|\b\d\d? {_MONTH}|\b(?:19|20)\d\d\b|\d+:\d\d|\d+ ?[ap]\.?m\b|\d+[年月日時分](?!間)"
)


def kinds_in(text: str) -> set[str]:
    return {kind for kind, pattern in _KINDS.items() if pattern.search(text)}


def facts_in(text: str) -> set[str]:
    """The text's figures, and its words for a new development. A retelling of a story adds none."""
    figures = {f"{number.normalize():f}" for number in numbers_in(_DATE_OR_TIME.sub(" ", fold(text)))}
    return figures | kinds_in(text) | {turn for turn, pattern in _TURNS.items() if pattern.search(text)}


def looks_back(headline: str) -> bool:
    """True of "Ten years since the fire", but not of "Ten years since the fire, Acme files for bankruptcy"."""
    if not (found := _LOOKS_BACK.search(headline)):
        return False
    clauses = re.finditer(r"[^,:;、 　]+(?: (?=[!-~])[^,:;、 　]+)*", headline)
    others = " ".join(clause[0] for clause in clauses if clause.end() <= found.start() or clause.start() >= found.end())
    return not any(pattern.search(others) for pattern in (*_TURNS.values(), _KINDS["insolvency"], _KINDS["cyber"]))
