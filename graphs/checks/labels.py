"""Whether a claim takes a value from its source, and gives it for the thing that another value there is for."""

import re
from collections.abc import Sequence

from knowledge.language.names import Known, known_names
from knowledge.language.qualifiers import clause_around
from knowledge.language.terms import is_content, terms
from knowledge.language.text import Span
from knowledge.language.values import Values

_PHRASE_END = re.compile(r"[。\n;|、]|[.,] | (?:and|but|while|or) ")
_QUALIFIERS = frozenset(
    terms("up over under least most more less within per each every after before 以上 以下 未満 以内 最大 最低 場合")
)
_NEAREST = 8
_THE_REST = re.compile(r"\b(?:other|else|otherwise|elsewhere|not|non|than|respectively)\b|以外|その他|それ")


def is_anothers(stated: Values, span: Span, given: Values, own: Span, rivals: Sequence[Span]) -> bool:
    """ "Breakfast is $18 and dinner $48" is no source for "breakfast is $48". `own` is the value's place in it."""
    start, end = clause_around(stated.folded, span)
    clause = stated.folded[start:end]
    if not rivals or _THE_REST.search(clause):
        return False
    said, places = _terms(clause), _places(stated, span)
    # Where a claim has several figures, the words of another's phrase are not about this one.
    figures = [
        each for kind in (stated.quantities, stated.dates, stated.times) for each in kind if start <= each.span[0] < end
    ]
    near = said if len(figures) < 2 else set().union(*_words(stated, span))
    for rival in sorted(rivals, key=lambda each: abs(each[0] - own[0]))[:_NEAREST]:
        if _phrase(given, rival) == _phrase(given, own):
            continue
        mine, theirs = _places(given, own), _places(given, rival)
        if (
            mine
            and places & theirs
            and not places & mine
            and {each.kind for each in mine} & {each.kind for each in theirs}
        ):
            return True
        before = _words(given, own)[0], _words(given, rival)[0]
        ours, others = before if all(before) else (_words(given, own)[1], _words(given, rival)[1])
        if ours - others and others - ours and not near & (ours - others) and others - ours <= near:
            return True
        # A first phrase also holds the subject of the next: "the gym opens at 7 and closes at 9".
        follows = own[1] < rival[0] < clause_around(given.folded, own)[1] and all(before)
        if follows and others - ours and others - ours <= _words(stated, span)[0] and not ours <= said:
            return True
    return False


def _phrase(text: Values, span: Span) -> Span:
    start = max(
        (found.end() for found in _PHRASE_END.finditer(text.folded, max(span[0] - 300, 0), span[0])),
        default=max(span[0] - 300, 0),
    )
    end = _PHRASE_END.search(text.folded, span[1])
    return start, end.start() if end else len(text.folded)


def _words(text: Values, span: Span) -> tuple[set[str], set[str]]:
    """Those of its phrase that stand before it, and those after."""
    start, end = _phrase(text, span)
    before, after = (_terms(text.prose[a:b]) for a, b in ((start, span[0]), (span[1], end)))
    return before, after


def _terms(text: str) -> set[str]:
    """With the words of one kanji, such as 子, which pairs of characters miss."""
    found = {*filter(is_content, terms(text)), *re.findall(r"(?<![一-鿿\d])[一-鿿](?=[はのがにも])", text)}
    return found - _QUALIFIERS


def _places(text: Values, span: Span) -> set[Known]:
    start, end = _phrase(text, span)
    return set(known_names(text.prose[start:end]))
