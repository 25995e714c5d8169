"""One spelling for what people type in many ways, so that the scanner need know only that."""

import re
from decimal import Decimal
from functools import cache, lru_cache

from knowledge.language import currencies
from knowledge.language.dates import MONTHS
from knowledge.language.numbers import find_numbers
from knowledge.language.text import fold

_SAME = {
    "aussie": "aud",
    "kiwi": "nzd",
    "loonie": "cad",
    "greenback": "usd",
    "swissie": "chf",
}
_SAME |= {"frank": "franc", "franks": "francs", "💶": "€", "💴": "¥", "💵": "$", "💷": "£", "➡": "→", "ユ-ロ": "ユーロ"}
_SAME |= {
    "オージー": "豪ドル",
    "キウイ": "nzドル",
    "米国ドル": "米ドル",
    "どるえん": "ドル円",
    "ドる": "ドル",
    "ウオン": "ウォン",
    "なんえん": "何円",
    "₱": "php ",
}
_SAME |= {
    "へいきん": "平均",
    "せんげつ": "先月",
    "こんげつ": "今月",
    "きょねん": "去年",
    "ことし": "今年",
    "げつまつ": "月末",
}
_SAME |= {"ひと月": "1か月", "壱": "一", "弐": "二", "萬": "万", "レーと": "レート", "ぶんで": "分で"}
_OTHERWISE = re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?:{'|'.join(_SAME)})(?:(?<![a-z])|(?![a-z]))(?! ?dollar|ドル)")
_SCALES = {"lakh": 10**5, "lac": 10**5, "ラーク": 10**5, "crore": 10**7, "cr": 10**7}
_SCALES |= {"grand": 10**3, "man": 10**4, "oku": 10**8}
_SCALED = re.compile(rf"(\d[\d,]*(?:\.\d+)?|\ba) ?({'|'.join(_SCALES)})s?(?![a-z]| total)")
_KANJI_COUNT = re.compile(
    r"(?<=第)[一二三四](?=四半期)|(?<![\d百千万])[一二三四五六七八九十]{1,3}(?=[月日年泊名個台]|[かヶカケヵ]月|週間|営業日)"
)
_REWRITES = [
    (r"(?<=fy\d\d)(?=[qh][1-4]\b)", " "),
    (r"(?<![\d今先前昨去々当来 ])月(?=平均)", "月次"),
    (r"(?<![\d今先前昨去々当来暦])年(?=平均)", "年間"),
    (r"(各|毎)(月|四半期)末", r"\1\2 \2末"),
    (r"\b(?:each|every) (month|quarter|year)[- ]end", r"each \1 \1-end"),
    (r"(?<=[\d月])([-~〜]|から)(\d\d?月)期", r"\1\2"),
    (r"(?<=\d)がつ", "月"),
    (r"(?<=月)まつ", "末"),
    (r"(?<![a-z*])\*([^*\n]+)\*(?![\d])", r" \1 "),
    (r"(?:(?<=\d) ?x|(?<=[^\s*]) ?\*) ?(?=[\d$€£¥])", " x "),
    (r"\bpast(?= \w+ \w+[- ]ends?\b)", "last"),
    (r"(?<![もた])どる", "ドル"),
    (r"(?<=[\d万千を ルロド])えん", "円"),
    (r"\brm ?(?=\d)", "myr "),
    (r"(?<=\brp )(\d{1,3})\.(\d{3})(?![\d.,])", r"\1,\2"),
    (rf"\b({'|'.join(MONTHS)})\.", r"\1 ."),
    (r"\brp\.? ?(?=\d)", "idr "),
    (r"(?<=\d) us\b(?! ?dollar|\$)", " usd"),
    (r"\b(?:a )?quarter of a (m|b)illion\b", r"0.25 \1illion"),
    (r"\bhalf a (m|b)illion\b", r"0.5 \1illion"),
    (r"(?<=\d)-(?=(?:yen|cent)\b)", " "),
    (r"\bone[- ](?=yen\b)", "1 "),
    (r"(?m)^(?:\d\d?[.)]|[•>]) |^- (?=\D)", ""),
    (r"\bhalf of (?=[\d$€£¥])", "50% of "),
    (r"\b(this|last) (month|year|quarter|week)s\b", r"\1 \2's"),
    (r"の半[額分]", "の50%"),
    (r"^cable\b|\bcable(?= rate| at\b| today)", "gbp/usd"),
    (r"\b([a-z]{3})2([a-z]{3})\b", r"\1 to \2"),
    (r"(?<=[年度])の?1年間", ""),
    (r"\bltm\b", "last 12 months"),
    (r"\beach of the ((?:last|past) \w+) (month|quarter|week|year)s", r"each \2 \1 \2s"),
    (r"\b(start|beginning) and (?:the )?end of ((?:last |this )?\w+(?: \d{4})?)", r"\1 of \2 and end of \2"),
    (r"\bwhatif\b", "what if"),
    (r"\bkiwi dollar", "nz dollar"),
    (r"(?<![\d.])(\d)割(?![り引])", r"\g<1>0%"),
    (r"何[十百千]?[万億]", "何"),
    (r"(?<=\d) ?(m(?=io|il|ln)|b(?=il|ln))(?:io|ill?|ln)\b", r"\1"),
    (r"\b(?:a|one) fortnight\b", "2 weeks"),
    (r"\b(?:wk|wek)\b", "week"),
    (r"(?<=\d)k(?=[€$£])", "k "),
    (r"\+/-|plus or minus|up or down(?= (?:by )?\d)", "±"),
]
_MINUS_FIRST = re.compile(r"(?<![a-z\dァ-ヺー円])[-−–▲△]([^\s\d()-]{1,8}) ?(?=\.?\d)")
# Slack strikes through what stands between tildes.
_STRUCK_OUT = re.compile(r"(?<!\S)~[^~\s](?:[^~\n]*[^~\s])?~(?!\S)")
_CENTS = re.compile(r"(?:(\d+) ?(ドル|ユーロ|dollars?|euros?)(?: and)? ?|(?<![\d.,]))(\d\d?) ?(?:セント|cents?\b)")
_FOR_EACH = re.compile(r"\b(?:per|each|apiece|an? (?:night|day|head|person|seat|hour|month))\b")
_OF_REQUESTS = ["exchange", "average", "closing", "convert", "currency", "monthly", "quarterly", "yesterday", "budget"]
_OF_REQUESTS += [
    "exposure",
    "highest",
    "lowest",
    "current",
    "quarter",
    "today",
    "rate",
    "month",
    "close",
    "march",
    "april",
]


