"""Cuts any text into currencies, numbers, times and words, each word with the part that it plays."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from math import prod
from pathlib import Path

from graphs.currency.request import LARGEST_AMOUNT, LONGEST_AMOUNT, Refusal
from knowledge.language import currencies
from knowledge.language.amounts import AMOUNT, MINUS, read_amount
from knowledge.language.dates import MONTHS
from knowledge.language.errors import NotUnderstood
from knowledge.language.numbers import find_numbers, has_scale
from knowledge.language.period_words import Calendar, Said, said_at, said_in_digits
from knowledge.language.text import JAPANESE, Language, fold, plain_width


@dataclass(frozen=True)
class Token:
    role: str
    """One of vocabulary.toml's, or: code, number, time, unknown, slash, dash, comma, stop, question."""
    written: str
    start: int = 0
    end: int = 0
    code: str = ""
    said: Said | None = None
    flaw: Refusal | None = None
    """Why a time or an amount cannot be read. It counts only if it turns out to be part of the request."""


@dataclass(frozen=True)
class Scanned:
    text: str
    """Folded."""
    tokens: list[Token]


_MARKS = {"comma": r"[,、;:()「」]", "question": r"\?", "stop": r"[。!\n]|\.(?![\d.])"}
_MARKS |= {"slash": "/", "dash": "[-−]"}
_MARK = re.compile("|".join(f"(?P<{role}>{mark})" for role, mark in _MARKS.items()))
_SKIPPED = re.compile(
    r""":[a-z_+][a-z\d_+-]*:|[^\S\n]|["“”`*・_•…\ufe0f\u200d\U0001f300-\U0001faff\u2600-\u27bf]|'(?!s\b|\d)"""
)
_OTHER_WORD = re.compile(rf"@?[a-z]+(?:'[a-z]+)?|[ァ-ヺー]+|[{JAPANESE}]|[^\W\d_]+|\S")
_UNIT = r"[^\s\d()-]{1,8}"
_MINUS_FIRST = re.compile(rf"(?<![a-z\dァ-ヺー円]){MINUS}({_UNIT}) ?(?=\.?\d)")
_MAYBE_NEGATIVE = re.compile(
    rf"\((?!(?:19|20)\d\d\))(?P<before>{_UNIT})? ?(?P<enclosed>\d[\d,]*(?:\.\d+)?) ?(?P<after>{_UNIT})?\)"
    r"|(?<![\d/.,-])(?P<trailed>\d[\d,]*(?:\.\d+)?)-(?= \D|$)"
)
_KANJI_COUNT = re.compile(
    r"(?<=第)[一二三四](?=四半期)|(?<![\d百千万])[一二三四五六七八九十]{1,3}(?=[月日年]|[かヶカケヵ]月|週間)"
)
_INDIAN = re.compile(r"(\d[\d,]*(?:\.\d+)?) ?(lakh|lac|crore|cr)s?\b")
# Codes that are also words or names. In lower case they count only beside a figure or another code.
_ALSO_WORDS = {"all", "try", "top", "cup", "pen", "mad", "gel", "sos", "bob", "mop", "rub", "ron", "bam", "won", "esp"}
_HIRAGANA, _KANJI = re.compile("[ぁ-ゖ]"), re.compile("[一-鿿]")
_OFTEN_MISTYPED = (
    *("exchange", "average", "closing", "convert", "currency", "monthly", "quarterly", "yesterday", "budget"),
    *("dollar", "dollars", "canadian", "australian", "singapore", "philippine", "sterling"),
    *(month for month in MONTHS if len(month) > 5),
)
_NICKNAMES = {"aussie": "aud", "kiwi": "nzd", "loonie": "cad", "greenback": "usd", "swissie": "chf"}
_NICKNAMES |= {"オージー": "豪ドル", "キウイ": "nzドル", "ゆーろ": "ユーロ", "どるえん": "ドル円", "米国ドル": "米ドル"}
_NICKNAME = re.compile(rf"(?<![a-z])(?:{'|'.join(_NICKNAMES)})(?![a-z]| ?dollar|ドル)")
_BY_COUNTRY = re.compile(r"(?<=\d )(canadian|australian|singapore|hong kong)\b(?! ?dollar|\$)")
_SIGNED_PERCENT = re.compile(r"(?<![\d%] )(?<![\d%])(?P<sign>[-+])(?P<size>\d+(?:\.\d+)? ?%)")
_WAYS = {"+": "up", "-": "down"}
_A_NOUN = re.compile(r"(?:[a-z]{5}(?<!nvert)|[ぁ-ゖ一-鿿](?<![はをが円元])) ?$")
_FOR_EACH = ("each", "単価", "apiece")
_REFERENCE = re.compile(
    r"(?:no\.|no |#|inv-?|po[- ]?|番号:?|ref\.? ?) ?#?\d[\d-]*(?![\d,.]\d| ?[a-z]{3}\b(?<=usd|eur|gbp|jpy))"
)
_BETWEEN_PIECES = re.compile(r"(?:[ ,(]|の|'s|of|the|in|for|at)*")


