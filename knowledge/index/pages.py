"""Reads the whole page that a passage was found in."""

from sqlalchemy import select

from knowledge.audience import Audience
from knowledge.evidence import Evidence
from knowledge.index.in_force import still_allowed
from knowledge.index.search import DocumentIndex
from knowledge.index.tables import chunks, documents
from knowledge.links import resolved
from knowledge.sources.mirror import address_of, may_answer


def page_of(index: DocumentIndex, audience: Audience, found: Evidence) -> list[Evidence]:
    """Its passages in order, each with the score of `found`. Empty if the page has changed or gone since the search."""
    sources = {each.name: each for each in index.sources if each.label == found.label and audience.may_read(each.label)}
    wanted = select(documents.c.id, documents.c.source, address_of(documents)).where(
        documents.c.source.in_(sources), documents.c.path == found.document, documents.c.title == found.title
    )
    if found.position is None or not found.document or not still_allowed(index.database, index.sources, [found]):
        return []
    with index.database.transaction() as sql:
        for document, name, own_address in sql.execute(wanted.where(may_answer(sources.values(), documents))).all():
            passages = select(chunks.c.section, chunks.c.anchor, chunks.c.text, chunks.c.links, chunks.c.said)
            rows = sql.execute(passages.where(chunks.c.document_id == document).order_by(chunks.c.id)).all()
            # Two folders may have a file of one name.
            if found.position < len(rows) and found.text.startswith(rows[found.position].text):
                address = sources[name].link(found.document, "", own_address)
                return [
                    found.model_copy(
                        update={
                            "section": row.section,
                            "text": row.text,
                            "url": sources[name].link(found.document, row.anchor, own_address),
                            "links": resolved(row.links, address),
                            "said": row.said,
                            "position": position,
                            "is_sequel": False,
                        }
                    )
                    for position, row in enumerate(rows)
                ]
    return []