def respelled(text: str) -> str:
    """Folded. `-$100` becomes `$ -100`, 三月 3月, "dolar" "dollar", and "two million" and "10 lakh" figures."""
    text = _STRUCK_OUT.sub("", re.sub(r"[^\S\n]+", " ", fold(text).replace("’", "'"))).strip()
    text = _OTHERWISE.sub(lambda found: _SAME[found[0]], text)
    text = re.sub(r"[a-z]{3,}", lambda found: _without_a_slip(found[0]), text)
    for hiragana, katakana in _in_hiragana().items() if not text.isascii() else ():
        text = text.replace(hiragana, katakana)
    text = _SCALED.sub(lambda found: _in_figures(found[1], _SCALES[found[2]]), text)
    text = _KANJI_COUNT.sub(lambda found: str(next(find_numbers(f"{found[0]}日")).value), text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"(\w+) and a half (million|billion|thousand)", _and_a_half, text)
    for number in reversed(list(find_numbers(text))):
        if number.written[0].isascii() and number.written[0].isalpha() and number.value > 1:
            rest = text[number.end + 1 :]
            is_money = currencies.name_pattern().match(rest) or is_currency(rest.partition(" ")[0])
            if (
                is_money
                or number.value > 12
                or re.match(r"ways|percent|\w+ (?:at|x|×) ", rest)
                or _FOR_EACH.search(text)
            ):
                text = f"{text[: number.start]}{number.value:,f}{text[number.end :]}"
    text = _CENTS.sub(lambda found: f"{found[1] or 0}.{found[3]:0>2} {found[2] or 'usd'}", text)
    return _MINUS_FIRST.sub(lambda found: f"{found[1]} -" if is_currency(found[1]) else found[0], text)


def is_currency(written: str) -> bool:
    return bool(currencies.name_pattern().fullmatch(written) or codes_in(written))


def codes_in(word: str) -> list[str]:
    """One code, or two written as a pair: `usdjpy`."""
    parts = [word[start : start + 3].upper() for start in range(0, len(word), 3)]
    return parts if len(parts) <= 2 and currencies.codes().issuperset(parts) else []


def _and_a_half(found: re.Match[str]) -> str:
    whole = next(find_numbers(found[1]), None)
    return f"{whole.value}.5 {found[2]}" if whole else found[0]


def _in_figures(written: str, scale: int) -> str:
    return f"{(Decimal(written.replace(',', '').replace('a', '1')) * scale).normalize():,f}"


@lru_cache(4096)
def _without_a_slip(typed: str) -> str:
    """A short word is too near to others, so only two swapped letters are put right in it."""
    known = _words_to_mend()
    if typed in known or typed.removesuffix("s") in known or typed in currencies.countries() or codes_in(typed):
        return typed
    for meant in (word + plural for word in known if word[0] == typed[0] for plural in ("", "s")):
        if _is_one_slip(typed, meant, is_long=len(meant.removesuffix("s")) > 5 and len(typed) > 4):
            return meant
    return typed


def _is_one_slip(typed: str, meant: str, *, is_long: bool) -> bool:
    """An edit distance of one, not counting a change to the end of a word, which makes another form of it."""
    same = next((at for at, (one, other) in enumerate(zip(typed, meant, strict=False)) if one != other), None)
    if same is None:
        return len(meant) > 7 and typed == meant[:-1] and not meant.endswith(("s", "y"))
    typed, meant = typed[same:], meant[same:]
    is_swapped = typed[:2] == meant[1::-1] and typed[2:] == meant[2:]
    return is_swapped or (is_long and len(meant) > 1 and (meant[1:] in (typed, typed[1:]) or typed[1:] == meant))


@cache
def _words_to_mend() -> list[str]:
    named = (name for name, code in currencies.names().items() if code in currencies.WELL_KNOWN and name.isascii())
    words = {word for name in named for word in name.split() if word.isalpha() and len(word) > 2}
    words -= {"united", "states", "american", "emirates", "new", "real", "reais", "lira"}
    return sorted(
        {
            *words,
            *_OF_REQUESTS,
            *(month for month in MONTHS if len(month) > 5),
            "philippine",
            "usd",
            "jpy",
            "eur",
            "gbp",
        }
    )


@cache
def _in_hiragana() -> dict[str, str]:
    """Names of currencies, typed without converting them."""
    names = (name for name, code in currencies.names().items() if code in currencies.WELL_KNOWN)
    return {
        "".join(letter if letter == "ー" else chr(ord(letter) - 0x60) for letter in name): name
        for name in names
        if re.fullmatch("[ァ-ヶー]{3,5}", name)
    }