@cache
def _vocabulary() -> tuple[re.Pattern[str], dict[str, str]]:
    listed = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))["roles"]
    roles = {word.strip(): role for role, words in listed.items() for word in words.split(",")}
    longest_first = "|".join(map(re.escape, sorted(roles, key=len, reverse=True)))
    return re.compile(rf"(?:{longest_first})(?:(?<![a-z])|(?![a-z]))"), roles


def scan(text: str, calendar: Calendar) -> Scanned:
    folded = _spelled_plainly(text)
    tokens: list[Token] = []
    position = 0
    while position < len(folded):
        skipped = _SKIPPED.match(folded, position)
        if skipped and (folded[position] == ":" or not _MARK.match(folded, position)):
            position = skipped.end()
            continue
        tokens += _next(folded, position, calendar)
        position = tokens[-1].end
    tokens = _multiplied_out(_without_false_codes(tokens, plain_width(text)))
    tokens = [_as_time(tokens, at, calendar) or token for at, token in enumerate(tokens)]
    tokens = [_as_deadline(token, folded) for token in _with_whole_times(tokens, folded)]
    return Scanned(folded, [_in_its_place(tokens, at, folded) for at in range(len(tokens))])


def amount_of(written: str, *, decimals_expected: bool) -> Decimal:
    """Raises Refusal, also for zero and for an amount past the limit. `1.125m` is expected to have decimals."""
    if len(written) > LONGEST_AMOUNT:
        raise Refusal("bad_amount", written=written)
    try:
        amount = read_amount(
            written, decimals_expected=decimals_expected or (has_scale(written) and "," not in written)
        )
    except NotUnderstood as error:
        raise Refusal(error.reason, **error.details) from error
    if not 0 < abs(amount) < LARGEST_AMOUNT:
        raise Refusal("bad_amount", written=written)
    return Decimal(f"{amount.normalize():f}") if has_scale(written) else amount


def language_of_request(text: str, default: Language) -> Language:
    """Codes and figures belong to no language."""
    if re.search(f"[{JAPANESE}]", fold(text)):
        return "ja"
    words = re.findall("[a-z]{2,}", fold(text))
    return "en" if any(not _codes_in(word) and word not in ("csv", "fy", "ttm") for word in words) else default


def role_at(tokens: list[Token], at: int) -> str:
    return tokens[at].role if 0 <= at < len(tokens) else ""


