"""Lets the tests in one process share what is slow to start. Each part is the real one, started once."""

import gc
import os
import shutil
import sqlite3
import ssl
from contextlib import ExitStack, closing, contextmanager

import onnxruntime
import pytest

from bot.app.features import migration_folders
from knowledge.index import sync
from knowledge.readers.isolation import Reader
from knowledge.store.database import FILE_NAME, Database


class RememberingSession(onnxruntime.InferenceSession):
    """A model gives the same output for the same tokens, so it runs once on each."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self._outputs = {}

    def run(self, names, feed):
        key = repr(names), *((name, array.shape, array.tobytes()) for name, array in feed.items())
        if key not in self._outputs:
            self._outputs[key] = super().run(names, feed)
        return [output.copy() for output in self._outputs[key]]


@pytest.fixture(scope="session", autouse=True)
def shared_models():
    sessions = {}

    def open_session(path, *arguments, **options):
        if path not in sessions:
            sessions[path] = RememberingSession(path, *arguments, **options)
        return sessions[path]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(onnxruntime, "InferenceSession", open_session)
        yield


@pytest.fixture(scope="session", autouse=True)
def shared_readers():
    """A sync borrows a reader's process. The PATH decides whether that process finds Tesseract."""
    idle = {}

    @contextmanager
    def borrow():
        readers = idle.setdefault(os.environ.get("PATH"), [])
        reader = readers.pop() if readers else stack.enter_context(Reader())
        yield reader
        readers.append(reader)

    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sync, "Reader", borrow)
        yield


@pytest.fixture(scope="session", autouse=True)
def shared_certificates():
    """Each new HTTP client would parse every trusted certificate again."""
    create, contexts = ssl.create_default_context, {}

    def create_once(purpose=ssl.Purpose.SERVER_AUTH, **trusted):
        if purpose != ssl.Purpose.SERVER_AUTH:
            return create(purpose, **trusted)
        key = *trusted.items(), os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
        if key not in contexts:
            contexts[key] = create(purpose, **trusted)
        return contexts[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ssl, "create_default_context", create_once)
        yield


@pytest.fixture(scope="session")
def copy_empty_database(tmp_path_factory):
    """Spares a new data folder the migrations, which run once."""
    migrated = tmp_path_factory.mktemp("migrated")
    Database(migrated, None, migration_folders()).close()

    def copy(folder):
        if not (folder / FILE_NAME).exists() and "JIBIKI_DATABASE_URL" not in os.environ:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.copyfile(migrated / FILE_NAME, folder / FILE_NAME)

    return copy


class EmptyJobsFile:
    """DBOS takes a second to notice the queues in a new file, so later bots start from a copy of the first one's."""

    def __init__(self, path):
        self._path = path

    @contextmanager
    def starting_in(self, folder):
        jobs = folder / "jobs.db"
        if self._path.exists() and not jobs.exists():
            shutil.copyfile(self._path, jobs)
        is_first = not jobs.exists()
        yield
        if is_first and jobs.exists():  # On Postgres there is no such file.
            with closing(sqlite3.connect(jobs)) as used, closing(sqlite3.connect(self._path)) as copy:
                used.backup(copy)
                copy.executescript("PRAGMA foreign_keys=ON; DELETE FROM workflow_status")


@pytest.fixture(scope="session")
def empty_jobs_file(tmp_path_factory):
    return EmptyJobsFile(tmp_path_factory.mktemp("jobs") / "jobs.db")


def pytest_collection_finish():
    gc.freeze()  # Or every full collection walks all that the imports made.
