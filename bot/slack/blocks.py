"""Block Kit, within Slack's limits. Parameters named `markup` take escaped text; labels are plain."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from bot.slack.markup import escape
from knowledge.language.text import shorten

Block = dict[str, Any]

_TEXT_LIMIT = 2900  # Slack's 3,000, less room to close and reopen a code block.
_MESSAGE_BLOCKS = 50
_MESSAGE_CHARACTERS = 11_000
_FENCE = "```"
LONGEST_INPUT = 3000


@dataclass(frozen=True)
class Message:
    text: str
    """Plain. Shown in notifications."""
    blocks: Sequence[Block]

    def pages(self) -> list[dict[str, Any]]:
        """The arguments for as many Slack messages as this takes."""
        pages: list[list[Block]] = [[]]
        used = 0
        for block in self.blocks:
            size = len(json.dumps(block, ensure_ascii=False))
            if pages[-1] and (len(pages[-1]) == _MESSAGE_BLOCKS or used + size > _MESSAGE_CHARACTERS):
                pages.append([])
                used = 0
            pages[-1].append(block)
            used += size
        return [
            {"text": escape(shorten(self.text, 300)) if number == 1 else f"({number}/{len(pages)})", "blocks": blocks}
            for number, blocks in enumerate(pages, 1)
        ]


def notice(text: str) -> Message:
    """A message of plain text alone."""
    return Message(text, sections(escape(text)))


def sections(markup: str) -> list[Block]:
    return [{"type": "section", "text": _markup(piece)} for piece in _split(markup)]


def context(markup: str) -> list[Block]:
    """Small print."""
    return [{"type": "context", "elements": [_markup(piece)]} for piece in _split(markup)]


def header(label: str) -> Block:
    return {"type": "header", "text": _plain(label, 150)}


def divider() -> Block:
    return {"type": "divider"}


def button(label: str, action: str, value: str, style: Literal["primary", "danger"] | None = None) -> Block:
    made = {"type": "button", "text": _plain(label, 75), "action_id": action, "value": value}
    return made | {"style": style} if style else made


def actions(*elements: Block) -> Block:
    return {"type": "actions", "elements": list(elements)}


def menu(label: str, action: str, options: Mapping[str, str], chosen: str | None = None) -> Block:
    """`options` maps each value to its label."""
    listed = {value: {"text": _plain(text, 75), "value": value} for value, text in list(options.items())[:100]}
    made = {
        "type": "static_select",
        "action_id": action,
        "placeholder": _plain(label, 150),
        "options": [*listed.values()],
    }
    return made | {"initial_option": listed[chosen]} if chosen in listed else made


def text_box(initial: str = "", *, multiline: bool = False) -> Block:
    made = {"type": "plain_text_input", "multiline": multiline, "max_length": LONGEST_INPUT}
    return made | {"initial_value": shorten(initial, LONGEST_INPUT)} if initial else made


def field(name: str, label: str, element: Block, *, hint: str = "", optional: bool = False) -> Block:
    """An input of a modal. Its value comes back as `Submission.values[name]`."""
    made = {"type": "input", "block_id": name, "label": _plain(label, 2000), "optional": optional}
    return made | {"element": element | {"action_id": name}} | ({"hint": _plain(hint, 2000)} if hint else {})


def pop_up(name: str, blocks: Sequence[Block]) -> Block:
    """A modal with nothing to fill in."""
    return {"type": "modal", "callback_id": name, "title": _plain("Jibiki", 24), "blocks": list(blocks)}


def modal(form: str, title: str, blocks: Sequence[Block], *, submit: str, close: str, state: str = "") -> Block:
    """`state` comes back as `Submission.state`."""
    return {
        "type": "modal",
        "callback_id": form,
        "title": _plain(title, 24),
        "submit": _plain(submit, 24),
        "close": _plain(close, 24),
        "private_metadata": state,
        "blocks": list(blocks),
    }


def _markup(markup: str) -> Block:
    # Without `verbatim`, Slack turns a bare @here into a ping and a bare address into a link.
    return {"type": "mrkdwn", "text": markup, "verbatim": True}


def _plain(label: str, limit: int) -> Block:
    return {"type": "plain_text", "text": shorten(label, limit)}


def _split(markup: str) -> Iterator[str]:
    """Breaks at a line, else a sentence, else a word; never inside a link or an entity."""
    while len(markup) > _TEXT_LIMIT:
        window = re.sub(r"<[^>]*$|&\w*$", "", markup[:_TEXT_LIMIT])
        if len(window) <= len(f"{_FENCE}\n"):  # No more than the next piece may be given to reopen with.
            window = markup[:_TEXT_LIMIT]
        masked = re.sub(r"<[^>]*>", lambda token: "x" * len(token[0]), window)
        breaks = (masked.rfind(mark, _TEXT_LIMIT // 2) for mark in ("\n", "。", ". ", " "))
        cut = next((at + 1 for at in breaks if at > 0), len(window))
        piece, markup = markup[:cut], markup[cut:]
        if piece.count(_FENCE) % 2:
            piece, markup = piece + _FENCE, f"{_FENCE}\n{markup}"
        elif piece.rpartition("\n")[2].startswith("> "):
            markup = f"> {markup}"
        if piece.strip():
            yield piece.rstrip()
    if markup.strip():
        yield markup.rstrip()
