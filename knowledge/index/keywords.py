"""Full-text search in SQL, ranked by BM25: FTS5 in SQLite, a GIN index in Postgres. Both are fed by `terms`."""

from collections.abc import Collection, Iterable, Mapping
from itertools import accumulate

from sqlalchemy import Connection, bindparam, text

from knowledge.language.sounds import english_sounds
from knowledge.language.terms import terms
from knowledge.ranking.keywords import Keywords

_MOST_QUERY_TERMS = 128
_MOST_RANKED = 3000
_MOST_READ = 60_000
"""BM25 walks through every chunk that holds a term. This is how many that may be, over all of a search's terms."""
_FEWEST_SCORED = 3
_IN_SOURCES = "JOIN chunks ON chunks.id = keywords.rowid JOIN documents ON documents.id = chunks.document_id"
_STATEMENTS = {
    "sqlite": {
        "create": "CREATE VIRTUAL TABLE keywords USING fts5(terms, tokenize='ascii')",
        "add": "INSERT INTO keywords (rowid, terms) VALUES (:id, :terms)",
        "count": "SELECT count(*) FROM keywords WHERE keywords MATCH :term",
        # The plus sign keeps SQLite from running the outer search once for every row of the inner one. The inner
        # LIMIT keeps the order, so that sources are looked up only until there are enough.
        "search": f"""SELECT chunks.id FROM (
                SELECT rowid FROM keywords WHERE keywords MATCH :any
                AND +rowid IN (SELECT rowid FROM keywords WHERE keywords MATCH :rare)
                ORDER BY bm25(keywords), rowid LIMIT -1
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


def keywords_of(sql: Connection, query_terms: Iterable[str], counted: Keywords | None = None) -> Keywords:
    """`counted` saves counting again for the same question."""
    counted = counted or Keywords({}, sql.scalar(text("SELECT count(*) FROM chunks")))
    count = text(_STATEMENTS[sql.dialect.name]["count"])
    wanted = list(dict.fromkeys(query_terms))[:_MOST_QUERY_TERMS]
    new = {term: sql.scalar(count, {"term": _any_of(sql, [term])}) for term in wanted if term not in counted.counts}
    return Keywords(counted.counts | new, counted.chunks).only(wanted)


def search_keywords(sql: Connection, keywords: Keywords, sources: Collection[str], limit: int) -> list[int]:
    """Chunk ids, best first."""
    # So that common words do not slow a large index, only chunks with a rare term are ranked, and the commonest
    # terms, which count for least, are left out of the score.
    if not (rare := _rarest(keywords, _MOST_RANKED, 1)):
        return []
    scored = set(_rarest(keywords, _MOST_READ, _FEWEST_SCORED))
    statement = text(_STATEMENTS[sql.dialect.name]["search"]).bindparams(bindparam("sources", expanding=True))
    values = {
        "any": _any_of(sql, [term for term in keywords.counts if term in scored]),
        "rare": _any_of(sql, rare),
        "terms": list(keywords.counts),
        "weights": [keywords.weight(term) for term in keywords.counts],
    }
    return list(sql.scalars(statement, values | {"sources": list(sources), "limit": limit}))


def _rarest(keywords: Keywords, most_chunks: int, fewest_terms: int) -> list[str]:
    present = sorted((term for term, count in keywords.counts.items() if count), key=keywords.counts.__getitem__)
    totals = accumulate(keywords.counts[term] for term in present)
    return present[: max(sum(total <= most_chunks for total in totals), fewest_terms)]


def _any_of(sql: Connection, wanted: Collection[str]) -> str:
    # Terms hold only letters and digits, so quoting them is enough to keep them from being syntax.
    if sql.dialect.name == "sqlite":
        return " OR ".join(f'"{term}"' for term in wanted)
    return " | ".join(f"'{term}'" for term in wanted)
