import re
from typing import Annotated

import typer

from knowledge.errors import JibikiError


def command(member: Annotated[str, typer.Argument(metavar="MEMBER_ID", help="Such as U012ABC.")]) -> None:
    """Erase what is stored about one person."""
    from bot.app.core import Core
    from bot.app.environment import variable
    from bot.app.settings import load_settings
    from bot.runtime.retention import erase
    from knowledge.store.database import FILE_NAME

    if not re.fullmatch(r"[UW][A-Z0-9_]+", member):
        raise JibikiError(f'"{member}" is not a member id. In Slack, open the profile and choose "Copy member ID".')
    settings = load_settings()
    if not variable("JIBIKI_DATABASE_URL") and not (settings.data_folder / FILE_NAME).exists():
        raise JibikiError(
            f"Nothing was erased: there is no database in {settings.data_folder}. "
            "Run this where jibiki.toml is, with the bot's environment."
        )
    with Core(settings) as core:
        deleted = erase(core.database, member)
    print(f"Erased {member}: {'; '.join(deleted) or 'all that was stored'}.")
