"""The number check on answers that people marked as supported: as written, and with one number changed.

python -m benchmarks.quality_numbers ragtruth-qa/cases.jsonl
"""

import random
import re
import sys
from pathlib import Path

from benchmarks.quality import shown
from bot.cli.json_lines import read_json_lines
from graphs.checks.values import unsourced_figures
from graphs.evaluation.figures import Rate
from graphs.evaluation.marking import LabelledAnswer

_FIGURE = re.compile(r"(?<![\d.,])\d+(?![.,]?\d)")
_LABEL_BEFORE = re.compile(r"\b(?:passages?|steps?)(?: \d,?| and| &)* $", re.IGNORECASE)


def facts(answer: str, source: str) -> list[re.Match[str]]:
    """Whole numbers that the source has too, apart from list markers and the labels of passages and steps."""
    sourced = set(_FIGURE.findall(source))
    return [
        figure
        for figure in _FIGURE.finditer(answer)
        for before in [answer[: figure.start()].rpartition("\n")[2]]
        if figure[0] in sourced
        and not _LABEL_BEFORE.search(before)
        and (before.strip() or answer[figure.end() : figure.end() + 1] not in ".)")
    ]


def main() -> None:
    chance = random.Random(0)
    rejected, near, any_other = [], [], []
    for case in read_json_lines(Path(sys.argv[1]), LabelledAnswer):
        if not case.supported:
            continue
        source = "\n".join(case.passages)
        already = unsourced_figures(case.answer, source)
        rejected.append(bool(already))
        for _ in range(20 if (figures := facts(case.answer, source)) and not already else 0):
            figure = chance.choice(figures)
            value = int(figure[0])
            for caught, changed in ((near, value + 1), (any_other, value + chance.randint(1, max(value, 100)))):
                answer = f"{case.answer[: figure.start()]}{changed}{case.answer[figure.end() :]}"
                caught.append(bool(unsourced_figures(answer, source)))
    print(f"Supported answers rejected: {sum(rejected)} of {len(rejected)}, {shown(Rate.of(rejected))}%")
    print(f"Answers with a sourced number, each changed 20 times: {len(near) // 20}")
    print(f"Rejected when it is raised by a random amount: {Rate.of(any_other).percent}%")
    print(f"Rejected when it is raised by one: {Rate.of(near).percent}%")


if __name__ == "__main__":
    main()
