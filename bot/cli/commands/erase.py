import re
from typing import Annotated

import typer

from knowledge.errors import JibikiError


def command(member: Annotated[str, typer.Argument(metavar="MEMBER_ID", help="Such as U012ABC.")]) -> None:
    """Erase what is stored about one person."""
    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.runtime.retention import erase

    if not re.fullmatch(r"[UW][A-Z0-9_]+", member):
        raise JibikiError(f'"{member}" is not a member id. In Slack, open the profile and choose "Copy member ID".')
    with Core(load_settings()) as core:
        deleted = erase(core.database, member)
    print(f"Erased {member}: {'; '.join(deleted) or 'all that was stored'}.")
