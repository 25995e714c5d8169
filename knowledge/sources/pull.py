"""Brings the mirror of one remote source up to date. It is the same for every kind."""

import json
import logging
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path, PurePosixPath
from typing import Any

from sqlalchemy import Row
from sqlalchemy.exc import SQLAlchemyError

from knowledge.errors import JibikiError
from knowledge.readers import limits
from knowledge.readers.causes import Cause
from knowledge.readers.document import Document, ReaderFailed, Unreadable
from knowledge.readers.formats import READER_VERSION
from knowledge.readers.isolation import Reader
from knowledge.readers.ocr import ocr_languages
from knowledge.sources.connector import (
    Connector,
    Context,
    Incomplete,
    Item,
    Missing,
    Restricted,
    SourceError,
    Stopped,
    Unread,
)
from knowledge.sources.exclusions import RenamedExclusions
from knowledge.sources.listing import Listing
from knowledge.sources.mirror import NO_TEXT, digest, packed
from knowledge.sources.round import TRUSTED_FOR, Round
from knowledge.sources.source import Source
from knowledge.sources.state import PASSING_CAUSES, State, note_patterns_used, states
from knowledge.store.database import Database
from knowledge.store.schema import now

log = logging.getLogger(__name__)

_ACCESS_LOST = ("forbidden", "not_found")
_NOT_ABOUT_ACCESS = (
    *PASSING_CAUSES,
    "token_",
    "key_",
    "api_",
    "login_page",
    "leads_away",
    "redirect_loop",
    "too_large",
    "own_source",
)
_PLAINLY_LOCKED = ("needs_sign_in", "no_such_folder")
_NOT_A_REFUSAL = (*PASSING_CAUSES, "git_failed", "git_missing", "own_source", "system_error")
_FAILS_EVERY_FETCH = ("token_refused", "token_malformed")
_OUTAGES = ("unreachable", "service_error")
_MOST_OUTAGES_IN_A_ROW = 20
_MOST_NAMED = 100
_LONGEST_PATH = 600
_UNNAMED = "Unnamed 5d41402a"
"""The file name that readers are given, so that a title taken from it is known, and can follow a rename."""


@dataclass
class Pulled:
    """Counts up while the sync runs."""

    source: Source
    listed: int = 0
    fetched: int = 0
    failure: Cause | None = None
    outdated: list[tuple[str, Cause]] = field(default_factory=list)
    """Paths whose new version could not be fetched, and which answer from the old."""
    others: Counter[str] = field(default_factory=Counter)
    """Files that are not documents, by suffix."""
    patterns_used: set[str] = field(default_factory=set)

    def note_path(self, path: str) -> None:
        source = self.source
        unused = (each for each in source.exclude if each not in self.patterns_used)
        self.patterns_used.update([each for each in unused if source.matches((each.lstrip("!"),), path)])


def settings_digest(source: Source) -> str:
    """When it changes, the source is due."""
    return digest(replace(source, kind=Path(source.kind).name), READER_VERSION)


def pull(database: Database, kind: type[Connector], context: Context, pulled: Pulled) -> None:
    """For use under the source's lock. A failure is stored, and left in `pulled`. Raises `Stopped`."""
    started, source = time.monotonic(), pulled.source
    this_round = Round(database, source, kind.has_restrictions)

    def noting(rule: Callable[[str], bool]) -> Callable[[str], bool]:
        def noted(path: str) -> bool:
            pulled.note_path(path)
            return rule(path)

        return noted

    context = replace(context, memory=this_round, wants=noting(source.takes), excludes=noting(source.excludes))
    with context.on_exit, Reader() as reader:
        try:
            with _failures_as_causes(source):
                _Pull(connect(kind, context, source), this_round, reader, pulled).run()
        except SourceError as error:
            pulled.failure = error.cause
            since = states(database).get(source.name, State()).failing_since or now()
            if not pulled.listed and _is_locked(kind, error.cause.code, now() - since):
                this_round.distrust()
    this_round.end(settings_digest(source), time.monotonic() - started, pulled.failure)
    if source.exclude and not pulled.failure:
        note_patterns_used(database, source, pulled.patterns_used)


def _is_locked(kind: type[Connector], code: str, failing_for: timedelta) -> bool:
    """Whether a source that could not be listed at all may have been taken from its audience."""
    if kind.has_restrictions:  # Its pages run out by themselves in a day.
        return not code.startswith(_NOT_ABOUT_ACCESS)
    return code in _PLAINLY_LOCKED or (failing_for >= TRUSTED_FOR and code not in _NOT_A_REFUSAL)


