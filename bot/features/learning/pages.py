"""The pages that an answer of the bot's was quoted from, one of which a saved answer may correct."""

from collections.abc import Sequence

from sqlalchemy import select

from graphs.answer.outcome import Answered
from graphs.answer.run import Run
from knowledge.audience import Audience
from knowledge.corrected import CorrectedPage
from knowledge.index.tables import documents
from knowledge.learned.answers import LearnedAnswer, LearnedAnswers
from knowledge.sources.source import Source
from knowledge.store.database import Database


def cited_pages(run: Run | None, reader: Audience) -> list[CorrectedPage]:
    """The leading one first."""
    pages: dict[str, CorrectedPage] = {}
    for citation in run.outcome.citations if run and isinstance(run.outcome, Answered) else ():
        page = citation.evidence
        # Not a thread: a correction keeps the words that it corrects, beyond their retention and any erasure.
        if page.tool == "documents" and page.document and not page.said and reader.may_read(page.label):
            found = CorrectedPage(
                label=page.label, document=page.document, title=page.heading, url=page.url, quote=citation.quote
            )
            pages.setdefault(page.document, found)
    return list(pages.values())


def cited_saved_answer(run: Run, learned: LearnedAnswers) -> LearnedAnswer | None:
    """The one that the answer led with."""
    leading = run.outcome.citations[:1] if isinstance(run.outcome, Answered) else []
    cited = {(each.evidence.title, each.evidence.label) for each in leading if each.evidence.tool == "learned"}
    return next((saved for saved in learned.all() if (saved.question, saved.label) in cited), None) if cited else None


def digest_now(database: Database, sources: Sequence[Source], page: CorrectedPage) -> str:
    """Empty if the page is gone."""
    names = [source.name for source in sources if source.label == page.label]
    this = documents.c.path == page.document, documents.c.source.in_(names)
    with database.transaction() as sql:
        return " ".join(sql.scalars(select(documents.c.digest).where(*this).order_by(documents.c.source)))


def as_of_now(database: Database, sources: Sequence[Source], page: CorrectedPage | None) -> CorrectedPage | None:
    return page and page.model_copy(update={"digest": digest_now(database, sources, page)})
