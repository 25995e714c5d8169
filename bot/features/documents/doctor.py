"""The sources, and what reads and indexes them."""

import tempfile
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sqlalchemy import select

from bot.app.core import Core
from bot.app.environment import variable
from bot.app.unreadable import why_unread
from bot.cli.doctor.checks import ChannelUse, Checks, audience_channels
from bot.cli.doctor.finding import Finding, failed, passed, warned
from bot.cli.doctor.models import fix_for, unset_key
from bot.cli.terminal import printable
from bot.features.documents.kinds import connector_class, host_of
from bot.features.documents.remote import context_for
from bot.features.documents.settings import DocumentSettings
from bot.features.documents.terminal import advice
from knowledge.errors import JibikiError
from knowledge.index.chroma import server_answers
from knowledge.index.ledger import stored_causes
from knowledge.index.tables import skipped_files
from knowledge.index.withholding import is_withheld
from knowledge.language.text import shorten
from knowledge.readers.ocr import ocr_languages
from knowledge.sources.connector import SourceError, Stopped
from knowledge.sources.folders import Folder
from knowledge.sources.mirror import counts
from knowledge.sources.pull import probe
from knowledge.sources.state import State, states, unused_patterns

_PROBE_SECONDS = 60
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def check_folders(core: Core) -> Iterator[Finding]:
    sources = DocumentSettings.of(core.settings).sources
    if not sources:
        yield warned("Documents", "None are set.", "Add [[documents]] with a path to jibiki.toml.")
    for source in (source for source in sources if not source.is_remote):
        subject, listing = f"Documents in {source.name}", Folder(source, sources).listing()
        with core.database.transaction() as sql:
            skipped = sql.execute(select(skipped_files).where(skipped_files.c.source == source.name)).all()
        unread = {row.path: stored_causes(row.cause) for row in skipped if row.path in listing.files}
        unread = {path: causes for path, causes in unread.items() if not is_withheld(causes)}
        unread |= {path: (cause,) for path, cause in listing.refused.items()}
        if listing.trouble:
            fix = "Correct the path, which is relative to jibiki.toml, or let this user read the folder."
            yield failed(subject, f"{source.folder} cannot be read: {why_unread('en', listing.trouble)}.", fix)
        elif unread:
            path = min(unread)
            cause = shorten(why_unread("en", *unread[path]), 2000)
            text = f"{len(unread):,} could not be read in full, such as {path}: {cause}."
            yield warned(subject, text, "Run jibiki sync, which lists each with its cause.")
        elif not listing.files:
            text = f"{source.folder} holds no document that Jibiki reads."
            yield warned(subject, text, "Put documents in it, or check include and exclude.")
        else:
            yield passed(subject, f"{len(listing.files):,} found, audience {source.label}.")


def check_remote_sources(core: Core) -> Iterator[Finding]:
    for source in (source for source in DocumentSettings.of(core.settings).sources if source.is_remote):
        subject, kind = f"Documents in {source.name}", connector_class(source.kind)
        impatience = threading.Timer(_PROBE_SECONDS, (stop := threading.Event()).set)
        impatience.daemon = True
        impatience.start()
        try:
            with tempfile.TemporaryDirectory() as scratch:  # The bot may be using the source's own folder.
                context = replace(context_for(core, core.database, source, stop), folder=Path(scratch, "source"))
                reached = probe(kind, context, source)
        except SourceError as error:
            fix = advice(source, error.cause) or "Check that the address opens, and that Jibiki may read it."
            yield failed(subject, printable(f"It cannot be read: {why_unread('en', error.cause)}."), fix)
            continue
        except Stopped:
            yield warned(subject, f"It was not done in {_PROBE_SECONDS} s. It may be limiting requests.", "Try later.")
            continue
        finally:
            impatience.cancel()
        state = states(core.database).get(source.name, State())
        read, restricted, _ = counts(core.database, source.name)
        so_far = f"{read:,} read, {restricted:,} restricted and left out" if state.tried_at else "Not read yet"
        text = printable(f"{reached} {so_far}, audience {source.label}. {kind.permissions_note}".strip())
        if state.causes:
            text = f"{text} Its last sync failed: {why_unread('en', *state.causes)}."
            yield warned(subject, text, "Run jibiki sync.")
        elif context.secrets and source.name.startswith("http://") and host_of(source.name) not in _THIS_MACHINE:
            yield warned(subject, f"{text} Its token is sent unencrypted.", "Use its https:// address.")
        elif unused := unused_patterns(core.database, source):
            fix = "Write it as jibiki sync prints the path."
            yield warned(subject, printable(f'{text} Its exclude "{unused[0]}" matches nothing.'), fix)
        else:
            yield passed(subject, text)


def check_ocr(core: Core) -> Iterator[Finding]:
    if languages := ocr_languages():
        yield passed("OCR", f"Tesseract reads {languages}.")
    else:
        fix = "apt install tesseract-ocr tesseract-ocr-jpn tesseract-ocr-jpn-vert, or brew install tesseract-lang"
        yield warned("OCR", "Without Tesseract and its English and Japanese data, scans are skipped.", fix)


def check_chroma(core: Core) -> Iterator[Finding]:
    if not (url := variable("JIBIKI_CHROMA_URL")):
        if core.database.is_shared:
            text = "The vectors are in this machine's folder, which replicas cannot share."
            yield warned("Chroma", text, "Before you start a second replica, set JIBIKI_CHROMA_URL.")
        return
    if not server_answers(url):
        fix = "Start it (chroma run), write its address as http://HOST:PORT, and list HOST in NO_PROXY behind a proxy."
        yield failed("Chroma", "No Chroma server answers at JIBIKI_CHROMA_URL.", fix)
    else:
        yield passed("Chroma", "The server answers.")


def check_remote_embeddings(core: Core) -> Iterator[Finding]:
    models = core.settings.models
    if not (endpoint := models.embeddings):
        return
    from knowledge.models.remote import RemoteEmbedder

    subject = f"Embedding model {endpoint.model}"
    if finding := unset_key(subject, endpoint):
        yield finding
        return
    try:
        RemoteEmbedder(endpoint.model, endpoint.url, endpoint.key, models.timeout_seconds).embed(["ready"])
    except JibikiError as error:
        yield failed(subject, str(error), fix_for("Check the model's name, {key} and {address}.", endpoint))
    else:
        yield passed(subject, "It answers.")


def _channels(core: Core) -> list[ChannelUse]:
    sources = DocumentSettings.of(core.settings).sources
    return audience_channels((source.name, source.label) for source in sources if not source.is_conversation)


CHECKS = Checks(
    {
        "Chroma": check_chroma,
        "Embedding model": check_remote_embeddings,
        "Documents": check_folders,
        "Sources": check_remote_sources,
        "OCR": check_ocr,
    },
    channels=_channels,
)
