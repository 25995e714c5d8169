from pathlib import Path


def command(file: Path) -> None:
    """Copy the database to one new file. The bot may keep running."""
    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.runtime.backup import back_up, summary

    with Core(load_settings()) as core:
        print(f"Wrote {file}: {summary(back_up(core.database, file))}.")
