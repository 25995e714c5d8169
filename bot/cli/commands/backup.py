from pathlib import Path


def command(file: Path) -> None:
    """Copy the database to one new file. The bot may keep running."""
    from bot.backup import back_up, summary
    from bot.core import Core
    from bot.settings.file import load_settings

    with Core(load_settings()) as core:
        print(f"Wrote {file}: {summary(back_up(core.database, file))}.")