def _spelled_plainly(text: str) -> str:
    """`-$100` becomes `$ -100`, 三月 3月, and "two million" and "10 lakh" figures."""
    text = re.sub(r"[^\S\n]+", " ", fold(text).replace("’", "'")).strip()
    text = re.sub(
        r"(?<=\d)(?<![qh]\d)(?=[qh][1-4]\b)(?<=fy\d\d)|(?<=[年月])(?=平均)(?<![\d今先前昨去々当来 ][年月])", "\0", text
    )
    text = text.replace("月\0", "月次").replace("年\0", "年間").replace("\0", " ")
    text = re.sub(r"(各|毎)(月|四半期)末", r"\1\2 \2末", text)
    text = re.sub(r"\b(?:each|every) (month|quarter|year)[- ]end", r"each \1 \1-end", text)
    text = re.sub(r"(?<=\d)([-~〜]|から)(\d\d?月)期|(?<=月)([-~〜]|から)(\d\d?月)期", lambda found: found[0][:-1], text)
    text = re.sub(r"(?<=\d) ?[*x] ?(?=[\d$€£¥])", " x ", text)
    text = re.sub(r"[a-z]{5,}", _without_a_slip, text)
    text = _BY_COUNTRY.sub(r"\1 dollars", _NICKNAME.sub(lambda found: _NICKNAMES[found[0]], text))
    text = _SIGNED_PERCENT.sub(lambda found: f" {_WAYS[found['sign']]} {found['size']} scenario", text)
    text = re.sub(r"\bpast(?= \w+ \w+[- ]ends?\b)", "last", text)
    text = re.sub(r"(?<=[\d万千])どる", "ドル", re.sub(r"(?<=[\d万千])えん", "円", text))
    text = re.sub(
        r"\brm ?(?=\d)",
        "myr ",
        re.sub(r"(?<=\d) grand(?: us\b)?", lambda found: "k usd" if found[0].endswith("us") else "k", text),
    )
    text = re.sub(r"(\d+)(ドル|ユーロ)(\d\d?)セント", lambda found: f"{found[1]}.{found[3]:0>2}{found[2]}", text)
    text = _KANJI_COUNT.sub(lambda found: str(next(find_numbers(f"{found[0]}日")).value), text)
    text = _INDIAN.sub(lambda found: _in_figures(found[1], 10**5 if found[2][0] == "l" else 10**7), text)
    text = re.sub(r"\bhalf a (m|b)illion\b", r"0.5 \1illion", text)
    for number in reversed(list(find_numbers(text))):
        is_money = currencies.name_pattern().match(text, number.end + 1) or _codes_in(text[number.end + 1 :][:3])
        if number.written[0].isascii() and number.written[0].isalpha() and number.value > 1 and is_money:
            text = f"{text[: number.start]}{number.value:,f}{text[number.end :]}"
    return _MINUS_FIRST.sub(lambda found: f"{found[1]} -" if _is_currency(found[1]) else found[0], text)


def _without_a_slip(word: re.Match[str]) -> str:
    """Two letters swapped, or one left out, in the few long words that requests are made of."""
    typed = word[0]
    if typed in _OFTEN_MISTYPED:
        return typed
    for meant in _OFTEN_MISTYPED:
        shorter = {meant[:at] + meant[at + 1 :] for at in range(1, len(meant) - 1)}
        if (
            typed in shorter
            or typed == meant.replace("lar", "ler")
            or (typed[0] == meant[0] and sorted(typed) == sorted(meant))
        ):
            return meant
    return typed


def _multiplied_out(tokens: list[Token]) -> list[Token]:
    """ "3 x 189 EUR" and "500 units at $12.40" are one amount. A count with no price for each is only a detail."""
    if per := next((token.written for token in tokens if token.role == "recurring"), None):
        tokens = [each for token in tokens for each in _as_count(token, is_monthly="month" in per or "月" in per)]
    figures = [at for at, token in enumerate(tokens) if token.role == "number" and not token.flaw]
    counts = [
        at for at in figures if role_at(tokens, at + 1) in ("count", "times") or role_at(tokens, at - 1) == "times"
    ]
    prices = [
        at for at in figures if role_at(tokens, at + 1) == "code" or (at and tokens[at - 1].code and at not in counts)
    ]
    prices += [at for at in counts if at and tokens[at - 1].code and role_at(tokens, at + 1) == "times"]
    ones = [at for at in counts if tokens[at].written == "1" and at not in prices]
    counts = [at for at in counts if at not in (*prices, *ones)]
    is_for_each = bool(ones) or any(
        token.role in ("times", "recurring", "per") or token.written in _FOR_EACH for token in tokens
    )
    is_for_each = is_for_each or any(role_at(tokens, at + 2) == "at" for at in counts)
    roles = dict.fromkeys((at for at in (*ones, *counts) if role_at(tokens, at + 1) == "count"), "item")
    if is_for_each and len(counts) == len(prices) == 1:
        (count,), (price,) = counts, prices
        with suppress(Refusal):
            product = prod(amount_of(tokens[at].written, decimals_expected=at == price) for at in (count, price))
            tokens[price] = replace(tokens[price], written=f"{product:,f}")
            roles |= {at: "filler" for at, token in enumerate(tokens) if token.role in ("times", "per") or at == count}
            roles |= {at: "filler" for at in range(count, price) if tokens[at].role == "at"}
    elif is_for_each and counts and prices:
        roles |= dict.fromkeys(counts, "unsupported")
    others = {"count": "item", "times": "unsupported", "recurring": "filler" if figures else "unknown"}
    steps = {} if prices else {"per month": "by_month", "per year": "by_year"}
    return [
        replace(token, role=roles.get(at) or steps.get(token.written) or others.get(token.role, token.role))
        for at, token in enumerate(tokens)
    ]