def connect(kind: type[Connector], context: Context, source: Source) -> Connector:
    for number, secret in enumerate(kind.secrets(context.address)):
        is_renamed = source.token_env and not number
        if secret.variable not in context.secrets and (is_renamed or not secret.is_optional):
            raise SourceError("token_missing", variable=str(source.token_env) if is_renamed else secret.variable)
    return kind(context)


def probe(kind: type[Connector], context: Context, source: Source) -> str:
    """Raises SourceError."""
    with context.on_exit, _failures_as_causes(source):
        return connect(kind, context, source).probe()


@contextmanager
def _failures_as_causes(source: Source, *, is_for_one_item: bool = False) -> Iterator[None]:
    """The edge of a connector, which may be someone else's code, and trusts what its service sends."""
    try:
        yield
    except (SourceError, Stopped, SQLAlchemyError):
        raise
    except Unreadable as error:
        if is_for_one_item:
            raise
        raise SourceError(error.causes[0].code, **error.causes[0].details) from None
    except JibikiError as error:
        raise SourceError("system_error", error=str(error)) from None
    except Exception as error:
        if lines := [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == source.kind]:
            # Other messages can quote a page or a token.
            what = (
                repr(error)[:100] if isinstance(error, KeyError | AttributeError | NameError) else type(error).__name__
            )
            raise SourceError("own_source", error=f"{Path(source.kind).name}:{lines[-1]}, {what}") from None
        log.warning("A source failed unexpectedly.", exc_info=error)
        raise SourceError("bad_reply") from None


