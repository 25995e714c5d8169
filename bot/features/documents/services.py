import hashlib
import math
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from bot.app.core import Core, service
from bot.app.environment import variable
from bot.app.model_settings import Models
from bot.features.documents.kinds import entry_for, is_a_bare_repository, is_address
from bot.features.documents.live_settings import sources_of
from bot.features.documents.settings import Documents, DocumentSettings
from knowledge.errors import JibikiError
from knowledge.index.english import EnglishVectors
from knowledge.index.search import DocumentIndex
from knowledge.index.sync import LOOK_AGAIN_SECONDS
from knowledge.index.vectors import ScannedVectors, VectorIndex, is_quick_to_scan, open_vectors
from knowledge.models.encoders import DEFAULT_EMBEDDER, ENGLISH_EMBEDDER, Embedder, LocalEmbedder
from knowledge.sources.source import Source


@service
def index_of(core: Core) -> DocumentIndex:
    settings = DocumentSettings.of(core.settings)
    if core.only_docs:
        only = _source_at(core.only_docs, settings)
        sources, chroma_url, place = [only], None, only.name.encode() if only.is_remote else bytes(only.folder)
        database = core.open_database(settings.data_folder / "folders" / hashlib.sha256(place).hexdigest()[:16])
    else:
        sources, chroma_url, database = sources_of(core), variable("JIBIKI_CHROMA_URL"), core.database
    embedder = _remote_embedder(settings.models) or core.embedder
    vectors: VectorIndex
    if core.for_one_question and not chroma_url and is_quick_to_scan(database):
        vectors = ScannedVectors(database, embedder.name)
    else:
        vectors = open_vectors(database, embedder.name, chroma_url, wait=core.serving)
    core.on_exit.callback(vectors.close)
    # The bot fills in a little at a time, so that it goes on noticing changed files.
    english = EnglishVectors(
        database, LocalEmbedder(ENGLISH_EMBEDDER), LOOK_AGAIN_SECONDS if core.serving else math.inf
    )
    is_default = embedder.name == DEFAULT_EMBEDDER
    return DocumentIndex(database, sources, vectors, embedder, core.reranker, english if is_default else None)


def _source_at(typed: str, settings: DocumentSettings) -> Source:
    """An address that the settings name keeps its `token_env`."""
    if not is_address(typed) and not is_a_bare_repository(typed):
        if not Path(typed).is_dir():
            raise JibikiError(f"There is no folder at {typed}.")
        return Source("docs", Path(typed).resolve())
    try:
        source = Documents.model_validate(entry_for(typed)).source(Path())
    except ValueError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ") if isinstance(error, ValidationError) else error
        raise JibikiError(f"--docs: {cause}.") from None
    if source.is_conversation:  # Deletions, expiry and `jibiki erase` reach the main index alone.
        raise JibikiError("--docs does not take a Slack channel. Add it under [[documents]] in jibiki.toml.")
    if source.kind not in ("website", "git"):  # A pasted address must not choose the host that a token goes to.
        raise JibikiError(
            f"--docs takes a folder, a website or a repository. Put this in jibiki.toml as `{source.kind} =`."
        )
    return replace(
        source, token_env=next((each.token_env for each in settings.sources if each.name == source.name), None)
    )


def _remote_embedder(models: Models) -> Embedder | None:
    if not (endpoint := models.embeddings):
        return None
    from knowledge.models.remote import RemoteEmbedder

    return RemoteEmbedder(endpoint.model, endpoint.url, endpoint.key, models.timeout_seconds)
