"""The articles that were collected, and which of them a run has dealt with."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, select, update

from knowledge.news.article import Article
from knowledge.news.tables import articles
from knowledge.store.database import Database, insert_new

_IDS_PER_STATEMENT = 500


def unseen(database: Database, offered: Sequence[Article], moment: datetime) -> list[Article]:
    """The articles not stored yet. The rest are marked as seen again, so that they do not expire and come back."""
    known: set[str] = set()
    with database.transaction() as sql:
        for start in range(0, len(offered), _IDS_PER_STATEMENT):
            these = articles.c.id.in_([article.id for article in offered[start : start + _IDS_PER_STATEMENT]])
            known.update(sql.scalars(update(articles).where(these).values(at=moment).returning(articles.c.id)))
    return [article for article in offered if article.id not in known]


def store(database: Database, new: Iterable[Article], moment: datetime) -> None:
    with database.transaction() as sql:
        for article in new:
            insert_new(sql, articles, {"id": article.id, "at": moment, "article": article.model_dump_json()})


def waiting(database: Database, since: datetime) -> list[Article]:
    """Articles not dealt with yet: new, or left by a run that was killed or whose model failed."""
    with database.transaction() as sql:
        rows = sql.scalars(select(articles.c.article).where(articles.c.event.is_(None), articles.c.at >= since))
        return [Article.model_validate_json(row) for row in rows]


def settle(sql: Connection, events: Mapping[str, str]) -> None:
    """`events` gives each article's event, by id."""
    for article, event in events.items():
        sql.execute(update(articles).where(articles.c.id == article).values(event=event))


def forget_before(sql: Connection, moment: datetime) -> None:
    sql.execute(delete(articles).where(articles.c.at < moment))
