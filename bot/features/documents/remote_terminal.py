"""Syncs the remote sources side by side, while a command waits."""

import time

from rich.live import Live
from rich.text import Text

from bot.app.core import Core
from bot.cli.terminal import err, printable
from bot.features.documents.kinds import connector_class
from bot.features.documents.remote import MOST_AT_ONCE, Pulling, is_due
from knowledge.index.search import DocumentIndex
from knowledge.sources.pull import Pulled
from knowledge.sources.state import State, states

_QUICK_SECONDS = 10


def pull_all(core: Core, index: DocumentIndex, *, is_in_a_hurry: bool) -> list[Pulled]:
    """In a hurry, a source that is slow to list is left alone until it is due."""
    known, threads, said = states(index.database), [], set()
    for source in (source for source in index.sources if source.is_remote):
        state = known.get(source.name, State())
        if_due = is_in_a_hurry and (state.seconds_taken or 0) > _QUICK_SECONDS
        if if_due and state.tried_at and not is_due(source, state):
            checked = state.tried_at.astimezone(core.settings.timezone)
            err.print(printable(f"Using {source.name} as it was at {checked:%H:%M %Z}."), style="dim")
        note = connector_class(source.kind).permissions_note
        if note and note not in said and not state.tried_at and not is_in_a_hurry:
            said.add(note)
            err.print(printable(f"{source.name}: {note}"))
        threads.append(
            Pulling(core, index.database, source, waits=not (is_in_a_hurry and state.tried_at), if_due=if_due)
        )

    def progress() -> Text:
        busy = (thread.pulled for thread in threads if thread.is_alive())
        return Text("\n".join(f"{each.source.name}: {each.listed:,} found, {each.fetched:,} fetched" for each in busy))

    live = Live(console=err, transient=True, get_renderable=progress)
    try:
        if err.is_terminal:
            live.start()
        for thread in threads:
            while sum(map(Pulling.is_alive, threads)) >= MOST_AT_ONCE:
                time.sleep(0.1)
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        live.stop()
        for thread in threads:
            thread.stop.set()
        for thread in filter(Pulling.is_alive, threads):
            thread.join(1)
    if error := next((thread.error for thread in threads if thread.error), None):
        raise error
    for each in (thread.pulled for thread in threads):
        is_a_part = each.source.kind == "website" and each.source.name.count("/") > 3
        if is_a_part and each.listed == each.fetched == 1 and not each.failure:
            err.print(
                printable(f"Only one page is under {each.source.name}. For the whole site, give its top address.")
            )
    return [thread.pulled for thread in threads]
