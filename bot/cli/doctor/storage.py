"""The database."""

import shutil
import tempfile

from sqlalchemy.exc import ArgumentError, DBAPIError

from bot.app.core import Core
from bot.app.environment import variable
from bot.cli.doctor.finding import Finding, failed, passed, warned
from knowledge.errors import JibikiError

_LEAST_FREE_BYTES = 200_000_000
_URL_FIX = "Write JIBIKI_DATABASE_URL as postgresql://USER:PASSWORD@HOST/NAME, with %40 for an @ in the password."
# A driver's own message can hold part of a mistyped password, so it is only searched.
_CAUSES = {
    "authentication failed": ("Postgres refused the user or password.", _URL_FIX),
    "does not exist": ("Postgres has no such database or user.", "Create it, or correct JIBIKI_DATABASE_URL."),
    "permission denied": ("The user may not create or change tables.", "Make it the owner of the database."),
    "readonly": ("It cannot be written.", "Run Jibiki as the user that owns the data folder."),
    "not a database": ("The file is damaged.", "Restore it from a backup."),
    "malformed": ("The file is damaged.", "Restore it from a backup."),
}


def check_database(core: Core) -> Finding:
    folder, url = core.settings.data_folder, variable("JIBIKI_DATABASE_URL")
    try:
        is_shared = core.database.is_shared
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        fix = "Give this user the folder, or set JIBIKI_DATA_DIR to another."
        return failed("Database", f"Cannot write in {folder}: {error.strerror}.", fix)
    except (ArgumentError, ValueError):
        return failed("Database", "JIBIKI_DATABASE_URL is not a database address.", _URL_FIX)
    except DBAPIError as error:
        other = f"Check that the server runs. {_URL_FIX}" if url else f"Check the disk and the owner of {folder}."
        known = (cause for phrase, cause in _CAUSES.items() if phrase in str(error.orig))
        return failed("Database", *next(known, ("It cannot be opened.", other)))
    except JibikiError as error:
        return failed("Database", str(error), "Use the release that wrote it, or restore a backup.")
    if (free := shutil.disk_usage(folder).free) < _LEAST_FREE_BYTES:
        return warned("Database", f"Only {free // 10**6} MB are free in {folder}.", "Make room on that disk.")
    return passed("Database", "Postgres" if is_shared else f"SQLite, in {folder}")
