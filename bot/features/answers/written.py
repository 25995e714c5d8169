"""A written answer as lines and notes of plain text, for Slack and the terminal to lay out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bot.features.answers.footnotes import Footnote, marks, one_for_each_page, who_said
from bot.wording import say
from graphs.answer.outcome import Answered, Claim, Worked
from knowledge.language.text import Language, shorten
from knowledge.links import Link
from knowledge.said import Said

_SIGNS = {"add": " + ", "subtract": " − ", "multiply": " × ", "divide": " ÷ "}
_OWN_NUMBER = re.compile(r"^(?:(?:step |手順)?\d\d?(?:[.):]\s+|[．：）]\s*)|[①-⑳]\s*|[-•] )", re.IGNORECASE)
_MOST_LINKS = 5


@dataclass(frozen=True)
class Line:
    heading: str
    marker: str
    """A step's number or a bullet."""
    text: str
    """The model's Markdown."""
    marks: str
    """The numbers of its sources, where there is more than one source and the next line has others."""
    working: list[str]


def sources_of(answer: Answered, language: Language) -> list[Footnote]:
    return one_for_each_page(answer.citations, language, compare_dates=answer.has_rivals)


def lines_of(answer: Answered, language: Language) -> list[Line]:
    sources, lines, step = sources_of(answer, language), [], 0
    cited = [marks(claim.citations, sources) if len(sources) > 1 else "" for claim in answer.claims]
    is_a_procedure = sum(claim.is_step for claim in answer.claims) > 1
    for at, claim in enumerate(answer.claims):
        heading = claim.heading if claim.heading != (answer.claims[at - 1].heading if at else "") else ""
        is_step = claim.is_step and is_a_procedure
        step = (0 if heading else step) + is_step
        marker = f"{step}." if is_step else "•" if answer.is_summary and (at or heading) else ""
        text = _OWN_NUMBER.sub("", claim.text) if marker else claim.text or claim.citations[0].quote
        if _is_outdated(claim):
            text = say(language, "written.outdated", claim=text)
        said = _said_in(claim)
        if said and (heading or not at or said != _said_in(answer.claims[at - 1])):
            text = f"{who_said(said, language, 'lead')} {text}"
        shown = "" if cited[at + 1 : at + 2] == [cited[at]] else cited[at]
        lines.append(Line(heading, marker, text, shown, [_working(each, language) for each in claim.working]))
    return lines


def notes_on(answer: Answered, language: Language) -> Iterator[str]:
    """What the reader must know to weigh it."""
    if answer.sources_disagree:
        yield say(language, "answer.disagree")
    if answer.left_out:
        yield say(language, "written.left_out", count=answer.left_out)
    first = answer.citations[0].evidence
    if answer.is_summary and first.share_read and first.share_read < 1:
        percent = min(max(round(100 * first.share_read), 1), 99)
        yield say(language, "written.read_in_part", percent=percent, page=shorten(first.title, 200))


def links_of(answer: Answered) -> dict[str, Link]:
    """The documents' own links in the quotes, by their words. A summary would have too many to be of use."""
    found: dict[str, tuple[str, Link]] = {}
    for citation in () if answer.is_summary else answer.citations:
        for link in citation.links:
            found.setdefault(link.url, (shorten(" ".join(citation.quote[link.start : link.end].split()), 80), link))
    return dict(list(found.values())[:_MOST_LINKS])


def _said_in(claim: Claim) -> Said | None:
    """Who said it, if it rests on no page."""
    said = [citation.evidence.said for citation in claim.citations]
    return said[0] if all(said) else None


def _is_outdated(claim: Claim) -> bool:
    return all(citation.evidence.is_outdated for citation in claim.citations)


def _working(step: Worked, language: Language) -> str:
    if step.operation in _SIGNS:
        shown = f"{_SIGNS[step.operation].join(step.operands)} = {step.result}".replace("= ≈", "≈ ")
    else:
        today, *rules = step.operands
        shown = say(
            language,
            f"written.{step.operation}",
            today=today,
            rule=", ".join(rules),
            first=rules[0],
            last=rules[-1],
            result=step.result,
        )
    if step.holidays:
        return say(language, "written.working_holidays", working=shown, place=step.holidays)
    return say(language, "written.working_days" if step.skips_weekends else "written.working", working=shown)
