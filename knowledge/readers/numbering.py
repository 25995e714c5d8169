"""The numbers of clauses, list items and headings, which files work out when they are shown.

Styles have Word's names.
"""

import re
import string
from collections.abc import Mapping
from dataclasses import dataclass, field

from knowledge.readers.symbols import bullet

_ALPHABETS = {
    "lowerLetter": string.ascii_lowercase,
    "upperLetter": string.ascii_uppercase,
    "lowerGreek": "αβγδεζηθικλμνξοπρστυφχψω",
    "aiueo": "ｱｲｳｴｵｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄﾅﾆﾇﾈﾉﾊﾋﾌﾍﾎﾏﾐﾑﾒﾓﾔﾕﾖﾗﾘﾙﾚﾛﾜｦﾝ",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
    "hiragana": "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわをん",
    "iroha": "ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦﾜｶﾖﾀﾚｿﾂﾈﾅﾗﾑｳヰﾉｵｸﾔﾏｹﾌｺｴﾃｱｻｷﾕﾒﾐｼヱﾋﾓｾｽ",
    "irohaFullWidth": "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス",
    "hiraganaIroha": "いろはにほへとちりぬるをわかよたれそつねならむうゐのおくやまけふこえてあさきゆめみしゑひもせす",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "chicago": "*†‡§",
}
_CIRCLED = "".join(map(chr, [*range(0x2460, 0x2474), *range(0x3251, 0x3260), *range(0x32B1, 0x32C0)]))
_KANJI = "〇一二三四五六七八九"
_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
_ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}
_WORDS = {
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve",
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth",
}


def written(number: int, style: str) -> str:
    if style in ("none", "bullet"):
        return ""
    if not 0 < number < 4000:
        return str(number)
    if alphabet := _ALPHABETS.get(style):
        rounds, at = divmod(number - 1, len(alphabet))
        return alphabet[at] * (rounds + 1)
    match style:
        case "upperRoman":
            return _roman(number)
        case "lowerRoman":
            return _roman(number).lower()
        case "decimalZero":
            return f"{number:02}"
        case "decimalFullWidth" | "decimalFullWidth2":
            return "".join(chr(0xFF10 + int(digit)) for digit in str(number))
        case "decimalEnclosedCircle" | "decimalEnclosedCircleChinese" if number <= len(_CIRCLED):
            return _CIRCLED[number - 1]
        case "decimalEnclosedParen":
            return f"({number})"
        case "ideographDigital" | "japaneseDigitalTenThousand":
            return "".join(_KANJI[int(digit)] for digit in str(number))
        case "japaneseCounting" | "chineseCounting" | "chineseCountingThousand" | "taiwaneseCountingThousand":
            return _counted_in_kanji(number)
        case "japaneseLegal":
            return _counted_in_kanji(number).translate(str.maketrans("一二三五十", "壱弐参伍拾"))
        case "ordinal":
            return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
        case "cardinalText" | "ordinalText" if number <= 12:
            return _WORDS[style].split()[number - 1]
    return str(number)


def _roman(number: int) -> str:
    letters = ""
    for letter, value in _ROMAN.items():
        times, number = divmod(number, value)
        letters += letter * times
    return letters


def _counted_in_kanji(number: int) -> str:
    places = zip(map(int, f"{number:04}"), ("千", "百", "十", ""), strict=True)
    return "".join(("" if digit == 1 and unit else _KANJI[digit]) + unit for digit, unit in places if digit)


@dataclass(frozen=True)
class Level:
    style: str = "decimal"
    pattern: str = ""
    """Such as "第%1条" or "%1.%2". For a bullet, the bullet."""
    start: int = 1
    all_decimal: bool = False
    restarts: bool = True
    font: str = ""


@dataclass
class Counter:
    """Where one list has got to, at each depth."""

    numbers: dict[int, int] = field(default_factory=dict)

    def restart(self, depth: int, at: int) -> None:
        self.numbers[depth] = at - 1

    def next(self, levels: Mapping[int, Level], depth: int) -> str:
        if (level := levels.get(depth)) is None:
            return ""
        for outer in levels:
            if outer < depth:
                self.numbers.setdefault(outer, levels[outer].start)
            elif outer > depth and levels[outer].restarts:
                self.numbers.pop(outer, None)
        self.numbers[depth] = self.numbers.get(depth, level.start - 1) + 1
        if level.style == "bullet":
            return bullet(level.pattern, level.font)

        def number(found: re.Match[str]) -> str:
            its = levels.get(at := int(found[1]) - 1, Level())
            return written(self.numbers.get(at, its.start), "decimal" if level.all_decimal else its.style)

        return re.sub(r"%([1-9])", number, level.pattern).strip()


_SLIDE_STYLES = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "arabicDb": "decimalFullWidth",
    "ea1": "japaneseCounting",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}


def _slide_number(scheme: str, value: int) -> str:
    """`scheme` is such as "alphaLcParenR"."""
    style = next((style for start, style in _SLIDE_STYLES.items() if scheme.startswith(start)), "decimal")
    return next((form for end, form in _PUNCTUATION.items() if scheme.endswith(end)), "{}").format(
        written(value, style)
    )


@dataclass
class SlideNumbering:
    """A list in a shape counts on until something else stands at its depth."""

    _counts: dict[int, tuple[tuple[str, int], int]] = field(default_factory=dict)

    def next(self, depth: int, scheme: str | None, start: int = 1) -> str:
        kind, count = self._counts.get(depth, (None, 0))
        self._counts = {outer: state for outer, state in self._counts.items() if outer < depth}
        if scheme is None:
            return ""
        self._counts[depth] = (scheme, start), count + 1 if kind == (scheme, start) else start
        return _slide_number(scheme, self._counts[depth][1])
