from pathlib import Path


def command(file: Path) -> None:
    """Fill an empty database, SQLite or Postgres, from a backup."""
    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.runtime.backup import restore, summary

    with Core(load_settings()) as core:
        print(f"Restored {summary(restore(file, core.database))}.")
    print("A backup holds no unfinished jobs. At its next start, the bot answers what it missed.")
