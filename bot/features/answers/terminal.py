"""Answers as the terminal and JSON show them."""

from collections.abc import Mapping
from typing import Any

from bot.cli.terminal import printable
from bot.features.answers import phrasing
from bot.wording import say
from graphs.answer.outcome import Answered, Citation, HandedOver
from graphs.answer.run import Run
from knowledge.language.text import Language
from knowledge.links import spelled_out


def as_text(run: Run, help_links: Mapping[str, str]) -> str:
    language = run.question.language
    lines = [phrasing.lead_of(run)]
    if isinstance(run.outcome, Answered):
        lines += _answer_lines(run.outcome, language)
    if isinstance(run.outcome, HandedOver):
        lines.append(say(language, "answer.nobody_told"))
        if links := ", ".join(f"{name} ({url})" for name, url in help_links.items()):
            lines.append(say(language, "answer.help_links", links=links))
    return printable("\n".join([*lines, *phrasing.caveats(run)]).strip())


def as_json(run: Run, help_links: Mapping[str, str]) -> dict[str, Any]:
    citations = run.outcome.citations if isinstance(run.outcome, Answered) else []
    return {
        "id": run.id,
        "outcome": run.outcome.kind,
        "text": as_text(run, help_links),
        "citations": [
            citation.evidence.model_dump(include={"document", "url", "title", "section"}, exclude_none=True)
            | {"quote": citation.quote}
            | ({"links": _links(citation)} if citation.links else {})
            for citation in citations
        ],
        "retrieved": run.retrieved,
        "model_calls": run.usage.calls,
        "tokens": run.usage.tokens,
        "seconds": round(run.seconds, 3),
        "run": run.id,
    }


def _links(citation: Citation) -> list[dict[str, str]]:
    return [{"text": citation.quote[link.start : link.end], "url": link.url} for link in citation.links]


def _answer_lines(answer: Answered, language: Language) -> list[str]:
    citations = answer.citations
    lines = [
        f"{claim.text} {''.join(f'[{citations.index(citation) + 1}]' for citation in claim.citations)}"
        for claim in answer.claims
        if claim.text
    ]
    for number, citation in enumerate(citations, 1):
        evidence = citation.evidence
        detail = phrasing.source_detail(answer, evidence, language)
        about = (evidence.heading, evidence.url or evidence.document, detail)
        lines += ["", *(f"> {line}" for line in spelled_out(citation.quote, citation.links).splitlines())]
        lines.append(f"[{number}] {' · '.join(part for part in about if part)}")
    return lines
