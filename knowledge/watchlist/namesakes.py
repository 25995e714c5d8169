"""Tells a short form of a vendor's name from the start of another firm's, a person's or a place's."""

import re

from knowledge.language.spelling import key_of
from knowledge.places.gazetteer import is_a_place
from knowledge.watchlist.headlines import is_everyday_word, is_in_title_case
from knowledge.watchlist.legal import COMMON_FORM, short_name

_STILL_THE_COMPANY = re.compile(
    rf"{COMMON_FORM}|(?:ceo|cfo|chief|chair\w*|president|director|founder|europe|asia|america|\w+day)\b", re.IGNORECASE
)
_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|Sir|Lake|Mount|Saint|St|Fort|Hurricane|Typhoon|Storm|Senator|Mayor)\.? $")
_NATIONALITY = re.compile(r"(?:ish|ese|an|ch|ss|i|maker)$")
_WORD_GOES_ON = re.compile("[一-鿿々ァ-ヺー0-9]")
_OF_A_COMPANY = re.compile(
    "社(?![会寺])|グループ|ホールディングス|HD|ジャパン|[一-鿿]{0,4}(?:工場|事業所|倉庫|拠点)|製(?![一-鿿])|製品|側|本社|労組|株|子会社"
    "|系|傘下|会長|元|前社長|幹部|役員|従業員|創業|全|向け|破[産綻]|倒産|民事|火災|[0-9]+(?![0-9]*号)"
)
_BEFORE_A_COMPANY = re.compile("(?:大手|中堅|老舗|会社|企業|業者?|製造|[米英独仏伊中韓台印豪日]|[中韓米英]国|台湾)$")
_PERSON = re.compile("さん|氏|容疑者|被告|選手|監督|ちゃん|くん")


def is_a_namesake(before: str, written: str, after: str, names: tuple[str, ...]) -> bool:
    """True of "Mitsubishi Motors" and "Anna Lindqvist", if `names` are Mitsubishi Electric and Lindqvist Seals."""
    ours = key_of(" ".join(names))
    # Where a name's first word was dropped, another in its place makes another firm: 東洋ばね工業 for 浪速ばね工業.
    is_a_tail = key_of(written) in ours and not any(key_of(short_name(n)).startswith(key_of(written)) for n in names)
    if not written[-1].isascii():
        goes_on = _WORD_GOES_ON.match(after) and not (_OF_A_COMPANY.match(after) or key_of(written + after[:2]) in ours)
        joint = "[一-鿿]." if is_a_tail else "[一-鿿]{2}"
        is_an_ending = re.fullmatch(joint, before[-1:] + written[0]) and not _BEFORE_A_COMPANY.search(before)
        return bool(goes_on or is_an_ending or _PERSON.match(after))
    if _TITLE.search(before[-12:]):
        return True
    if is_in_title_case(f"{before[-200:]}{written}{after[:200]}"):
        return False
    following, preceding = re.match(r" ([A-Z][a-z]+)\b", after), re.search(r"\b([A-Z][a-z]+) $", before[-30:])
    if following and not (_is_ours(following[1], ours) or _STILL_THE_COMPANY.match(after, 1)):
        return True
    if (
        preceding
        and is_a_tail
        and " " not in written
        and key_of(preceding[1]) not in ours
        and is_a_place(preceding[1], 200_000)
    ):
        return True
    if not preceding or _is_ours(preceding[1], ours) or _NATIONALITY.search(preceding[1]):
        return False
    # A capital that opens a sentence is no sign of a first name.
    word = preceding[1]
    return not (before.strip() == word and (is_everyday_word(word) or word.endswith(("er", "ed"))))


def _is_ours(word: str, ours: str) -> bool:
    return key_of(word)[:4] in ours or is_a_place(word, 200_000)