def _as_count(token: Token, *, is_monthly: bool) -> list[Token]:
    """Beside a price for each month, "12 months" and 1年分 are how many, and not when."""
    length = re.fullmatch(r"(\d+) ?(?:(?P<months>months?|[かヶカケヵ]月)|years?|年)[間分]?", token.written)
    if token.role != "time" or not length:
        return [token]
    if length["months"] and not is_monthly:
        return [replace(token, role="unsupported", said=None)]
    count = int(length[1]) * (12 if is_monthly and not length["months"] else 1)
    return [
        Token("number", str(count), token.start, token.start),
        Token("count", token.written, token.start, token.end),
    ]


def _in_figures(written: str, scale: int) -> str:
    return f"{(Decimal(written.replace(',', '')) * scale).normalize():,f}"


def _is_currency(written: str) -> bool:
    return bool(currencies.name_pattern().fullmatch(written) or _codes_in(written))


def _next(text: str, at: int, calendar: Calendar) -> list[Token]:
    """The longest reading wins, and of equally long ones the first."""

    def token(role: str, written: str) -> Token:
        return Token(role, written, at, at + len(written))

    # Accounts write a negative as (100) or 100-, but so does anyone who means 100.
    signed = _MAYBE_NEGATIVE.match(text, at)
    is_a_remark = signed and signed["enclosed"] and _A_NOUN.search(text, max(at - 6, 0), at)
    if signed and not is_a_remark and all(map(_is_currency, filter(None, signed.group("before", "after")))):
        flaw = Refusal("unclear_sign", written=signed[0], amount=signed["enclosed"] or signed["trailed"])
        return [replace(token("number", signed[0]), flaw=flaw)]
    if reference := _REFERENCE.match(text, at):
        return [token("item", reference[0])]
    found = []
    try:
        if said := said_at(text, at, calendar):
            found.append(replace(token("time", said.written), said=said))
    except NotUnderstood as error:
        return [replace(token("time", str(error.details["written"])), flaw=Refusal(error.reason, **error.details))]
    if match := currencies.name_pattern().match(text, at):
        found.append(replace(token("code", match[0]), code=currencies.names()[match["name"]]))
    if (match := AMOUNT.match(text, at)) and not (match[0][0] in "-–" and re.match(f"[{JAPANESE}]", text[at - 1 : at])):
        found.append(token("number", match[0]))
    word = _OTHER_WORD.match(text, at)
    pattern, roles = _vocabulary()
    # PLZ was the złoty's code.
    if word and roles.get(word[0]) != "asking" and (codes := _codes_in(word[0].removesuffix("'s"))):
        starts = range(at, at + 3 * len(codes), 3)
        named = [Token("code", code.lower(), start, start + 3, code) for code, start in zip(codes, starts, strict=True)]
        if len(named) > 1:
            return named
        found += named
    if match := pattern.match(text, at):
        found.append(token(roles[match[0]], match[0]))
    if match := _MARK.match(text, at):
        found.append(token(match.lastgroup or "", match[0]))
    if word:
        # Hiragana only carries the grammar, and a word that starts with @ is somebody's name.
        is_empty = re.fullmatch(r"[ぁ-ゖー]+|@[a-z]+", word[0])
        if not found or word[0].isascii() or found[0].role != "code":
            found.append(token("filler" if is_empty else "unknown", word[0]))
    best = max(found, key=lambda each: each.end)
    known = [each for each in found if each.role != "unknown"]
    # Katakana runs on, as in クロージングレート, and an English word may end in 's.
    if best.role == "unknown" and known and (not best.written.isascii() or best.written.endswith("'s")):
        best = max(known, key=lambda each: each.end)
    return [best]


