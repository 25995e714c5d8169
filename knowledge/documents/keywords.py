"""Full-text search in SQL: FTS5 in SQLite, a GIN index in Postgres. Both are fed by `terms`."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, bindparam, text

from knowledge.documents.terms import terms

_MOST_QUERY_TERMS = 64
_IN_SOURCES = "JOIN chunks ON chunks.id = keywords.rowid JOIN documents ON documents.id = chunks.document_id"
_STATEMENTS = {
    "sqlite": {
        "create": "CREATE VIRTUAL TABLE keywords USING fts5(terms, tokenize='ascii')",
        "add": "INSERT INTO keywords (rowid, terms) VALUES (:id, :terms)",
        "search": f"""SELECT chunks.id FROM keywords {_IN_SOURCES}
            WHERE keywords MATCH :query AND documents.source IN :sources ORDER BY bm25(keywords) LIMIT :limit""",
    },
    "postgresql": {
        "create": """CREATE TABLE keywords (rowid integer PRIMARY KEY, terms tsvector NOT NULL);
            CREATE INDEX ix_keywords_terms ON keywords USING gin (terms)""",
        "add": "INSERT INTO keywords VALUES (:id, array_to_tsvector(string_to_array(:terms, ' ')))",
        "search": f"""SELECT chunks.id FROM keywords {_IN_SOURCES}
            WHERE terms @@ CAST(:query AS tsquery) AND documents.source IN :sources
            ORDER BY ts_rank(terms, CAST(:query AS tsquery)) DESC LIMIT :limit""",
    },
}


def create_keyword_index(sql: Connection) -> None:
    sql.exec_driver_sql(_STATEMENTS[sql.dialect.name]["create"])


def add_keywords(sql: Connection, passages: Mapping[int, str]) -> None:
    if rows := [{"id": chunk_id, "terms": " ".join(terms(passage))} for chunk_id, passage in passages.items()]:
        sql.execute(text(_STATEMENTS[sql.dialect.name]["add"]), rows)


def remove_keywords(sql: Connection, chunk_ids: Collection[int]) -> None:
    if chunk_ids:
        sql.execute(text("DELETE FROM keywords WHERE rowid = :id"), [{"id": chunk_id} for chunk_id in chunk_ids])


def search_keywords(sql: Connection, query: str, sources: Collection[str], limit: int) -> list[int]:
    """Chunk ids, best first."""
    wanted = list(dict.fromkeys(terms(query)))[:_MOST_QUERY_TERMS]
    if not wanted:
        return []
    # Terms hold only letters and digits, so quoting them is enough to keep them from being syntax.
    if sql.dialect.name == "sqlite":
        any_term = " OR ".join(f'"{term}"' for term in wanted)
    else:
        any_term = " | ".join(f"'{term}'" for term in wanted)
    statement = text(_STATEMENTS[sql.dialect.name]["search"]).bindparams(bindparam("sources", expanding=True))
    return list(sql.scalars(statement, {"query": any_term, "sources": list(sources), "limit": limit}))
