"""A question is embedded once. Its vector is kept as long as its words are."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import LargeBinary, literal, select

from bot.features.answers.questions import StoredQuestion
from bot.features.answers.tables import question_vectors, questions
from knowledge.models.encoders import Embedder, Vectors
from knowledge.store.database import Database, insert_into

_PER_CALL = 16  # A question that is asked meanwhile waits for the cores behind one such batch.


def vectors_of(database: Database, embedder: Embedder, asked: Sequence[StoredQuestion]) -> Vectors:
    """One row for each. Those that this model has not embedded yet are embedded now, and stored."""
    wanted = select(question_vectors.c.id, question_vectors.c.vector).where(
        question_vectors.c.embedder == embedder.name, question_vectors.c.id.in_([each.id for each in asked])
    )
    with database.transaction() as sql:
        vectors = {row.id: np.frombuffer(row.vector, np.float32) for row in sql.execute(wanted)}
    new = [each for each in asked if each.id not in vectors]
    for start in range(0, len(new), _PER_CALL):
        batch = new[start : start + _PER_CALL]
        made = embedder.embed([each.text for each in batch])
        vectors.update(zip((each.id for each in batch), made, strict=True))
        _store(database, embedder.name, batch, made)
    return np.array([vectors[each.id] for each in asked])


def _store(database: Database, embedder: str, asked: Sequence[StoredQuestion], vectors: Vectors) -> None:
    """Not for a question that was edited, deleted or erased while it was being embedded."""
    with database.transaction() as sql:
        for each, vector in zip(asked, vectors, strict=True):
            row = select(questions.c.id, literal(embedder), literal(vector.tobytes(), LargeBinary))
            row = row.where(questions.c.id == each.id, questions.c.text == each.text).with_for_update()
            added = insert_into(sql, question_vectors).from_select(["id", "embedder", "vector"], row)
            sql.execute(added.on_conflict_do_update(index_elements=["id"], set_=dict(added.excluded)))