def _codes_in(word: str) -> list[str]:
    """One code, or two written as a pair: `usdjpy`."""
    parts = [word[start : start + 3].upper() for start in range(0, len(word), 3)]
    return parts if len(parts) <= 2 and currencies.codes().issuperset(parts) else []


def _without_false_codes(tokens: list[Token], as_typed: str) -> list[Token]:
    is_terse = not any(token.role in ("unknown", "filler", "asking", "rate") for token in tokens)
    kept: list[Token] = []
    for at, token in enumerate(tokens):
        before, after = role_at(tokens, at - 1), role_at(tokens, at + 1)
        if token.role == "code" and token.written in _ALSO_WORDS and token.written.upper() not in as_typed:
            is_placed = before in ("number", "slash", "in") or after == "slash" or token.written == "won"
            if not is_placed and not (is_terse and {before, after} & {"code", "to"}):
                token = replace(token, role="filler" if token.written == "all" else "unknown", code="")
        elif token.role == "time" and token.written == "may" and after in ("filler", "asking"):
            if tokens[at + 1].written in ("i", "we", "be", "have", "need"):
                token = replace(token, role="asking", said=None)
        elif (
            token.written in ("円", "元")
            and before not in ("number", "code", "in")
            and _is_in_an_unknown_word(tokens[at:], 0)
        ):
            token = replace(token, role="unknown", code="")  # As in 円滑.
        elif token.written == "元" and before == "unknown" and tokens[at - 1].end == token.start:
            token = replace(token, role="unknown", code="")
        elif (
            token.role == "and"
            and token.written in ("と", "や", "あと")
            and _HIRAGANA.fullmatch(tokens[at - 1].written[-1])
        ):
            token = replace(token, role="filler")
        elif token.role not in ("code", "number") and _is_in_an_unknown_word(tokens, at):
            token = replace(token, role="unknown", said=None)
        if kept and token.role == kept[-1].role == "unknown" and kept[-1].end == token.start:
            token = replace(token, written=kept[-1].written + token.written, start=kept.pop().start)
        kept.append(token)
    return kept


def _is_in_an_unknown_word(tokens: list[Token], at: int) -> bool:
    """The 計 of 会計 is no total."""
    beside = (each for each in tokens[max(at - 1, 0) : at + 2] if each.role == "unknown")
    return bool(_KANJI.fullmatch(tokens[at].written)) and any(_KANJI.fullmatch(each.written) for each in beside)


