"""An answer's claims, quotes and sources as blocks."""

from bot.features.answers import phrasing
from bot.slack.blocks import Block, context, sections
from bot.slack.markup import escape, from_markdown, link, quoted, with_links
from graphs.answer.outcome import Answered, Citation
from knowledge.language.text import Language, shorten

_SHORT_QUOTE = 400


def answer_blocks(answer: Answered, language: Language) -> list[Block]:
    lead = escape(phrasing.lead(answer, language))
    numbered = list(enumerate(answer.citations, 1))
    blocks = context(lead) if answer.is_quotation else sections(lead)
    if answer.is_quotation:
        for number, citation in numbered:
            as_markup = with_links if citation.evidence.confirmed_by else escape
            blocks += sections(quoted(as_markup(citation.quote)))
            blocks += context(_source(number, citation, answer, language))
        return blocks
    claims = []
    for claim in answer.claims:
        marks = "".join(f"[{number}]" for number, citation in numbered if citation in claim.citations)
        text = from_markdown(claim.text)
        claims.append(f"{text}\n{marks}" if text.endswith("```") else f"{text} {marks}")
    blocks += sections("\n".join(claims))
    for number, citation in numbered:
        quote = escape(shorten(" ".join(citation.quote.split()), _SHORT_QUOTE))
        blocks += context(f"{_source(number, citation, answer, language)}\n“{quote}”")
    return blocks


def answer_text(answer: Answered) -> str:
    """Without its sources: for a notification, or for an expert to edit."""
    return "\n".join(claim.text or claim.citations[0].quote for claim in answer.claims)


def _source(number: int, citation: Citation, answer: Answered, language: Language) -> str:
    evidence = citation.evidence
    parts = [
        f"[{number}] {link(evidence.url, shorten(evidence.heading, 200))}",
        "" if evidence.url else escape(evidence.document or ""),
        escape(phrasing.source_detail(answer, evidence, language)),
    ]
    return " · ".join(filter(None, parts))
