import os
import random
import shutil
from contextlib import closing

import numpy as np
import pytest
from sqlalchemy import delete, insert

from knowledge.errors import JibikiError
from knowledge.index.chroma import server_answers
from knowledge.index.tables import chunks, documents, vector_changes
from knowledge.index.vectors import open_vectors
from knowledge.models.encoders import unit_length
from knowledge.store.database import Database
from tests.servers import ChromaServer

# Past 1,000, Chroma has moved vectors from its log into files of their own.
VECTORS = unit_length(np.random.default_rng(0).normal(size=(1300, 16)))


def store(database, ids, source="docs"):
    database.set_note("index_embedder", "test")
    page = dict.fromkeys(["stamp", "digest", "title", "language"], "") | {"source": source, "path": str(ids[0])}
    with database.transaction() as sql:
        sql.execute(insert(documents), page | {"id": ids[0]})
        row = {"document_id": ids[0], "section": "", "anchor": "", "text": ""}
        sql.execute(insert(chunks), [row | {"id": at, "vector": VECTORS[at].tobytes()} for at in ids])
        sql.execute(insert(vector_changes), [{"chunk_id": at} for at in ids])


def finds(vectors, ids=range(0, 1200, 37)):
    return all(vectors.nearest(VECTORS[at], ["docs"], 1) == [at] for at in ids)


def garble(path):
    path.write_bytes(random.Random(1).randbytes(path.stat().st_size))


def garble_middle(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(random.Random(1).randbytes(20_000))


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


@pytest.mark.parametrize(
    ("files", "damage"),
    [
        ("chroma.sqlite3", garble),
        ("chroma.sqlite3", truncate),
        ("*/data_level0.bin", garble_middle),
        ("*/data_level0.bin", truncate),
        ("*/header.bin", garble),
        ("*/link_lists.bin", garble),
        ("*/index_metadata.pickle", truncate),
        ("*-*", shutil.rmtree),
    ],
)
def test_corrupt_index_is_named_and_rebuilt_from_sql(database, caplog, files, damage):
    store(database, range(1200))
    open_vectors(database, "test").close()
    (path,) = (database.folder / "chroma").glob(files)
    damage(path)
    vectors = open_vectors(database, "test")
    assert finds(vectors) and vectors.is_indexed
    assert "The vector index is damaged" in caplog.text
    vectors.close()


def test_sound_index_is_never_rebuilt(database, caplog):
    for ids in (range(10), range(10, 900), range(900, 1200), range(1200, 1300)):
        store(database, ids)
        for _ in range(2):
            vectors = open_vectors(database, "test")
            assert finds(vectors, ids[::50]) and vectors.is_indexed
            vectors.close()
    assert caplog.text == ""


def test_index_that_is_deleted_in_use_comes_back(database):
    store(database, range(1200))
    vectors = open_vectors(database, "test")
    shutil.rmtree(database.folder / "chroma")
    store(database, range(1200, 1300))
    assert finds(vectors, [5, 1250])
    vectors.catch_up()
    assert finds(vectors, [5, 1250]) and vectors.is_indexed
    vectors.close()


def test_index_that_missed_changes_is_levelled_though_its_size_is_right(database):
    store(database, range(10))
    open_vectors(database, "test").close()
    store(database, [10])
    with database.transaction() as sql:
        sql.execute(delete(chunks).where(chunks.c.id == 3))
        sql.execute(delete(vector_changes))
    vectors = open_vectors(database, "test")
    assert finds(vectors, [10]) and not finds(vectors, [3])
    vectors.close()


def test_server_that_is_away_or_emptied_costs_no_search(database, caplog):
    with ChromaServer() as server:
        store(database, range(1200))
        vectors = open_vectors(database, "test", server.url)
        assert server_answers(server.url)
        server.stop()
        assert not server_answers(server.url) and not server_answers("not an address")
        store(database, range(1200, 1300))
        vectors.catch_up()
        assert finds(vectors, [5, 1250]) and not vectors.is_indexed
        with pytest.raises(JibikiError, match="No Chroma server answers"):
            open_vectors(database, "test", server.url)

        server.start()
        vectors.catch_up()
        assert finds(vectors, [5, 1250]) and vectors.is_indexed
        assert "Rebuilding" not in caplog.text

        for damage in (lambda data: shutil.rmtree(data), lambda data: truncate(*data.glob("*/index_metadata.pickle"))):
            server.stop()
            damage(server.folder / "data")
            server.start()
            assert finds(vectors)
            vectors.catch_up()
            assert finds(vectors) and vectors.is_indexed


def test_two_databases_on_one_server_keep_apart(database, tmp_path, chroma_server):
    other = Database(tmp_path / "other")
    store(database, range(10))
    store(other, range(10, 20))
    first, second = (open_vectors(each, "test", chroma_server.url) for each in (database, other))
    assert finds(first, range(10)) and finds(second, range(10, 20))
    other.close()


def test_replicas_with_no_chroma_server_both_see_every_change(tmp_path, postgres, caplog):
    url = postgres.new_database()
    databases = [Database(tmp_path / name, url) for name in "ab"]
    replicas = [open_vectors(database, "test", wait=True) for database in databases]
    store(databases[0], range(10))
    assert all(finds(vectors, range(10)) for vectors in replicas)
    assert "Set JIBIKI_CHROMA_URL" in caplog.text
    for each in (*replicas, *databases):
        each.close()


@pytest.mark.parametrize("readable", [3, 130, 700])
def test_reader_of_a_small_source_gets_its_nearest_among_a_crowd_of_others(database, readable):
    store(database, range(readable), source="public")
    store(database, range(readable, 1300))
    vectors = open_vectors(database, "test")
    exact = np.argsort(VECTORS[:readable] @ -VECTORS[-1])[:10].tolist()
    assert vectors.nearest(VECTORS[-1], ["public"], 10) == exact
    vectors.close()


def test_empty_slots_on_disk_hold_nothing_from_memory(database):
    store(database, range(5))
    for _ in range(3):
        with closing(open_vectors(database, "test")) as vectors:
            assert finds(vectors, range(5))
        files = [*database.folder.glob("*/*/data_level0.bin"), *database.folder.glob("*/*/length.bin")]
        assert len(files) == 2 and not any(any(file.read_bytes()) for file in files)
