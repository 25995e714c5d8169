"""The forms in which the press writes a vendor's name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from knowledge.language.spelling import key_of
from knowledge.language.text import JAPANESE
from knowledge.memory import working_cache
from knowledge.places.gazetteer import is_a_place
from knowledge.watchlist.headlines import is_a_word, is_everyday_word
from knowledge.watchlist.legal import short_name
from knowledge.watchlist.vendor import Vendor

_JAPANESE = re.compile(f"[{JAPANESE}]")
# What a Japanese name ends in to say what the firm does. Japanese has no spaces to show where that begins.
_TRADE = re.compile(
    r"(?:(?:製作|製造|製鋼|鉄工|鐵工|研究|工業|造船|精機|印刷|醸造)所|自動車|半導体|[製精][一-鿿]|[一-鿿][業機材器品装送運産]"
    r"|化[学成工]|電[子気工線池設力]|金[属型]|商[事会店]|建設|工務店|通[信商]|技[研術]|物流|倉庫|印刷|硝子|樹脂|繊維|紡績|織物|染工"
    r"|[鋳鍛醸酒]造|鉄[鋼工]|機[械工]|光学|油脂|香料|塗料|冷[蔵凍]|開発|設備|容器|汽船|薬品|鍍金|合板|青果|農園|計測|工具|工芸|縫製|銀行"
    r"|テクノロジーズ?|エレクトロニクス|システムズ?|ソリューションズ?|エンジニアリング|ロジスティクス|マテリアルズ?|インダストリーズ?"
    r"|ネットワークス?|ケミカルズ?|ファーマ|メディカル|サービス|フーズ|テクノ|テック|ジャパン|ファーム|スタッフ|ガス|ゴム|パーツ)$"
)
_WITHOUT_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_WELL_KNOWN = 30_000
_FEWEST_LETTERS = 4


@dataclass(frozen=True)
class Form:
    text: str
    kind: Literal["whole", "short"]
    """A name or alias without its legal form, or a part of one."""
    is_vague: bool
    """Also a word, a place or a few initials, so it counts only where it is used as a company's name."""


def forms_of(vendor: Vendor) -> tuple[Form, ...]:
    """The whole names first. Compare them by `key_of`."""
    return _forms(vendor.names)


@working_cache
def _forms(names: tuple[str, ...]) -> tuple[Form, ...]:
    whole = [short_name(name) for name in names if name]
    # "Acme (アクメ)" gives two names, and "Acme (Thailand)" one.
    bracketed = (inner for name in names for inner in re.findall(r"[(（]([^)）]{3,})[)）]", name))
    whole += [short_name(one) for one in bracketed if not is_a_place(one) and _is_another_name(one, names[0])]
    whole += [name.translate(_WITHOUT_UMLAUTS) for name in whole]
    forms = {key_of(name): Form(name, "whole", _is_vague(name)) for name in whole}
    for name in whole:
        for part in _japanese_parts(name) if _JAPANESE.search(name) else _latin_parts(name):
            if not is_a_place(part, _WELL_KNOWN):
                forms.setdefault(key_of(part), Form(part, "short", _is_vague(part)))
    return tuple(forms.values())


def _is_another_name(inner: str, name: str) -> bool:
    outer = short_name(name)
    if _JAPANESE.search(outer):
        return inner.isascii()
    return (inner.isupper() and inner[0] == outer[0]) or bool(_JAPANESE.search(inner) and inner != short_name(inner))


def _latin_parts(name: str) -> Iterator[str]:
    """ "Weifang Acme Biochemical" is also "Weifang Acme", "Acme Biochemical" and "Acme"."""
    words = name.split()[:8]
    for start in range(min(3, len(words))):
        for end in range(len(words), start, -1):
            part = words[start:end]
            is_coined = not is_a_word(part[0]) and len(part[0]) >= _FEWEST_LETTERS
            if not part[-1][0].isupper() or (start and not is_coined) or (start == 2 and len(part) < 2):
                continue
            if start and len(part) == 1 and not (is_a_place(words[0]) or is_a_word(words[0]) or _is_a_surname(part[0])):
                continue
            is_rare = len(part[0]) > 2 and (part[0].isupper() or not is_everyday_word(part[0]))
            if len(part) > 1 or is_coined or is_rare:
                yield " ".join(part)


def _is_a_surname(word: str) -> bool:
    """The Bertolazzi of "Lanificio Bertolazzi", but not a trade that the dictionary lacks."""
    return len(word) > 5 and not re.search("(?:ium|ics?|ik|ware|tech|ing|ies|al|ers?|[oi]ns?|en|res?|ts|ys)$", word)


def _japanese_parts(name: str) -> Iterator[str]:
    """北摂あかね冷蔵輸送 is also 北摂あかね冷蔵, 北摂あかね and あかね冷蔵."""
    heads = [name.replace(" ", "")]
    while (trade := _TRADE.search(heads[-1])) and trade.start() >= 2:
        heads.append(heads[-1][: trade.start()].rstrip("・"))
    if len(heads) == 1 and len(name) > 4 and re.search("[一-鿿]{2}$", name):  # Most trades take two kanji.
        heads.append(name[:-2])
    if kanji := re.fullmatch("([一-鿿々]{3,})[ァ-ヺー]{3,}", name):
        heads.append(kanji[1])
    if re.fullmatch(".{4,}製.", name):  # 播州特殊製鋼 is 播州特殊鋼.
        heads.append(name[:-2] + name[-1])
    if len(name) > 4 and name.endswith("所"):
        heads.append(name[:-1])
    if kana := re.match("[ァ-ヺー]{3,}(?=[一-鿿・])|[A-Za-z]{3,}(?=[^ -~])", name):
        heads.append(kana[0])
    yield from heads[1:]
    for head in heads:
        for cut in (2, 3):
            opening, rest = head[:cut], head[cut:]
            is_a_break = cut == 2 and re.match("[一-鿿]{2}[ぁ-ヺ]|[一-鿿]州", head)
            is_a_town = is_a_place(opening) and not re.fullmatch("[ァ-ヺー]{2}", head[cut - 1 : cut + 1])
            is_more_than_a_trade = (
                not re.fullmatch("[ァ-ヺー]+", rest) and len(_TRADE.sub("", _TRADE.sub("", rest))) >= 2
            )
            if len(rest) >= _FEWEST_LETTERS and is_more_than_a_trade and (is_a_break or is_a_town):
                yield rest


def _is_vague(form: str) -> bool:
    if _JAPANESE.search(form):
        return len(form) <= 2 or (len(form) <= 4 and not _TRADE.search(form))
    return " " not in form and (len(key_of(form)) < _FEWEST_LETTERS or is_a_word(form) or is_a_place(form, _WELL_KNOWN))
