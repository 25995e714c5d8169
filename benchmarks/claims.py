"""The checks in code on honest and false claims, with no judge behind them.

python -m benchmarks.claims CASES.jsonl       each line has id, question, source, claim, supported and kind
"""

import sys
import time
from pathlib import Path

from pydantic import BaseModel

from bot.cli.json_lines import read_json_lines
from graphs.answer.checks import check_claim
from graphs.answer.question import Question
from graphs.answer.reasoner import DraftedClaim, Support
from knowledge.audience import STAFF
from knowledge.evidence import Evidence
from knowledge.store.schema import now


class Case(BaseModel):
    id: str
    question: str
    source: str
    claim: str
    supported: bool
    kind: str = ""


def objections(case: Case) -> list[str]:
    """The claim quotes the whole source. Empty if it would be posted."""
    claim = DraftedClaim(case.claim, [Support("e1", case.source)])
    evidence = {"e1": Evidence(title="", text=case.source)}
    checked = check_claim(claim, evidence, Question(text=case.question, audience=STAFF), now().date())
    return [fault.critique for fault in checked] if isinstance(checked, list) else []


def main() -> None:
    cases = list(read_json_lines(Path(sys.argv[1]), Case))
    right = {True: 0, False: 0}
    started = time.process_time()
    for case in cases:
        found = objections(case)
        is_right = case.supported != bool(found)
        right[case.supported] += is_right
        print(case.id, "right" if is_right else "WRONG", "stopped" if found else "posted", case.kind, *found, sep="\t")
    honest = sum(case.supported for case in cases)
    print(f"Honest claims posted: {right[True]} of {honest}")
    print(f"False claims stopped: {right[False]} of {len(cases) - honest}")
    print(f"CPU time a claim: {(time.process_time() - started) / len(cases) * 1000:.1f} ms")


if __name__ == "__main__":
    main()
