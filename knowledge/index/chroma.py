"""One Chroma collection, in a folder or on a server, and the two ways in which it fails."""

import shutil
import struct
import zlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import httpx

from knowledge.errors import JibikiError
from knowledge.models.encoders import Vectors
from knowledge.store.locks import Lock

if TYPE_CHECKING:  # Chroma takes 0.4 s to import, so that waits until a collection is opened.
    from chromadb.api import ClientAPI

_TIMEOUT = httpx.Timeout(30, connect=5)
_IDS_PER_PAGE = 20_000
_NO_SERVER = "No Chroma server answers at JIBIKI_CHROMA_URL."


class IndexTrouble(JibikiError):
    pass


class IndexAway(IndexTrouble):
    """The index cannot be reached or written just now. Its contents may well be intact."""


class IndexDamaged(IndexTrouble):
    pass


class ChromaCollection(ABC):
    _client: "ClientAPI | None" = None

    def open(self, name: str) -> None:
        with self._guarded():
            self._disconnect()
            self._client = self._connect()
            self._collection = self._client.get_or_create_collection(
                name, configuration={"hnsw": {"space": "ip"}}, embedding_function=None
            )

    def count(self) -> int:
        with self._guarded():
            return self._collection.count()

    def ids(self) -> set[int]:
        held: list[str] = []
        with self._guarded():
            while page := self._collection.get(include=[], limit=_IDS_PER_PAGE, offset=len(held))["ids"]:
                held += page
            return set(map(int, held))

    def nearest(self, vector: Vectors, sources: Collection[str], limit: int) -> list[int]:
        with self._guarded():
            # Chroma's filter slows with every row that it lets through, so first look without it.
            for looked_at in (limit * 4, limit * 20):
                found = self._collection.query(vector, n_results=looked_at, include=["metadatas"])
                labelled = list(zip(found["ids"][0], (found["metadatas"] or [[]])[0], strict=True))
                allowed = [int(chunk_id) for chunk_id, fields in labelled if fields and fields["source"] in sources]
                if len(allowed) >= limit or len(labelled) < looked_at:
                    return allowed[:limit]
            only: Any = {"source": {"$in": list(sources)}}
            return list(map(int, self._collection.query(vector, n_results=limit, where=only, include=[])["ids"][0]))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Call `add` and `remove` inside this context."""
        yield

    def add(self, ids: Sequence[int], vectors: Vectors, sources: Sequence[str]) -> None:
        with self._guarded():
            self._collection.upsert(list(map(str, ids)), vectors, [{"source": source} for source in sources])

    def remove(self, ids: Collection[int]) -> None:
        with self._guarded():
            self._collection.delete(list(map(str, ids)))

    def close(self) -> None:
        self._disconnect()

    @abstractmethod
    def wipe(self, name: str) -> None: ...

    @abstractmethod
    def _connect(self) -> "ClientAPI": ...

    @abstractmethod
    def _trouble(self, error: BaseException) -> IndexTrouble: ...

    def _disconnect(self) -> None:
        client, self._client = self._client, None
        if client:
            client.close()  # type: ignore[attr-defined]

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (IndexTrouble, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # Chroma raises plain Exception, and a panic in its Rust is not even that.
            raise self._trouble(error) from error


class ChromaFolder(ChromaCollection):
    """Chroma trusts its vector files: damaged ones crash the process or give wrong neighbours.

    So their checksum is kept beside them, and they are neither opened nor changed unless it still fits.
    """

    def __init__(self, folder: Path, owner: Lock) -> None:
        self._folder = folder
        self._seal = folder / "checksum"
        self._owner = owner

    def open(self, name: str) -> None:
        with self.writing():
            super().open(name)
            with self._guarded():
                assert self._client
                for other in self._client.list_collections():
                    if other.name != name:
                        self._client.delete_collection(other.name)
                self._collection.get(limit=1, include=["embeddings"])  # Loading the vectors rewrites their files.

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._guarded():
            if self._checksum() != (self._seal.read_bytes() if self._seal.exists() else b"0"):
                raise IndexDamaged("The vector index is damaged (its files have changed).")
        yield
        with self._guarded():
            for header in self._folder.glob("*/header.bin"):
                _blank_unused_slots(header)
            self._seal.write_bytes(self._checksum())

    def wipe(self, name: str) -> None:
        self._disconnect()
        shutil.rmtree(self._folder, ignore_errors=True)

    def close(self) -> None:
        super().close()
        self._owner.release()

    def _checksum(self) -> bytes:
        total = 0
        for path in sorted(self._folder.glob("*/*")):
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    total = zlib.crc32(block, total)
        return str(total).encode()

    def _connect(self) -> "ClientAPI":
        import chromadb
        from chromadb.api.shared_system_client import SharedSystemClient
        from chromadb.config import Settings

        try:
            return chromadb.PersistentClient(self._folder, Settings(anonymized_telemetry=False))
        except BaseException:
            SharedSystemClient.clear_system_cache()  # Or the next try is handed the half-opened client.
            raise

    def _trouble(self, error: BaseException) -> IndexTrouble:
        if shutil.disk_usage(self._folder.parent).free < 1 << 20:
            return IndexAway("The vector index cannot be written: the disk is full.")
        return IndexDamaged(f"The vector index is damaged ({type(error).__name__}).")


def server_answers(url: str) -> bool:
    """Whether a Chroma server replies to a heartbeat at the address. A malformed address counts as no reply."""
    try:
        httpx.get(httpx.URL(url).join("/api/v2/heartbeat"), timeout=_TIMEOUT).raise_for_status().json()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError):
        return False
    return True


class ChromaServer(ChromaCollection):
    def __init__(self, url: str) -> None:
        try:
            address = urlsplit(url)
            self._is_secure = address.scheme == "https"
            self._host, self._port = address.hostname or "", address.port or (443 if self._is_secure else 80)
        except ValueError:
            self._host = ""
        if not self._host or address.scheme not in ("http", "https"):
            raise JibikiError("JIBIKI_CHROMA_URL must look like http://host:8000.")
        self._url = url

    def wipe(self, name: str) -> None:
        from chromadb.errors import NotFoundError

        with self._guarded(), suppress(NotFoundError):
            if self._client:
                self._client.delete_collection(name)

    def _connect(self) -> "ClientAPI":
        import chromadb
        from chromadb.config import Settings

        # Chroma's client has no timeout, and calls the server before it can be given one.
        if not server_answers(self._url):
            raise IndexAway(_NO_SERVER)
        settings = Settings(anonymized_telemetry=False)
        client = chromadb.HttpClient(self._host, self._port, self._is_secure, settings=settings)
        client._server._session.timeout = _TIMEOUT  # type: ignore[attr-defined]
        return client

    def _trouble(self, error: BaseException) -> IndexTrouble:
        from chromadb.errors import InternalError, NotFoundError

        if isinstance(error, InternalError):
            return IndexDamaged("The vector index on the Chroma server is damaged.")
        if isinstance(error, NotFoundError):
            return IndexTrouble("The Chroma server has lost the vector index.")
        return IndexAway(_NO_SERVER)


def _blank_unused_slots(header: Path) -> None:
    """Chroma writes the empty slots from uncleared memory, which can hold anything that this process has read."""
    used, slot_size = struct.unpack_from("<QQ", header.read_bytes(), 20)
    for name, size in (("data_level0.bin", slot_size), ("length.bin", 4)):
        with header.with_name(name).open("r+b") as file:
            file.seek(used * size)
            unused = len(file.read())
            file.seek(used * size)
            file.write(bytes(unused))
