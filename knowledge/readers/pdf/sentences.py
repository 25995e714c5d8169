"""Puts a line's words as they are read, where they are not drawn so: ruby, fractions and glyphs of another font."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from knowledge.readers.pdf.drawn import Drawn, Word
from knowledge.readers.pdf.geometry import Bands, Box
from knowledge.readers.pdf.runs import runs_of

_KANA = re.compile("[ぁ-ゖァ-ヺー]+")
_MOST_BARS = 300


def leave_out_ruby(drawn: Drawn) -> None:
    """The reading of a kanji, in small kana just above it, or on its right in vertical writing."""
    wide = [word for word in drawn.words if word.glyphs[-1] >= "\u3000"]
    largest = max((word.ink.size for word in wide), default=0)
    small = [word for word in wide if word.ink.size < 0.65 * largest and _KANA.fullmatch("".join(word.glyphs))]
    if not small:
        return
    words = Bands((word.box, word) for word in wide)

    def reads(ruby: Word, base: Word) -> bool:
        size, (x, y) = base.ink.size, base.box.middle
        if ruby.ink.size >= 0.65 * size:
            return False
        if 0.7 < (base.ink.baseline - ruby.ink.baseline) / size < 1.3 and base.box.grown(size / 2, size).meets(
            ruby.box
        ):
            return True
        column = (other for other in words.at(base.box.grown(0, 0.7 * size)) if other is not base)
        is_vertical = any(abs(other.box.middle[0] - x) < 1 and len(other.glyphs) == 1 for other in column)
        is_beside = 0.5 < (ruby.box.middle[0] - x) / size < 1.1 and abs(ruby.box.middle[1] - y) < size
        return is_beside and is_vertical and len(base.glyphs) == 1

    gone = {
        id(word)
        for word in small
        if any(reads(word, base) for base in words.at(word.box.grown(word.ink.size, word.ink.size)))
    }
    drawn.words = [word for word in drawn.words if id(word) not in gone]


def close_gaps(drawn: Drawn) -> None:
    """What a font lacks, such as a tick box, is drawn apart from its line, into the gaps that were left for it."""
    words, start = drawn.words, 0
    for end in range(1, len(words) + 1):
        if end < len(words) and abs(words[end].ink.baseline - words[start].ink.baseline) < 1.5:
            continue
        line, start = words[start:end], end
        if any(other.box.left < one.box.left for one, other in pairwise(line)):
            line.sort(key=lambda word: word.box.left)
            if all(other.box.left > one.box.right - one.ink.size / 3 for one, other in pairwise(line)):
                words[end - len(line) : end] = line
                for one, other in pairwise(line):
                    other.space = " " * (other.box.left - one.box.right > one.ink.size / 5)


def join_fractions(drawn: Drawn) -> None:
    """One that is set over two lines becomes a word in its sentence."""
    bars = [rule for rule in drawn.rules if rule.height < 1.5 < rule.width < 0.6 * drawn.size.width]
    uprights = {round(x) for rule in drawn.rules if rule.height > rule.width for x in (rule.left, rule.right)}
    bars = [bar for bar in bars if round(bar.left) not in uprights]
    if not 0 < len(bars) < _MOST_BARS:
        return
    words = Bands((word.box, word) for word in drawn.words)
    for bar in bars:
        near, y = list(words.at(bar.grown(25, 12))), bar.middle[1]
        over = [word for word in near if word.box.right > bar.left + 1 and word.box.left < bar.right - 1]
        above = [word for word in over if 0 <= y - word.ink.baseline < 0.9 * word.ink.size]
        below = [word for word in over if 0.5 * word.ink.size < word.ink.baseline - y < 1.6 * word.ink.size]
        # Neither an underline nor a table's rule is level with the middle of the words beside it.
        beside = [w for w in near if w not in over and 0.1 < (w.ink.baseline - y) / w.ink.size < 0.6]
        if beside and _is_centred(above, bar) and _is_centred(below, bar):
            ink, parts = beside[0].ink, {id(word) for word in (*above, *below)}
            box = Box(bar.left, beside[0].box.top, bar.right, beside[0].box.bottom)
            whole = Word([f"{_term(above)}/{_term(below)}"], [bar.left], box, replace(ink), above[0].look, " ")
            drawn.words = [
                whole if word is above[0] else word for word in drawn.words if word is above[0] or id(word) not in parts
            ]
            drawn.rules.remove(bar)


def _is_centred(words: Sequence[Word], bar: Box) -> bool:
    if not words:
        return False
    before, after = min(w.box.left for w in words) - bar.left, bar.right - max(w.box.right for w in words)
    return before > -2 and abs(before - after) < 3


def _term(words: Sequence[Word]) -> str:
    text = " ".join(run.text for run in runs_of(list(enumerate(words))))
    return text if text.replace(",", "").replace(".", "").isalnum() else f"({text})"
