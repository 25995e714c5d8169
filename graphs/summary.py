"""Summarises a thread or a file. Each point stands on a quote, and is checked like any other claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from graphs.answer import prompts
from graphs.answer.outcome import Citation, Claim
from graphs.checks.quotes import find_quote
from graphs.checks.values import unsourced_values
from graphs.llm.gateway import DATA_ONLY, Form, Gateway
from knowledge.evidence import Evidence
from knowledge.language.text import LANGUAGE_NAMES, Language, estimate_tokens

_ROOM = 24_000  # Tokens.
_MOST_POINTS = 12
_LEAST_FAITHFUL = 7

_SUMMARISE = f"""Summarise these messages, or these passages of a file, for a colleague who has not read them, in the
language given and as their request asks. Write up to eight points of one sentence each: what was decided first, then
who does what, then what is still open. If a later message changes an earlier one, give the later. Say who said a thing
where that matters, and add nothing of your own. Each point has the quotes that prove it, copied letter for letter and
untranslated. Every figure, date, name and address in a point must stand in its quotes or be the "source" of one.
{DATA_ONLY}"""


class Point(Form):
    quotes: list[prompts.Quote]
    text: str


class Summarising(Form):
    points: list[Point]


@dataclass(frozen=True)
class Summary:
    points: Sequence[Claim]
    dropped: int
    """Points that failed a check."""
    unread: int
    """Pieces from the middle that there was no room for."""


def summarise(gateway: Gateway, run_id: str, request: str, pieces: Sequence[Evidence], language: Language) -> Summary:
    """Raises ModelUnavailable."""
    read = {f"e{number}": piece for number, piece in enumerate(_fitting(pieces), 1)}
    shown = [{"id": name, "source": piece.heading, "text": piece.text} for name, piece in read.items()]
    content = {"evidence": shown, "request": request, "language": LANGUAGE_NAMES[language]}
    written = gateway.ask(run_id, "main", Summarising, _SUMMARISE, content).points[:_MOST_POINTS]
    checked = [claim for point in written if (claim := _checked(point, read))]
    upheld = _upheld(gateway, run_id, request, checked, read) if checked else []
    return Summary(upheld, len(written) - len(upheld), len(pieces) - len(read))


def _fitting(pieces: Sequence[Evidence]) -> list[Evidence]:
    """The opening says what it is about, and the end what came of it."""
    room, last = _ROOM - estimate_tokens(pieces[0].text), []
    for piece in reversed(pieces[1:]):
        if (room := room - estimate_tokens(piece.heading + piece.text) - 10) < 0:
            break
        last.append(piece)
    return [pieces[0], *reversed(last)]


def _checked(point: Point, read: dict[str, Evidence]) -> Claim | None:
    citations = []
    for each in point.quotes:
        source = read.get(each.evidence_id)
        if not source or not (quote := find_quote(each.quote, source.text)):
            return None
        citations.append(Citation(evidence=source, quote=quote))
    quoted = "\n".join(f"{each.evidence.heading}\n{each.quote}" for each in citations)
    around = "\n".join(each.evidence.text for each in citations)
    if not citations or not point.text.strip() or unsourced_values(point.text, quoted, context=around):
        return None
    return Claim(text=point.text.strip(), citations=tuple(citations))


def _upheld(gateway: Gateway, run_id: str, request: str, claims: list[Claim], read: dict[str, Evidence]) -> list[Claim]:
    """The judge reads everything, since a later message may take back the one that is quoted."""
    names = {piece: name for name, piece in read.items()}
    content = {
        "question": request,
        "passages": [{"id": name, "source": piece.heading, "text": piece.text} for name, piece in read.items()],
        "claims": [
            {"number": number, "text": claim.text, "passages": [names[each.evidence] for each in claim.citations]}
            for number, claim in enumerate(claims, 1)
        ],
    }
    verdict = gateway.ask(run_id, "fast", prompts.Judging, prompts.JUDGE, content)
    if min(verdict.faithfulness, verdict.no_invention) < _LEAST_FAITHFUL:
        return []
    return [claim for number, claim in enumerate(claims, 1) if number not in verdict.unsupported_claims]
