from typing import Annotated

import typer

from knowledge.errors import JibikiError


def command(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Without one, it only lists.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Confirm all that is listed.")] = False,
) -> None:
    """List or confirm what is withheld. Content is withheld while its audience is in doubt."""
    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.app.unreadable import why_unread
    from bot.cli.terminal import printable
    from bot.features.access.doubts import doubts_of

    with Core(load_settings()) as core:
        doubts = doubts_of(core)
        if unknown := set(ids or ()) - {doubt.id for doubt in doubts}:
            raise JibikiError(f"Nothing is withheld as {min(unknown)} now. Run jibiki confirm to see what is.")
        for doubt in doubts:
            if everything or doubt.id in (ids or ()):
                doubt.confirm()
                print(f"Confirmed {doubt.id}. A running bot follows within a minute.")
            elif not ids:
                print(printable(f"{doubt.id}  {doubt.described('en')}"))
                for file in doubt.files:
                    print(printable(f"    {file.source.rstrip('/')}/{file.path}: {why_unread('en', file.cause)}"))
                print(f"    To confirm: jibiki confirm {doubt.id}")
    if not doubts:
        print("Nothing is withheld.")
