"""The digest in Block Kit."""

from collections.abc import Sequence

from bot.features.risk.incidents.messages import take_button, take_menu
from bot.features.risk.phrasing import MOST_LINKS, Phrasing, is_quotation
from bot.slack.blocks import Block, Message, actions, button, context, divider, header, notice, sections
from bot.slack.markup import bold, escape, link, quoted
from bot.wording import say
from graphs.risk.digest import Digest, Item
from graphs.risk.ranking import split

MUTE = "risk_mute"
UNMUTE = "risk_unmute"

_IN_FULL = 5


def post_and_thread(digest: Digest, words: Phrasing) -> tuple[Message, Message | None]:
    post, rest = split(digest.items)
    heading = words.say("the_rest", count=len(rest))
    thread = Message(heading, [*sections(bold(escape(heading))), *_listed(rest, words, in_full=0)]) if rest else None
    return _digest(digest, words, words.tally(post, len(rest)), _listed(post, words, _IN_FULL)), thread


def whole_digest(digest: Digest, words: Phrasing) -> Message:
    """For a private reply, which has no thread."""
    post, rest = split(digest.items)
    blocks = _listed(post, words, _IN_FULL)
    if rest:
        heading = sections(bold(escape(words.say("the_rest", count=len(rest)))))
        blocks += [divider(), *heading, *_listed(rest, words, in_full=0, first=len(post))]
    return _digest(digest, words, words.tally(digest.items), blocks)


def vendor_history(vendor: str, items: Sequence[Item], words: Phrasing) -> Message:
    if not items:
        return notice(words.say("no_history", vendor=vendor))
    heading = words.say("history", vendor=vendor)
    listed = (block for number, item in enumerate(items) for block in _item(item, number, words, dated=True))
    return Message(heading, [*sections(bold(escape(heading))), *listed])


def muted(event: str, words: Phrasing) -> Message:
    (said,) = sections(escape(words.say("muted")))
    return Message(words.say("muted"), [said | {"accessory": button(words.say("undo"), UNMUTE, event)}])


def _digest(digest: Digest, words: Phrasing, tally: str, items: Sequence[Block]) -> Message:
    if not digest.items:
        return notice(words.one_line(digest))
    heading = words.say("heading", day=words.day(digest))
    # The coverage is at the top, where a long digest cannot bury it.
    about = context(escape("\n".join([tally, *reversed(words.footer(digest))])))
    return Message(f"{heading} · {tally}", [header(heading), *about, *items])


def _listed(items: Sequence[Item], words: Phrasing, in_full: int, first: int = 0) -> list[Block]:
    """After the first few, what no chat model assessed takes three lines."""
    blocks: list[Block] = []
    brief: list[Item] = []
    for at, item in enumerate(items):
        if at < in_full or item.level or item.official:
            blocks += _item(item, first + at, words, dated=False)
        else:
            blocks += [*[divider()] * (0 < at == in_full), *_brief(item, first + at, words)]
            brief.append(item)
    return blocks + take_menu(brief, first, words.language)


def _brief(item: Item, number: int, words: Phrasing) -> list[Block]:
    title, quote = words.title(item), item.impacts[0].verdict.quote
    address = next((source.url for source in item.links if source.url), None)
    lines = [
        f"{bold(escape(words.companies(item.impacts)))} · {escape(words.why(item.impacts))}",
        link(address, title) if address else escape(title),
        *([quoted(escape(quote))] if quote != item.title else []),
        *_also_reported(item, words),
    ]
    first, *rest = sections("\n".join(lines))
    return [first | {"accessory": button(words.say("not_relevant"), f"{MUTE}:{number}", item.event)}, *rest]


def _also_reported(item: Item, words: Phrasing) -> list[str]:
    return [words.say("also_reported", title=link(one.url, one.title)) for one in item.also_reported]


def _item(item: Item, number: int, words: Phrasing, *, dated: bool) -> list[Block]:
    lines = []
    for at, part in enumerate(words.parts(item)):
        lines.append("\n" * bool(at) + " · ".join(filter(None, (bold(escape(part.label)), escape(part.tie)))))
        if at == 0:
            lines.append(bold(escape(words.title(item))))
            if item.summary != item.title:
                lines += [say(words.language, "signals.in_the_news")] if item.official else []
                lines.append(quoted(escape(item.summary)) if is_quotation(item) else escape(item.summary))
        lines += [f"• {bold(escape(name))}  {escape(text)}" if name else escape(text) for name, text in part.details]
        if part.quote:
            lines.append(quoted(escape(part.quote)))
    lines += _also_reported(item, words)
    *reported, when = item.official.split("\n")
    lines += map(escape, reported)
    first, *rest = sections("\n".join(lines))
    links = [link(source.url, source.outlet) for source in item.links[:MOST_LINKS]]
    if more := len(item.links[MOST_LINKS:]):
        links.append(words.say("more", count=more))
    small_print = " · ".join([*([escape(when)] if when else [words.day(item)] * dated), *words.notes(item), *links])
    mute = button(words.say("not_relevant"), f"{MUTE}:{number}", item.event)
    take = actions(take_button(item.event, number, words.language))
    return [divider(), first | {"accessory": mute}, *rest, *context(small_print), take]