class _Pull:
    def __init__(self, connector: Connector, this_round: Round, reader: Reader, pulled: Pulled) -> None:
        self._connector, self._round, self._reader, self._pulled = connector, this_round, reader, pulled
        self._source = pulled.source
        self._rules = Listing(pulled.source, ())
        self._renamed = RenamedExclusions(pulled.source, this_round) if connector.paths_are_titles else None
        self._outages = 0
        self._may_fetch = True
        self._ocr = ocr_languages()

    def run(self) -> None:
        """Once fetching has failed for good, the listing still goes on, since it is what finds restrictions."""
        is_complete = True
        for listed in self._connector.items():
            self._connector.context.pause(0)
            self._pulled.listed += 1
            match listed:
                case Incomplete():
                    self._pulled.failure, is_complete = self._pulled.failure or listed.cause, False
                case Restricted():
                    self._restrict(digest(listed.id))
                case Missing():
                    self._round.distrust_unless_listed(digest(listed.id))
                case Unread():
                    self._take(Item(listed.id, listed.path, ""), listed.cause)
                case Item():
                    self._take(listed)
                case _:
                    raise SourceError("bad_reply")
        if is_complete:
            self._round.drop_unlisted()

    def _restrict(self, key: str) -> None:
        if (known := self._round.known(key)) and known.is_restricted:
            self._round.keep(key)
        else:
            self._round.restrict(key)

    def _take(self, item: Item, unread: Cause | None = None) -> None:
        known = self._round.known(key := digest(item.id))
        if known and self._round.has_listed(known):
            return
        item = replace(item, path=_storable(item.path).strip("/") or "Untitled")
        self._pulled.note_path(item.path)
        if once_named_by := self._renamed and self._renamed.pattern_for(item):
            self._pulled.patterns_used.add(once_named_by)
        is_wanted = self._source.takes(item.path) and not once_named_by and not self._is_a_neighbours(item)
        if is_wanted and not unread and not self._source.reads(item.suffix):
            self._pulled.others[item.suffix] += 1
            is_wanted = False
        if not is_wanted:
            if known:
                self._round.drop(key)
            return
        columns, text = self._described(item, key, known), None
        if unread:
            columns |= NO_TEXT | {"causes": (unread,)}
        elif self._may_fetch and not (known and known.version in self._versions(item)):
            fetched = self._fetch(item, known)
            if isinstance(fetched, Restricted):
                self._round.restrict(key)
                return
            columns, text = columns | fetched[0], fetched[1]
        columns |= _content(columns, known)
        if known and not known.is_restricted and all(known._mapping[name] == each for name, each in columns.items()):
            self._round.keep(key)
        else:
            self._round.write(key, columns, text)

    def _is_a_neighbours(self, item: Item) -> bool:
        """What lies in a source inside this one is that one's alone. Of two that are as close, the narrower has it."""
        if not self._source.neighbours:
            return False
        own = self._connector.depth_in(self._source.name, item)
        depths = {each: self._connector.depth_in(each, item) for each in self._source.neighbours}
        is_shared = own >= 0 and any(depths[each] == own for each in self._source.narrower_neighbours)
        return is_shared or max(depths.values()) > own

    def _described(self, item: Item, key: str, known: Row[Any] | None) -> dict[str, Any]:
        path = item.path if len(item.path) <= _LONGEST_PATH else f"…{item.path[-_LONGEST_PATH:]}"
        name = PurePosixPath(path).name
        stem = name[: -len(item.suffix)] if item.suffix and name.lower().endswith(item.suffix) else name
        if not (known and known.path == path) and self._round.is_path_taken(path):
            path = f"{path.removesuffix(name)}{stem} ({key[:6]}){name[len(stem) :]}"
        return {
            "path": path,
            "url": _storable(item.url) if item.url and item.url.startswith(("https://", "http://")) else None,
            "within": " ".join(map(digest, item.within)) or None,
            "naming": json.dumps([_storable(item.title), stem, item.dated and item.dated.isoformat()[:10]]),
        }

    def _versions(self, item: Item) -> tuple[str, ...]:
        """As stored for a text; for a skip, which holds until OCR is installed; and for one that holds for today."""
        members = self._rules.member_filter(item.path)
        read_as = digest(item.version, item.suffix, READER_VERSION, self._source.encoding, members and members.digest)
        return read_as, f"{read_as} {self._ocr}", f"{read_as} {now().date()}"

    def _fetch(self, item: Item, known: Row[Any] | None) -> tuple[dict[str, Any], bytes | None] | Restricted:
        whole, lasting, for_today = self._versions(item) if item.is_settled else (None, None, None)
        try:
            with _failures_as_causes(self._source, is_for_one_item=True):
                if isinstance(document := self._document(item), Restricted):
                    return document
                text = packed(document)
        except Unreadable as error:
            version = for_today if isinstance(error, ReaderFailed) else lasting
            return NO_TEXT | {"version": version, "causes": error.causes[:1]}, None
        except SourceError as error:
            return self._failed(item, known, error.cause), None
        members = self._rules.member_filter(item.path)
        text_digest = f"{digest(text)} {members.digest if members else ''}"
        return {"version": lasting if document.gaps else whole, "text_digest": text_digest, "causes": ()}, text

    def _failed(self, item: Item, known: Row[Any] | None, cause: Cause) -> dict[str, Any]:
        if cause.code == "rate_limited":  # The listing must wait too.
            raise SourceError(cause.code, **cause.details)
        # Pages that always fail must not keep the rest from being fetched.
        self._outages += cause.code in _OUTAGES and not (known and known.causes)
        if cause.code in _FAILS_EVERY_FETCH or self._outages >= _MOST_OUTAGES_IN_A_ROW:
            self._pulled.failure, self._may_fetch = cause, False
            return {}
        if cause.code in _ACCESS_LOST and self._connector.has_restrictions:
            return NO_TEXT | {"causes": (cause,)}
        if known and known.content and len(self._pulled.outdated) < _MOST_NAMED:
            self._pulled.outdated.append((item.path, cause))
        return {"version": None, "causes": (cause,)}

    def _document(self, item: Item) -> Document | Restricted:
        limits.check_size(item.size)
        content = self._connector.fetch(item)
        self._outages = 0
        self._pulled.fetched += 1
        if isinstance(content, Restricted):
            return content
        if not isinstance(document := content.body, Document):
            data = limits.contents(document) if isinstance(document, Path) else document
            options = self._rules.member_filter(item.path), self._source.encoding
            name, context = _UNNAMED + item.suffix, self._connector.context
            document = self._reader.read_bytes(data, name, lambda: context.pause(0), *options)
        if not (sections := document.sections):
            raise Unreadable("no_text")
        if content.anchor:
            sections = tuple(replace(section, anchor=content.anchor(section)) for section in sections)
        if content.said:
            sections = tuple(replace(section, said=content.said) for section in sections)
        title = "" if document.title == _UNNAMED else document.title
        return replace(document, title=title, sections=sections, gaps=(*document.gaps, *content.gaps))


def _content(columns: dict[str, Any], known: Row[Any] | None) -> dict[str, Any]:
    """The index is left alone unless the text, the title or the date has changed."""
    text_digest = columns.get("text_digest", known and known.text_digest)
    content = text_digest and digest(text_digest, columns["naming"])
    if not content or (known and known.content == content):
        return {}
    return {"content": content, "earlier_content": known and known.content, "changed_at": time.time()}


def _storable(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().replace("\0", "").splitlines())
