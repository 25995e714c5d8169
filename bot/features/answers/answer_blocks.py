"""An answer's claims, quotes and sources as blocks."""

from collections.abc import Iterator, Sequence

from bot.features.answers import phrasing, written
from bot.features.answers.footnotes import Footnote, footnotes
from bot.slack.blocks import Block, context, sections
from bot.slack.markup import bold, escape, from_markdown, link, quoted, with_links, with_own_links
from bot.wording import say
from graphs.answer.outcome import Answered, Citation
from knowledge.language.text import Language, shorten
from knowledge.links import Link

_SHORT_QUOTE = 400


def answer_blocks(answer: Answered, language: Language, *, with_quotes: bool = True) -> list[Block]:
    """A written answer's quotes may be left to a button."""
    lead = escape(phrasing.lead(answer, language))
    still_open = sections(escape(phrasing.still_open(answer, language)))
    if answer.is_quotation:
        notes = footnotes(answer.citations, language, compare_dates=answer.has_rivals)
        return context(lead) + quote_blocks(notes) + still_open
    blocks = sections(lead)
    lines: list[str] = []
    for line in written.lines_of(answer, language):
        text = " ".join(filter(None, [line.marker, from_markdown(line.text)]))
        lines += [("\n" if lines else "") + bold(escape(line.heading))] if line.heading else []
        lines.append(f"{text}\n{line.marks}".strip() if text.endswith("```") else f"{text} {line.marks}".strip())
        if line.working:
            blocks += sections("\n".join(lines)) + context(escape("\n".join(line.working)))
            lines = []
    blocks += sections("\n".join(lines))
    if links := [
        with_own_links(words, [Link(0, len(words), own.url)]) for words, own in written.links_of(answer).items()
    ]:
        blocks += sections(say(language, "written.links", links=" · ".join(links)))
    blocks += sections(escape("\n".join(written.notes_on(answer, language)))) + still_open
    return blocks + context("\n".join(_sources(written.sources_of(answer, language), language, with_quotes)))


def _sources(notes: Sequence[Footnote], language: Language, with_quotes: bool) -> Iterator[str]:
    for note in notes:
        yield (
            _source(note)
            if len(notes) > 1
            else say(language, "written.source", source=_source(note).removeprefix("[1] "))
        )
        for citation in (each for each in note.citations if with_quotes and not each.evidence.is_reply):
            yield f"“{' '.join(with_own_links(shorten(citation.quote, _SHORT_QUOTE), citation.links).split())}”"


def quote_blocks(notes: Sequence[Footnote]) -> list[Block]:
    blocks = []
    for note in notes:
        blocks += context(escape(note.label))
        for citation in note.citations:
            blocks += sections(quoted(_quote(citation)))
        blocks += context(_source(note))
    return blocks


def answer_text(answer: Answered) -> str:
    """Without its sources: for a notification, or for an expert to edit."""
    claims = (claim for claim in answer.claims if not claim.citations[0].is_runner_up)
    return "\n".join(claim.text or claim.citations[0].quote for claim in claims)


def _quote(citation: Citation) -> str:
    if citation.evidence.confirmed_by:
        return with_links(citation.quote)
    return with_own_links(citation.quote, citation.links)


def _source(note: Footnote) -> str:
    return " · ".join([f"[{note.number}] {link(note.url, shorten(note.name, 200))}", *map(escape, note.details)])
