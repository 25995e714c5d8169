"""An answer's claims, quotes and sources as blocks."""

from collections.abc import Sequence

from bot.features.answers import phrasing
from bot.features.answers.footnotes import Footnote, footnotes, marks
from bot.slack.blocks import Block, context, sections
from bot.slack.markup import escape, from_markdown, link, quoted, with_links, with_own_links
from graphs.answer.outcome import Answered, Citation
from knowledge.language.text import Language, shorten

_SHORT_QUOTE = 400


def answer_blocks(answer: Answered, language: Language) -> list[Block]:
    lead = escape(phrasing.lead(answer, language))
    notes = footnotes(answer.citations, language, compare_dates=answer.has_rivals)
    still_open = sections(escape(phrasing.still_open(answer, language)))
    if answer.is_quotation:
        return context(lead) + quote_blocks(notes) + still_open
    claims = []
    for claim in answer.claims:
        text, cited = from_markdown(claim.text), marks(claim.citations, notes)
        claims.append(f"{text}\n{cited}" if text.endswith("```") else f"{text} {cited}")
    blocks = sections(lead) + sections("\n".join(claims)) + still_open
    for note in notes:
        quotes = (with_own_links(shorten(each.quote, _SHORT_QUOTE), each.links) for each in note.citations)
        lines = [escape(note.label), _source(note), *(f"“{' '.join(quote.split())}”" for quote in quotes)]
        blocks += context("\n".join(filter(None, lines)))
    return blocks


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
