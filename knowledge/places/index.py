"""The gazetteer's names, in a SQLite file that is made on first use. Looking one up then takes no memory."""

import hashlib
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from dataclasses import astuple
from functools import cache
from pathlib import Path

from filelock import FileLock

from knowledge.language import spelling
from knowledge.memory import working_cache
from knowledge.models.files import cache_folder
from knowledge.places import sources
from knowledge.places.place import Place

_reading = threading.Lock()


@working_cache
def called(key: str) -> tuple[tuple[Place, bool], ...]:
    """The places with this name, the largest first, and whether it is their main name. `key` is from `key_of`."""
    query = "SELECT main, places.* FROM names JOIN places ON id = place WHERE key = ? ORDER BY population DESC"
    with _reading:
        return tuple((Place(*row), bool(main)) for main, *row in _index().execute(query, (key,)))


@working_cache
def begins_a_name(key: str) -> bool:
    with _reading:
        first = _index().execute("SELECT key FROM names WHERE key >= ? ORDER BY key LIMIT 1", (key,)).fetchone()
    return bool(first and first[0].startswith(key))


def nearest_town(latitude: float, longitude: float) -> Place | None:
    """Within a degree or so."""
    query = "SELECT * FROM places WHERE kind = 'town' AND abs(latitude - ?) < 1 AND abs(longitude - ?) < 1"
    with _reading:
        towns = [Place(*row) for row in _index().execute(query, (latitude, longitude))]
    return min(towns, key=lambda town: town.km_from(latitude, longitude), default=None)


@cache
def _index() -> sqlite3.Connection:
    recipe = [*map(sources.data_file, sources.DATA), *(Path(str(one.__file__)) for one in (sources, spelling))]
    name = f"places-{hashlib.sha256(b''.join(map(Path.read_bytes, recipe))).hexdigest()[:12]}.sqlite"
    try:
        file = _made(cache_folder() / name)
    except OSError:  # A model folder can be mounted read-only.
        file = _made(Path(tempfile.mkdtemp()) / name)
    return sqlite3.connect(f"{file.absolute().as_uri()}?immutable=1", uri=True, check_same_thread=False)


def _made(file: Path) -> Path:
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(file.with_suffix(".lock")):
            if not file.exists():
                # In a process of its own, which gives its memory back.
                subprocess.run([sys.executable, "-m", __name__, file], check=True, cwd=Path(__file__).parents[2])
    return file


def _write(file: Path) -> None:
    unfinished = file.with_suffix(".part")
    unfinished.unlink(missing_ok=True)
    with closing(sqlite3.connect(unfinished)) as sql, sql:
        columns = "id INTEGER PRIMARY KEY, kind, name, country, region, latitude, longitude, population, code"
        sql.execute(f"CREATE TABLE places ({columns})")
        sql.execute("CREATE TABLE names (key, place, main, PRIMARY KEY (key, place)) WITHOUT ROWID")
        for number, entry in enumerate(sources.entries(), 1):
            sql.execute("INSERT INTO places VALUES (?,?,?,?,?,?,?,?,?)", (number, *astuple(entry.place)[1:]))
            names = {spelling.key_of(name): name in entry.names for name in entry.other_names + entry.names}
            sql.executemany("INSERT INTO names VALUES (?,?,?)", [(key, number, main) for key, main in names.items()])
    unfinished.replace(file)


if __name__ == "__main__":
    _write(Path(sys.argv[1]))
