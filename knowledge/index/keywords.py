"""Full-text search in SQL, ranked by BM25: FTS5 in SQLite, a GIN index in Postgres. Both are fed by `terms`."""

from collections.abc import Collection, Iterable, Mapping
from itertools import accumulate

from sqlalchemy import Connection, bindparam, text

from knowledge.language.sounds import english_sounds
from knowledge.language.terms import terms
from knowledge.ranking.keywords import Keywords

_MOST_QUERY_TERMS = 128
_MOST_RANKED = 3000
_NO_CHUNK = '""'
_IN_SOURCES = "JOIN chunks ON chunks.id = keywords.rowid JOIN documents ON documents.id = chunks.document_id"
_STATEMENTS = {
    "sqlite": {
        "create": "CREATE VIRTUAL TABLE keywords USING fts5(terms, tokenize='ascii')",
        "add": "INSERT INTO keywords (rowid, terms) VALUES (:id, :terms)",
        "count": "SELECT count(*) FROM keywords WHERE keywords MATCH :term",
        # The inner LIMITs keep SQLite from merging the queries. So it looks up sources best first, until it has enough.
        "search": f"""SELECT chunks.id FROM (
                SELECT rowid FROM (
                    SELECT rowid, bm25(keywords) AS score FROM keywords WHERE keywords MATCH :rare
                    UNION ALL SELECT rowid, bm25(keywords) FROM keywords WHERE keywords MATCH :rare_and_common LIMIT -1
                ) GROUP BY rowid ORDER BY min(score), rowid LIMIT -1
            ) AS keywords {_IN_SOURCES.replace("JOIN", "CROSS JOIN")}
            WHERE documents.source IN :sources LIMIT :limit""",
    },
    "postgresql": {
        "create": """CREATE TABLE keywords (rowid integer PRIMARY KEY, terms tsvector NOT NULL);
            CREATE INDEX ix_keywords_terms ON keywords USING gin (terms)""",
        "add": "INSERT INTO keywords VALUES (:id, CAST(:terms AS tsvector))",
        "count": "SELECT count(*) FROM keywords WHERE terms @@ CAST(:term AS tsquery)",
        # Postgres's own ranking ignores how rare a word is. This is BM25 with FTS5's constants, k1 1.2 and b 0.75.
        "search": f"""WITH matched AS (
                SELECT rowid, ts_filter(setweight(terms, 'A', CAST(:terms AS text[])), '{{a}}') AS hits,
                    length(terms) / avg(length(terms)) OVER () AS size
                FROM keywords {_IN_SOURCES} WHERE terms @@ CAST(:rare AS tsquery) AND documents.source IN :sources)
            SELECT rowid FROM matched, unnest(hits) AS hit GROUP BY rowid ORDER BY sum(
                (CAST(:weights AS float8[]))[array_position(CAST(:terms AS text[]), lexeme)]
                * cardinality(positions) / (cardinality(positions) + 0.3 + 0.9 * CAST(size AS float8))
            ) DESC, rowid LIMIT :limit""",
    },
}


def create_keyword_index(sql: Connection) -> None:
    sql.exec_driver_sql(_STATEMENTS[sql.dialect.name]["create"])


def add_keywords(sql: Connection, passages: Mapping[int, str]) -> None:
    def stored(passage: str) -> str:
        held = terms(passage) + english_sounds(passage)
        if sql.dialect.name == "sqlite":
            return " ".join(held)
        return " ".join(f"'{term}':{position}" for position, term in enumerate(held, 1))

    if rows := [{"id": chunk_id, "terms": stored(passage)} for chunk_id, passage in passages.items()]:
        sql.execute(text(_STATEMENTS[sql.dialect.name]["add"]), rows)


def remove_keywords(sql: Connection, chunk_ids: Collection[int]) -> None:
    if chunk_ids:
        sql.execute(text("DELETE FROM keywords WHERE rowid = :id"), [{"id": chunk_id} for chunk_id in chunk_ids])


def purge_keywords(sql: Connection) -> None:
    """SQLite keeps the words of removed rows in the index until it merges that."""
    if sql.dialect.name == "sqlite":
        sql.execute(text("INSERT INTO keywords (keywords) VALUES ('optimize')"))


def keywords_of(sql: Connection, query_terms: Iterable[str], counted: Keywords | None = None) -> Keywords:
    """`counted` saves counting again for the same question."""
    counted = counted or Keywords({}, sql.scalar(text("SELECT count(*) FROM chunks")))
    count = text(_STATEMENTS[sql.dialect.name]["count"])
    wanted = list(dict.fromkeys(query_terms))[:_MOST_QUERY_TERMS]
    new = {term: sql.scalar(count, {"term": _any_of(sql, [term])}) for term in wanted if term not in counted.counts}
    return Keywords(counted.counts | new, counted.chunks).only(wanted)


def search_keywords(sql: Connection, keywords: Keywords, sources: Collection[str], limit: int) -> list[int]:
    """Chunk ids, best first."""
    if not (rare := _rarest(keywords)):
        return []
    statement = text(_STATEMENTS[sql.dialect.name]["search"]).bindparams(bindparam("sources", expanding=True))
    values = {"rare": _any_of(sql, rare), "sources": list(sources), "limit": limit}
    if sql.dialect.name != "sqlite":
        weights = [keywords.weight(term) for term in keywords.counts]
        return list(sql.scalars(statement, values | {"terms": list(keywords.counts), "weights": weights}))
    # FTS5 scores only the terms in a query. An OR of them all would visit every chunk that has a common one.
    common = [term for term, count in keywords.counts.items() if count and term not in rare]
    values["rare_and_common"] = f"({values['rare']}) AND ({_any_of(sql, common)})" if common else _NO_CHUNK
    if keywords.counts[rare[0]] > _MOST_RANKED:  # Even the rarest is common, so first try chunks with a second term.
        found = list(sql.scalars(statement, values | {"rare": _NO_CHUNK}))
        if len(found) == limit:
            return found
    return list(sql.scalars(statement, values))


def _rarest(keywords: Keywords) -> list[str]:
    """Only chunks with one of these terms are ranked, so that a common word does not slow a large index."""
    present = sorted((term for term, count in keywords.counts.items() if count), key=keywords.counts.__getitem__)
    totals = accumulate(keywords.counts[term] for term in present)
    return [term for term, total in zip(present, totals, strict=True) if total <= _MOST_RANKED] or present[:1]


def _any_of(sql: Connection, wanted: Collection[str]) -> str:
    # Terms hold only letters and digits, so quoting them is enough to keep them from being syntax.
    if sql.dialect.name == "sqlite":
        return " OR ".join(f'"{term}"' for term in wanted)
    return " | ".join(f"'{term}'" for term in wanted)
