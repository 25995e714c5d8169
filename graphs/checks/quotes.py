"""Finds a model's quote in the text that it claims to come from."""

from knowledge.language.text import fold, sentence_spans

_LONGEST_WIDENED = 700
_SHORTEST = 4
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—‐", "''\"\"---")


def find_quote(quote: str, source: str) -> str | None:
    """The source's own words for the quote, or None. Spacing, width, case and curly quotes may differ.

    The span is widened to whole sentences, so that a quote cannot leave out a "not" or half of a number.
    """
    wanted = "".join(_comparable(character) for character in quote).strip("\"'.…。「」")
    pieces = [_comparable(character) for character in source]
    origins = [at for at, piece in enumerate(pieces) for _ in piece]
    found = "".join(pieces).find(wanted)
    if found < 0 or not wanted or len(wanted) < min(_SHORTEST, len(origins)):
        return None
    start, end = origins[found], origins[found + len(wanted) - 1] + 1
    touched = [span for span in sentence_spans(source) if span[0] < end and span[1] > start]
    first, last = touched[0][0], touched[-1][1]
    margin = max((_LONGEST_WIDENED - (end - start)) // 2, 40)
    return source[max(first, start - margin) : min(last, end + margin)].strip()


def _comparable(character: str) -> str:
    return "".join(fold(character).split()).translate(_PLAIN_PUNCTUATION)