def _in_its_place(tokens: list[Token], at: int, text: str) -> Token:
    """Some words play another part for what stands beside them."""
    token, before, after = tokens[at], role_at(tokens, at - 1), role_at(tokens, at + 1)
    if token.written in ("-", "–", "—") and text[token.end : token.end + 1] in (" ", "-", "—"):
        is_a_sum = after == "number" or (after == "code" and role_at(tokens, at + 2) == "number")
        is_a_sum = is_a_sum and "number" in (before, role_at(tokens, at - 2))
        return token if is_a_sum or (before == after and before in ("time", "code")) else replace(token, role="comma")
    if token.written == "—" and before != "time":
        return replace(token, role="comma")
    if (
        token.written == "to"
        and after in ("asking", "filler")
        and tokens[at + 1].written not in ("the", "a", "an", "our")
    ):
        return replace(token, role="filler")  # As in "wants to know".
    if token.written in ("forward", "予約", "hedge rate", "bank rate", "card rate"):
        following = [each.role for each in tokens[at + 1 : at + 5] if each.role not in ("filler", "rate", "at")]
        if following[:1] == ["number"]:  # The asker supplies it.
            return replace(token, role="at")
    is_taken_back = [each.written in ("じゃなく", "ではなく", "でなく") for each in tokens[at : at + 2]]
    if (is_taken_back[0] and before in ("code", "time")) or (is_taken_back[-1] and token.role in ("code", "time")):
        return Token("filler", token.written, token.start, token.end)  # The ドル of 「ドルじゃなくてユーロ」.
    if token.written == "or" and sum(each.role == "number" for each in tokens) > 1:
        return replace(token, role="which")
    is_bare = token.role == "number" and token.written.isdecimal() and after != "code"
    if is_bare and before == "item" and sum(each.role == "number" for each in tokens) > 1:
        return replace(token, role="item")  # Invoice 20417.
    # In Japanese, a quarter with no year is one of the financial year's.
    if token.said and token.said.part and not token.said.year and re.search(f"[{JAPANESE}]", text):
        return replace(token, said=replace(token.said, leaning="fiscal"))
    return token


def _as_deadline(token: Token, text: str) -> Token:
    """ "By Friday" and 今日中に say when the reply is wanted."""
    said = token.said
    is_soon = (
        said and not said.month and not said.year and not said.part and not re.search("last|先|昨|前", token.written)
    )
    is_led = re.search(r"\b(?:by|before) (?:the )?$", text[: token.start])
    is_followed = text.startswith(("中に", "までに", "も"), token.end) and (
        text[token.end] != "も" or token.written in ("今日", "本日")
    )
    return replace(token, role="deadline", said=None) if is_soon and (is_led or is_followed) else token


def _as_time(tokens: list[Token], at: int, calendar: Calendar) -> Token | None:
    """Digits that could be a date are one, unless they stand with a currency as an amount does."""
    token = tokens[at]
    if token.role != "number" or not (said := said_in_digits(token.written, calendar.today)):
        return None
    before, after = role_at(tokens, at - 1), role_at(tokens, at + 1)
    is_dated = before in ("time", "in", "since", "until") or (at and tokens[at - 1].written in ("for", "of", "on"))
    is_pair_next = after == "code" and role_at(tokens, at + 2) in ("slash", "code")
    if after == "code" and not (is_pair_next and (is_dated or role_at(tokens, at + 2) == "slash")):
        is_after_a_day = before == "time" and (tokens[at - 1].said or Said()).month
        if not (is_after_a_day and is_pair_next):
            return None
    follows_a_pair = role_at(tokens, at - 2) in ("code", "slash", "to", "in", "versus")
    if before == "code" and (
        not tokens[at - 1].written[-1].isalpha() or (not follows_a_pair and after in ("to", "in"))
    ):
        return None
    if before in ("at", "equals", "budget") and not said.month and said.year and said.year < calendar.today.year - 10:
        return None
    if (
        token.written == "2000"
        and not is_dated
        and role_at(tokens, at - 2) != "time"
        and after not in ("until", "dash")
    ):
        flaw = Refusal("amount_or_date", written="2000", amount="2,000", example="CY2000")
        return replace(token, flaw=flaw)
    return replace(token, role="time", said=said)


def _with_whole_times(tokens: list[Token], text: str) -> list[Token]:
    """Joins the pieces of each time: "end of" "Q2" "FY2025"."""
    joined: list[Token] = []
    for token in tokens:
        at = next((at for at in reversed(range(len(joined))) if joined[at].role == "time"), None)
        if token.said and at is not None and (earlier := joined[at].said):
            start, between = joined[at].start, text[joined[at].end : token.start]
            is_year_next = (
                "," not in between or (token.said.year and not token.said.month) or earlier.weekday is not None
            )
            is_near = is_year_next and _BETWEEN_PIECES.fullmatch(between)
            if is_near and (both := earlier.joined(token.said, text[start : token.end])):
                joined[at:] = [replace(token, written=both.written, start=start, said=both)]
                continue
        joined.append(token)
    return joined
