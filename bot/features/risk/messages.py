"""The digest in Block Kit."""

from collections.abc import Sequence

from bot.features.risk.phrasing import MOST_LINKS, Phrasing, is_quotation
from bot.slack.blocks import Block, Message, button, context, divider, header, notice, sections
from bot.slack.markup import bold, escape, link, quoted
from graphs.risk.digest import Digest, Item

MUTE = "risk_mute"
UNMUTE = "risk_unmute"


def post_and_thread(digest: Digest, words: Phrasing) -> tuple[Message, Message | None]:
    low = [item for item in digest.items if item.level == "Low"]
    thread = Message(words.tally(low), _items(low, words)[1:]) if low else None
    return _digest(digest, words, low_in_thread=True), thread


def whole_digest(digest: Digest, words: Phrasing) -> Message:
    """For a private reply, which has no thread."""
    return _digest(digest, words, low_in_thread=False)


def vendor_history(vendor: str, items: Sequence[Item], words: Phrasing) -> Message:
    if not items:
        return notice(words.say("no_history", vendor=vendor))
    heading = words.say("history", vendor=vendor)
    return Message(heading, [*sections(bold(escape(heading))), *_items(items, words, dated=True)])


def muted(event: str, words: Phrasing) -> Message:
    (said,) = sections(escape(words.say("muted")))
    return Message(words.say("muted"), [said | {"accessory": button(words.say("undo"), UNMUTE, event)}])


def _digest(digest: Digest, words: Phrasing, *, low_in_thread: bool) -> Message:
    if not digest.items:
        return notice(words.one_line(digest))
    heading = words.say("heading", day=words.day(digest))
    tally = words.tally(digest.items, low_in_thread=low_in_thread)
    # The coverage is at the top, where a digest that overflows into the thread cannot bury it.
    about = context(escape("\n".join([tally, *reversed(words.footer(digest))])))
    items = [item for item in digest.items if item.level != "Low" or not low_in_thread]
    return Message(f"{heading} · {tally}", [header(heading), *about, *_items(items, words)])


def _items(items: Sequence[Item], words: Phrasing, *, dated: bool = False) -> list[Block]:
    return [block for number, item in enumerate(items) for block in _item(item, number, words, dated=dated)]


def _item(item: Item, number: int, words: Phrasing, *, dated: bool) -> list[Block]:
    lines = []
    for at, part in enumerate(words.parts(item)):
        lines.append("\n" * bool(at) + " · ".join(filter(None, (bold(escape(part.label)), escape(part.tie)))))
        if at == 0:
            lines.append(bold(escape(words.title(item))))
            if item.summary != item.title:
                lines.append(quoted(escape(item.summary)) if is_quotation(item) else escape(item.summary))
        lines += [f"• {bold(name)}  {escape(text)}" for name, text in part.details]
        if part.quote:
            lines.append(quoted(escape(part.quote)))
    first, *rest = sections("\n".join(lines))
    links = [link(source.url, source.outlet) for source in item.links[:MOST_LINKS]]
    if more := len(item.links[MOST_LINKS:]):
        links.append(words.say("more", count=more))
    small_print = " · ".join([*([words.day(item)] if dated else []), *words.notes(item), *links])
    mute = button(words.say("not_relevant"), f"{MUTE}:{number}", item.event)
    return [divider(), first | {"accessory": mute}, *rest, *context(small_print)]
