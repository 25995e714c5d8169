"""Currency codes, and what people call them."""

import re
from difflib import get_close_matches
from functools import cache

from babel import Locale
from babel.core import get_global
from babel.numbers import get_currency_name, get_territory_currencies, list_currencies

from knowledge.language.text import Language, fold

# What a word means when nothing else is said. Words such as "peso" and "krone" have no usual meaning.
_EVERYDAY_NAMES = {
    "USD": "$, us$, dollar, buck, american dollar, u.s. dollar, ドル, usドル, アメリカドル",
    "EUR": "€",
    "JPY": "¥, yen, 円",
    "GBP": "£, pound, sterling, pound sterling, quid, ポンド, 英ポンド, イギリスポンド",
    "CNY": "cn¥, yuan, rmb, renminbi, 元, 人民元, 中国元",
    "KRW": "₩, won, korean won, ウォン",
    "CHF": "franc, フラン",
    "AUD": "a$, au$, aussie dollar, 豪ドル",
    "CAD": "c$, ca$, 加ドル",
    "NZD": "nz$, nz dollar, nzドル",
    "HKD": "hk$, hk dollar",
    "SGD": "s$, sg$",
    "TWD": "nt$, taiwan dollar, taiwanese dollar, 台湾ドル, 台湾元",
    "INR": "₹, rupee, ルピー",
    "IDR": "rupiah, ルピア",
    "THB": "฿, baht, バーツ",
    "VND": "₫, dong, ドン",
    "MYR": "ringgit, リンギ, リンギット",
    "BRL": "r$, reais, レアル",
    "TRY": "₺, lira, リラ",
    "PLN": "zloty, złoty, ズロチ",
    "HUF": "forint, フォリント",
    "ZAR": "rand, ランド",
    "ILS": "₪, shekel, シェケル",
    "RUB": "₽, ruble, rouble, ルーブル",
    "AED": "dirham, uae dirham, ディルハム, uaeディルハム",
}
WELL_KNOWN = frozenset(_EVERYDAY_NAMES)
_OTHER_NAMES_OF_COUNTRIES = {
    "US": "usa america 米国 アメリカ",
    "GB": "uk britain england 英国",
    "AU": "豪州",
    "CN": "中国",
}
_OTHER_NAMES_OF_COUNTRIES |= {
    "KR": "korea korean",
    "HK": "香港",
    "SA": "サウジ",
    "ZA": "南ア",
    "TR": "turkey",
    "AE": "uae",
}
_OTHER_NAMES_OF_COUNTRIES |= {"CZ": "czech", "MO": "macau マカオ", "TW": "taiwanese", "AR": "argentinian"}
# Spellings of one unit, which people do not keep apart.
_ONE_UNIT = (
    "krone krona koruna kroner kronor crown クローネ クローナ",
    "rial riyal リヤル リアル",
    "leu lei レウ レイ",
)
# Signs that several currencies use, the usual one first. Shift JIS stores its yen sign as a backslash.
_SHARED_SIGNS = {"$": ("USD", "AUD", "CAD", "HKD", "MXN", "NZD", "SGD", "TWD"), "¥": ("JPY", "CNY"), "\\": ("JPY",)}


@cache
def codes() -> frozenset[str]:
    """Past ones too, since their rates can still be asked for."""
    return frozenset(list_currencies()) - {"XXX", "XTS"}


def name_of(code: str, language: Language) -> str:
    name: str = get_currency_name(code, locale=language)
    return name.replace(" ", "") if language == "ja" else name


@cache
def names() -> dict[str, str]:
    """Folded names and signs of the currencies in use, each with its code."""
    known = {}
    for code in _in_use():
        japanese = Locale("ja").currencies.get(code, code)
        joined = (japanese.replace("・", " ").replace(" ", between) for between in ("", " ", "・"))
        for name in (name_of(code, "en"), get_currency_name(code, count=2, locale="en"), *joined):
            known[fold(name)] = code
    return known | {name: code for code, written in _EVERYDAY_NAMES.items() for name in written.split(", ")}


@cache
def name_pattern() -> re.Pattern[str]:
    """Matches the longest of `names`, in the group `name`, and the "s" of an English plural after it."""
    longest_first = sorted(names(), key=len, reverse=True)
    return re.compile(rf"(?P<name>{'|'.join(map(re.escape, longest_first))})(?:(?<![a-z])|s?(?![a-z]))")


@cache
def countries() -> dict[str, str]:
    """Folded names of countries, and the adjectives in their currencies' names, each with its currency."""
    known = {fold(name_of(code, "en")).rpartition(" ")[0]: code for code in _in_use()}
    for territory, english in Locale("en").territories.items():
        if used := get_territory_currencies(territory)[:1]:
            others = _OTHER_NAMES_OF_COUNTRIES.get(territory, "").split()
            short = fold(english).partition(" sar ")[0]
            known |= dict.fromkeys((short, Locale("ja").territories.get(territory, short), *others), used[0])
    return {name: code for name, code in known.items() if name not in ("", "us")}


@cache
def units() -> dict[str, tuple[str, ...]]:
    """The last word of each currency's name, with every currency that it may mean."""
    found: dict[str, set[str]] = {}
    for code in _in_use():
        for name in (name_of(code, "en"), Locale("ja").currencies.get(code, "")):
            if " " in name:
                found.setdefault(fold(name).rpartition(" ")[2].replace("ó", "o"), set()).add(code)
    for spellings in map(str.split, _ONE_UNIT):
        shared = {code for word in spellings for code in found.get(word, ())}
        found |= dict.fromkeys(spellings, shared)
    return {word: tuple(sorted(codes)) for word, codes in found.items()}


def possible_codes(word: str) -> tuple[str, ...]:
    """The currencies that a sign, name or code may mean, the likeliest first. "all" is a word, not the Albanian lek."""
    if word in _SHARED_SIGNS:
        return _SHARED_SIGNS[word]
    if match := name_pattern().fullmatch(word):
        return (names()[match["name"]],)
    return (word.upper(),) if word != "all" and word.upper() in codes() else ()


def resembling(word: str) -> list[str]:
    """The codes that an unknown word may stand for."""
    word = fold(word)
    ending = f" {word}" if word.isascii() else word
    by_name = {code for name, code in names().items() if len(word) > 1 and name.endswith(ending)}
    if by_name:
        return sorted(by_name)
    if len(word) == 3 and word.isascii():
        return [code for code in _EVERYDAY_NAMES if _is_slip(word.upper(), code)]
    return [names()[name] for name in get_close_matches(word, names(), n=1, cutoff=0.8)]


def _is_slip(typed: str, code: str) -> bool:
    """One wrong letter, or the right ones in another order."""
    return sorted(typed) == sorted(code) or sum(one != other for one, other in zip(typed, code, strict=True)) == 1


@cache
def _in_use() -> list[str]:
    territories = get_global("territory_currencies")
    return sorted({code for territory in territories for code in get_territory_currencies(territory)})
