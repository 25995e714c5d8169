"""An answer's claims, quotes and sources as blocks."""

from bot.features.answers import phrasing
from bot.slack.blocks import Block, context, sections
from bot.slack.markup import escape, from_markdown, link, quoted, with_links, with_own_links
from graphs.answer.outcome import Answered, Citation
from knowledge.language.text import Language, shorten

_SHORT_QUOTE = 400


def answer_blocks(answer: Answered, language: Language) -> list[Block]:
    lead = escape(phrasing.lead(answer, language))
    numbered = list(enumerate(answer.citations, 1))
    blocks = context(lead) if answer.is_quotation else sections(lead)
    if answer.is_quotation:
        for number, citation in numbered:
            blocks += sections(quoted(_quote(citation)))
            blocks += context(_source(number, citation, answer, language))
        return blocks
    claims = []
    for claim in answer.claims:
        marks = "".join(f"[{number}]" for number, citation in numbered if citation in claim.citations)
        text = from_markdown(claim.text)
        claims.append(f"{text}\n{marks}" if text.endswith("```") else f"{text} {marks}")
    blocks += sections("\n".join(claims))
    for number, citation in numbered:
        quote = " ".join(with_own_links(shorten(citation.quote, _SHORT_QUOTE), citation.links).split())
        blocks += context(f"{_source(number, citation, answer, language)}\n“{quote}”")
    return blocks


def answer_text(answer: Answered) -> str:
    """Without its sources: for a notification, or for an expert to edit."""
    return "\n".join(claim.text or claim.citations[0].quote for claim in answer.claims)


def _quote(citation: Citation) -> str:
    if citation.evidence.confirmed_by:
        return with_links(citation.quote)
    return with_own_links(citation.quote, citation.links)


def _source(number: int, citation: Citation, answer: Answered, language: Language) -> str:
    evidence = citation.evidence
    parts = [
        f"[{number}] {link(evidence.url, shorten(evidence.heading, 200))}",
        "" if evidence.url else escape(evidence.document or ""),
        escape(phrasing.source_detail(answer, evidence, language)),
    ]
    return " · ".join(filter(None, parts))
