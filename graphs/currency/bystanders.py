"""Tells an unknown word that may change a request from one that only stands by, by where it stands.

No list holds every verb and noun of a working day. In "please accrue $500" and 「ライセンス料を円に」 the unknown
word takes no part. In "the skewness of USD/JPY", "at Easter" and 「実質レート」 it does, and is refused.
"""

from collections.abc import Iterator

from graphs.currency.scan import Token
from knowledge.language.currencies import resembling

STRANGE = {"unknown", "work", "spend", "item"}
_GRAMMAR = {"filler", "asking", "because", "question"}
_MODIFIED = {"rate", "time", "average", "closing", "opening", "high", "low", "change", "ttm", "tts", "ttb", "code"}
_DETERMINERS = {"the", "a", "an", "our", "my", "this", "that", "its", "their", "your"}
_BEFORE_A_TIME = {"on", "at", "in", "as of", "as at", "during", "since", "until", "around", "after", "over", "by"}
_NOTHING = Token("", "")


def bystanders(clause: list[Token], whole: list[Token]) -> Iterator[list[Token]]:
    """The runs of unknown words in the clause that change nothing. `whole` is every clause that asks."""
    if not any(token.role in _GRAMMAR for token in clause):
        return  # A terse command has no words to spare.
    at = 0
    while at < len(clause):
        end = next((end for end in range(at, len(clause)) if clause[end].role not in STRANGE), len(clause))
        run, before, after = clause[at:end], clause[:at][::-1] + [_NOTHING] * 3, clause[end:] + [_NOTHING] * 3
        takes_part = _in_english if run and run[-1].written.isascii() else _in_japanese
        if run and not _may_be_money(run, before, whole) and not takes_part(run, before, after, whole):
            yield run
        at = end + 1


def _has(tokens: list[Token], role: str) -> bool:
    return any(token.role == role for token in tokens)


def _may_be_money(run: list[Token], before: list[Token], whole: list[Token]) -> bool:
    if any(
        not character.isalpha()
        for token in run
        if token.role == "unknown"
        for character in token.written.replace("'", "")
    ):
        return True
    if any(token.written in ("not", "no", "or", "nor", "without", "wasn't", "isn't", "don't") for token in run):
        return True
    if _has(run, "unknown") and not any(token.code for token in whole):
        return True  # It may be what names the currency: "the rate for India".
    is_counted = before[0].role == "number" and not before[1].code
    is_listed = before[0].role in ("and", "slash", "versus") and bool(before[1].code) and len(run) == 1
    is_a_target = before[0].role in ("to", "in") and len({token.code for token in whole if token.code}) < 2
    is_like_one = any(len(token.written) > 3 and len(resembling(token.written)) > 1 for token in run)
    return (
        is_counted or is_listed or is_like_one or (is_a_target and _has(whole, "number") and before[1].role != "asking")
    )


def _in_english(run: list[Token], before: list[Token], after: list[Token], whole: list[Token]) -> bool:
    has_amount, is_work = _has(whole, "number"), all(token.role != "unknown" for token in run)
    is_a_noun = before[0].written in _DETERMINERS
    governor = before[1] if is_a_noun else before[0]
    is_an_amount_next = after[0].role == "number" or (bool(after[0].code) and after[1].role == "number")
    if after[0].role in _MODIFIED and not is_an_amount_next:
        return is_a_noun or after[0].role != "time" or not has_amount  # The zorp rate; early March.
    if before[0].role in _MODIFIED and not (has_amount and before[0].role == "code"):
        return not is_work or not has_amount  # The USD/JPY skewness; the average salary.
    if governor.written in _BEFORE_A_TIME and not _has(whole, "time") and not (is_work and has_amount):
        return not (has_amount and before[0].written in ("a", "an", "our", "my"))
    if governor.role == "at" and not is_an_amount_next:
        return True
    return is_a_noun and not has_amount and after[0].written in ("of", "for", "in", "on", "between")


def _in_japanese(run: list[Token], before: list[Token], after: list[Token], whole: list[Token]) -> bool:
    has_amount = _has(whole, "number")
    if (after[0].role in _MODIFIED and after[0].start == run[-1].end) or before[0].role in _MODIFIED - {"code"}:
        return not (has_amount and before[0].role == "time" and after[0].role not in _MODIFIED)  # 実質レート, 10月上旬.
    if before[0].code and not has_amount:
        return True
    following = next(token for token in after if token.written not in ("時", "時点", "の"))
    if after[0].written in ("の", "時", "時点") and following.role in _MODIFIED:
        return not (following.role == "time" or (following.code and has_amount))  # 銀行のレート.
    is_a_verb = after[0].role == "filler" and after[0].written not in ("は", "を", "が", "も", "で", "っ", "の")
    return before[0].written == "の" and before[1].role in _MODIFIED and not has_amount and not is_a_verb
