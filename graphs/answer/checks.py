"""What code verifies before any model's words are shown."""

import re
from collections.abc import Sequence
from datetime import date

from graphs.answer.fault import Code, Fault
from graphs.answer.outcome import Citation, Claim, NeedsDetail, Worked
from graphs.answer.question import Question
from graphs.answer.reasoner import DraftedClaim
from graphs.answer.sums import CannotCalculate
from graphs.answer.working import Calculator
from graphs.checks.quotes import find_quote
from graphs.checks.values import unsourced_addresses, unsourced_figures, unsourced_values
from knowledge.evidence import Evidence
from knowledge.language.names import has_name, known_names, mentions, written_names
from knowledge.language.text import fold, reading_length, sentence_spans
from knowledge.links import spelled_out

RESULT = "{result}"

_CODES: dict[str, Code] = {"number": "unsourced_number", "link": "unsourced_link", "name": "unsourced_name"}
_LOOK_AT = {"number": " (compare its unit, its bound and what it is for)", "link": "", "name": ""}
_LONGEST_QUESTION_BACK = 200
_LONGEST_HEADING = 80
# A clause that takes something for granted, as in "Since payroll has moved, have you signed in?".
_PRESUMES = re.compile(
    r"\b(?:since|because|given that|now that|did you know|are you aware)\b|^as\b|;|ので|ため、|ですが、|ますが、"
    r"|ご存[じ知]"
)


def check_claim(
    drafted: DraftedClaim, evidence: dict[str, Evidence], question: Question, today: date, holidays: str | None = None
) -> Claim | list[Fault]:
    citations, faults = [], []
    for support in drafted.supports:
        source = evidence.get(support.evidence_id)
        if source is None:
            faults.append(Fault("unknown_id", f"There is no evidence {support.evidence_id}."))
        elif quote := find_quote(support.quote, source.text):
            citations.append(Citation(evidence=source, quote=quote))
        else:
            faults.append(Fault("false_quote", f"{support.evidence_id} does not say: {support.quote}"))
    if faults or not citations:
        return faults or [Fault("no_quote", f"This has no quote: {drafted.text}")]
    # Only the quotes count for a figure, since one elsewhere in the passage may be about something else.
    quoted = "\n".join(f"{_stated_above(citation.evidence)}\n{citation.quote}" for citation in citations)
    asked = "\n".join(question.own_words)
    try:
        working = Calculator(quoted, asked, today, question.language, holidays).carry_out(drafted.working)
        text = _with_result(drafted.text, working)
    except CannotCalculate as error:
        return [Fault("bad_working", f"{error} In: {drafted.text}")]
    heading = drafted.heading if len(drafted.heading) <= _LONGEST_HEADING else ""
    claim = Claim(
        text=text,
        citations=tuple(dict.fromkeys(citations)),
        heading=heading,
        is_step=drafted.role == "step",
        working=working,
    )
    if _unsourced(heading, claim, quoted, ""):  # The claim can stand without it.
        claim = claim.model_copy(update={"heading": ""})
    return _unsourced(text, claim, quoted, asked) or claim


def question_back(written: str | None, question: Question, evidence: Sequence[Evidence] = ()) -> NeedsDetail:
    """The model's words if they are one question, with nothing new that could pass for a fact; otherwise our own."""
    written = (written or "").strip()
    said = "\n".join([*(turn.text for turn in question.history), question.text])
    known = "\n".join([said, *(f"{item.heading}\n{item.text}" for item in evidence)])
    translated = [name for each, name in known_names(written).items() if mentions(known, each)]
    is_sound = (
        len(sentence_spans(written)) == 1
        and reading_length(written) <= _LONGEST_QUESTION_BACK
        and written.endswith(("?", "？", "か。", "教えてください。"))
        and not _PRESUMES.search(fold(written))
        and not unsourced_addresses(written, "")
        and not unsourced_figures(written, said)
        and all(has_name(f"{known}\n{' '.join(translated)}", name) for name in written_names(written))
    )
    return NeedsDetail(question=written if is_sound else None)


def _stated_above(evidence: Evidence) -> str:
    """A thread's heading is what someone asked, and a figure in it may be the very thing that they had wrong."""
    return "" if evidence.said and not evidence.said.is_file else evidence.heading


def _with_result(text: str, working: Sequence[Worked]) -> str:
    if RESULT in text and not working:
        raise CannotCalculate(f"{RESULT} needs a working.")
    return text.replace(RESULT, working[-1].result) if working else text


def _unsourced(text: str, claim: Claim, quoted: str, asked: str) -> list[Fault]:
    passages = [citation.evidence for citation in claim.citations]
    context = "\n".join(spelled_out(item.text, item.links) for item in passages)
    # A claim may say when its page is from, and use what code has worked out.
    dates = [
        f"{item.dated or ''}\n{item.edition.date}\n{item.replaced_by or ''}" for item in passages if item.edition.date
    ]
    worked = [each for step in claim.working for each in (*step.operands, step.result)]
    stated = text
    for item in passages:
        stated = stated.replace(item.dated.isoformat(), "") if item.dated else stated
    found = unsourced_values(stated, "\n".join([quoted, *worked]), asked=asked, context=context)
    found = [each for each in found if not (each.kind == "number" and _dates_the_page(each.written, stated, dates))]
    return [
        Fault(code, f"The quotes do not give {', '.join(written)} as this does{_LOOK_AT[kind]}: {text}")
        for kind, code in _CODES.items()
        if (written := [f"“{each.written}”" for each in found if each.kind == kind])
    ]


def _dates_the_page(written: str, text: str, dates: Sequence[str]) -> bool:
    """As in "the 2022 policy". A page's date is no source for a deadline."""
    names_a_page = re.search(
        r"polic|page|version|edition|dated|updated|effective|版|規[程則定]|資料|ページ|改[定訂正]", fold(text)
    )
    return bool(dates and names_a_page and re.search(r"(?:19|20)\d\d", written)) and not unsourced_figures(
        written, "\n".join(dates)
    )
