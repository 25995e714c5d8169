"""Where the models' direct answers differ. Code does this, so no answer is sent on and nobody waits for it."""

import re
from collections.abc import Callable, Mapping
from itertools import combinations

from graphs.checks.numbers import numbers_in
from graphs.compare.outcome import Difference
from knowledge.language.terms import terms
from knowledge.language.text import fold, sentence_spans, shorten

_VERDICT = re.compile(r"\W*(?:(?P<yes>yes\b|はい)|(?P<no>no(?=[,.:;!—]|\s-)|いいえ))")
# A capital that opens a sentence makes a name only if the word is the subject, or stands alone.
_NAME = re.compile(r"(?<=[\w,;:] )[A-Z][\w+#-]+|\b[A-Z][\w+#-]+(?= (?:is|was|has|[A-Z])|[.,]|$)|[ァ-ヺー]{3,}")
_LITTLE_IN_COMMON = 0.2


def main_difference(question: str, answers: Mapping[str, str]) -> Difference | None:
    """Each model was asked to open with its direct answer, so the openings are compared."""
    openings = {name: _opening(text) for name, text in answers.items()}
    verdicts = {name: found for name, text in openings.items() if (found := _VERDICT.match(fold(text)))}
    if len({found.lastgroup for found in verdicts.values()}) > 1:
        return Difference(
            about="verdict", positions={name: found["yes"] or found["no"] for name, found in verdicts.items()}
        )
    if figures := _conflicting(_figures, question, openings, answers):
        return Difference(about="figures", positions=figures)
    if names := _conflicting(_names, question, openings, answers):
        return Difference(about="names", positions=names)
    if any(_overlap(question, *pair) < _LITTLE_IN_COMMON for pair in combinations(answers.values(), 2)):
        return Difference(about="substance", positions={name: shorten(text, 100) for name, text in openings.items()})
    return None


def _opening(answer: str) -> str:
    """The first sentence, and the next too after a bare "Yes."."""
    text = re.sub(r"[*_`]|^#+ .*", "", answer, flags=re.MULTILINE)
    ends = [end for _, end in sentence_spans(text)]
    return text[: next((end for end in ends if end > 6), len(text))].strip()


def _conflicting(
    extract: Callable[[str], set[str]], question: str, openings: Mapping[str, str], answers: Mapping[str, str]
) -> dict[str, str]:
    """Two answers conflict if each opens with something that the other never mentions."""
    stated = {name: extract(text) - extract(question) for name, text in openings.items()}
    whole = {name: extract(text) for name, text in answers.items()}
    if any(stated[one] - whole[other] and stated[other] - whole[one] for one, other in combinations(stated, 2)):
        return {name: " / ".join(sorted(found)) for name, found in stated.items() if found}
    return {}


def _figures(text: str) -> set[str]:
    return {f"{number.normalize():f}" for number in numbers_in(text)}


def _names(text: str) -> set[str]:
    return {name for name in _NAME.findall(text) if terms(name) and name not in ("Yes", "No")}


def _overlap(question: str, one: str, other: str) -> float:
    first, second = (set(terms(text)) - set(terms(question)) for text in (one, other))
    return len(first & second) / min(len(first), len(second)) if first and second else 1
