"""Everything that waits for an admin's word, each with what confirming it does."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from bot.app.bindings import confirm_bindings, withheld_bindings
from bot.app.core import Core
from bot.app.tools import labels_in_use
from bot.features.documents.exports import confirm_wider_settings, sources_of, wider_settings
from bot.wording import say
from knowledge.audience import STAFF
from knowledge.index.backlog import files_to_read
from knowledge.index.withholding import WithheldFile, release, withheld_files
from knowledge.language.text import Language


@dataclass(frozen=True)
class Doubt:
    id: str
    """Changes with what is at stake, so that an old button cannot confirm more than its message said."""
    phrase: str
    details: Mapping[str, object]
    """Nothing that only some of the staff may read, such as a restricted file's name."""
    confirm: Callable[[], None]
    files: tuple[WithheldFile, ...] = ()
    is_complete: bool = True
    """False while a sync may still add files to it."""

    def described(self, language: Language, channel_name: Callable[[str], str] = str) -> str:
        """A label is a channel's id if only saved answers are tied to it, or if the settings give the id."""
        labels = {key: channel_name(str(self.details[key])) for key in ("label", "audience") if key in self.details}
        return say(language, f"access.{self.phrase}", **{**self.details, **labels})


def doubts_of(core: Core) -> list[Doubt]:
    return [*_changed_channels(core), *_withheld_files(core), *_wider_settings(core)]


def _changed_channels(core: Core) -> Iterator[Doubt]:
    """A channel can have two labels: its name for the documents, and its id for the saved answers."""
    changes = defaultdict(list)
    for binding in withheld_bindings(core.database):
        if binding.label in labels_in_use(core):
            changes[binding.channel, binding.last_seen].append(binding)
    for (channel, (found, is_private)), bindings in changes.items():
        if found != channel:
            phrase = "replaced" if is_private else "replaced_by_public"
        else:
            phrase = "was_public" if is_private else "made_public"
        details = {"label": bindings[0].label, "channel": found}
        since = min(binding.changed_at for binding in bindings if binding.changed_at)
        yield Doubt(
            _id(channel, found, is_private, since), phrase, details, partial(confirm_bindings, core.database, bindings)
        )


def _withheld_files(core: Core) -> Iterator[Doubt]:
    labels = {source.name: source.label for source in sources_of(core)}
    numbers = {name: number for number, name in enumerate(labels, 1)}
    groups = defaultdict(list)
    for file in withheld_files(core.database, labels):
        kind = file.cause.code.removeprefix("withheld_").replace("folder", "copy")
        groups[file.source, kind, str(file.cause.details["origin"]) if kind == "missing" else ""].append(file)
    for (source, kind, origin), files in groups.items():
        folder = source if STAFF.may_read(labels[source]) else f"[[documents]] {numbers[source]}"
        details = {
            "count": len(files),
            "folder": folder,
            "audience": labels[source],
            "number": numbers.get(origin, "?"),
        }
        yield Doubt(
            _id(labels[source], [(file.source, file.path, file.content) for file in files]),
            kind,
            details,
            partial(release, core.database, files, labels[source]),
            tuple(files),
            is_complete=source not in files_to_read(core.database),
        )


def _wider_settings(core: Core) -> Iterator[Doubt]:
    if wider := wider_settings(core.database):
        details = {"numbers": ", ".join(map(str, wider.entries))}
        yield Doubt(_id(wider), "wider_settings", details, partial(confirm_wider_settings, core.database, wider))


def _id(*at_stake: object) -> str:
    return hashlib.sha256(repr(at_stake).encode()).hexdigest()[:8]
