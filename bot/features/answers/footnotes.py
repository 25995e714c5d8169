"""A reply's quotes in order, grouped so that each source is named once. Slack and the terminal lay these out."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.wording import day, say
from graphs.answer.outcome import Citation
from knowledge.evidence import Evidence
from knowledge.language.text import Language, shorten
from knowledge.said import Said


@dataclass(frozen=True)
class Footnote:
    label: str
    """What stands above its quotes, if anything."""
    citations: list[Citation]
    number: int
    """One for each page."""
    name: str
    """The page and section; the section alone when the page has been named."""
    url: str | None
    details: list[str]


def footnotes(citations: Sequence[Citation], language: Language, *, compare_dates: bool = False) -> list[Footnote]:
    pages = list(dict.fromkeys(citation.evidence.page for citation in citations))
    has_answer = not all(citation.is_runner_up for citation in citations)
    compare_dates |= any(citation.evidence.replaced_by for citation in citations)
    notes: dict[object, Footnote] = {}
    last_label = ""
    labels = [_label(citation, language, has_answer) for citation in citations]
    # Under each label, a page's quotes stand together.
    in_order = sorted(
        zip(citations, labels, strict=True),
        key=lambda pair: (labels.index(pair[1]), pages.index(pair[0].evidence.page)),
    )
    pages = list(dict.fromkeys(citation.evidence.page for citation, _ in in_order))
    for citation, label in in_order:
        evidence = citation.evidence
        number = pages.index(evidence.page) + 1
        if (key := (number, evidence.section, evidence.said, label)) in notes:
            notes[key].citations.append(citation)
            notes[key].citations.sort(key=lambda each: each.evidence.position or 0)
            continue
        if any(note.number == number for note in notes.values()) and not evidence.said:
            name, details = evidence.section or say(language, "answer.same_page"), []
        else:
            name, details = evidence.heading, _details(evidence, language, compare_dates)
        notes[key] = Footnote("" if label == last_label else label, [citation], number, name, evidence.url, details)
        last_label = label
    return list(notes.values())


def one_for_each_page(citations: Sequence[Citation], language: Language, *, compare_dates: bool) -> list[Footnote]:
    """For a written answer, whose quotes are not shown beside it."""
    pages: dict[object, list[Citation]] = {}
    for citation in citations:
        pages.setdefault(citation.evidence.page, []).append(citation)
    compare_dates |= any(citation.evidence.is_outdated for citation in citations)
    notes = []
    for number, cited in enumerate(pages.values(), 1):
        first = cited[0].evidence
        details = _details(first, language, compare_dates)
        others = (who_said(each.evidence.said, language) for each in cited if each.evidence.said)
        details = list(dict.fromkeys([*details, *others]))
        if first.is_corrected:
            details.append(say(language, "answer.was_corrected_note"))
        elif first.replaced_by:
            details.append(say(language, "written.replaced", newer=shorten(first.replaced_by, 200)))
        elif first.is_withdrawn:
            details.append(say(language, "written.withdrawn"))
        is_one_section = len({each.evidence.section for each in cited}) == 1
        notes.append(Footnote("", cited, number, first.heading if is_one_section else first.title, first.url, details))
    return notes


def marks(cited: Sequence[Citation], notes: Sequence[Footnote]) -> str:
    numbers = {note.number for note in notes if any(citation in cited for citation in note.citations)}
    return "".join(f"[{number}]" for number in sorted(numbers))


def who_said(said: Said, language: Language, phrase: str = "note") -> str:
    people = say(language, "answer.between_names").join(said.by)
    key = f"answer.{'shared' if said.is_file else 'said'}_{phrase}"
    return say(language, key, people=people, channel=said.channel, date=day(language, said.on))


def _label(citation: Citation, language: Language, has_answer: bool) -> str:
    if citation.evidence.is_corrected:
        return say(language, "answer.was_corrected")
    if citation.evidence.replaced_by:
        return say(language, "answer.older", newer=shorten(citation.evidence.replaced_by, 200))
    if citation.evidence.is_withdrawn:
        return say(language, "answer.withdrawn")
    is_extra = citation.is_runner_up and has_answer
    if citation.part:
        return say(language, "answer.part_may_help" if is_extra else "answer.part", part=shorten(citation.part, 150))
    if citation.is_runner_up and citation.evidence.said:
        return say(language, "answer.also_shared" if citation.evidence.said.is_file else "answer.also_said")
    return say(language, "answer.may_help") if is_extra else ""


def _details(evidence: Evidence, language: Language, compare_dates: bool) -> list[str]:
    """Where it is, if it has no link; who confirmed it; and its date where the reader has to weigh it."""
    details = ["" if evidence.url else evidence.document or ""]
    if evidence.said:
        details.append(who_said(evidence.said, language))
    elif evidence.dated and evidence.confirmed_by:
        details.append(
            say(language, "answer.confirmed", person=evidence.confirmed_by, date=day(language, evidence.dated))
        )
    elif evidence.dated and compare_dates:
        is_in_words = evidence.edition.date not in ("", evidence.dated.isoformat())  # Perhaps only "April 2026".
        details.append(evidence.edition.date if is_in_words else day(language, evidence.dated))
    if page := evidence.corrects:
        details.append(say(language, "answer.corrects_changed" if page.has_changed else "answer.corrects"))
    return list(filter(None, details))
