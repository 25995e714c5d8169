"""Answers as the terminal and JSON show them."""

from collections.abc import Mapping, Sequence
from typing import Any

from bot.cli.terminal import printable
from bot.features.answers import phrasing, written
from bot.features.answers.footnotes import Footnote, footnotes
from bot.wording import say
from graphs.answer.outcome import Answered, Citation, HandedOver
from graphs.answer.run import Run
from knowledge.language.text import Language
from knowledge.links import spelled_out
from knowledge.said import Said


def as_text(run: Run, help_links: Mapping[str, str]) -> str:
    language = run.question.language
    lines = [phrasing.lead_of(run)]
    if isinstance(run.outcome, Answered):
        lines += _answer_lines(run.outcome, language)
    if isinstance(run.outcome, HandedOver):
        if run.outcome.closest:
            lines += [*_quote_lines(footnotes(run.outcome.closest, language)), ""]
            lines += phrasing.still_open(run.outcome, language).splitlines()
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
        "citations": list(map(_cited, citations)),
        "closest": list(map(_cited, run.outcome.closest if isinstance(run.outcome, HandedOver) else ())),
        "unanswered": list(run.outcome.unanswered if isinstance(run.outcome, Answered | HandedOver) else ()),
        "retrieved": run.retrieved,
        "model_calls": run.usage.calls,
        "tokens": run.usage.tokens,
        "seconds": round(run.seconds, 3),
        "run": run.id,
    }


def _links(citation: Citation) -> list[dict[str, str]]:
    return [{"text": citation.quote[link.start : link.end], "url": link.url} for link in citation.links]


def _said(said: Said) -> dict[str, Any]:
    about = {"by": list(said.by), "on": said.on.isoformat(), "channel": said.channel}
    return {"shared" if said.is_file else "said": about}


def _cited(citation: Citation) -> dict[str, Any]:
    return (
        citation.evidence.model_dump(include={"document", "url", "title", "section", "replaced_by"}, exclude_none=True)
        | {"quote": citation.quote}
        | ({"withdrawn": True} if citation.evidence.is_withdrawn else {})
        | (_said(citation.evidence.said) if citation.evidence.said else {})
        | ({"links": _links(citation)} if citation.links else {})
    )


def _answer_lines(answer: Answered, language: Language) -> list[str]:
    still_open = ["", phrasing.still_open(answer, language)] if answer.unanswered else []
    if answer.is_quotation:
        return _quote_lines(footnotes(answer.citations, language, compare_dates=answer.has_rivals)) + still_open
    lines = []
    for line in written.lines_of(answer, language):
        lines += ["", line.heading] if line.heading else []
        lines += [" ".join(filter(None, [line.marker, line.text, line.marks])), *(f"  {each}" for each in line.working)]
    return [
        *lines,
        *written.notes_on(answer, language),
        *still_open,
        *_quote_lines(written.sources_of(answer, language)),
    ]


def _quote_lines(notes: Sequence[Footnote]) -> list[str]:
    lines = []
    for note in notes:
        lines += ["", note.label] if note.label else [""]
        quotes = (spelled_out(citation.quote, citation.links) for citation in note.citations)
        lines += (f"> {line}" for line in "\n…\n".join(quotes).splitlines())
        lines.append(f"[{note.number}] {' · '.join(filter(None, [note.name, note.url, *note.details]))}")
    return lines
