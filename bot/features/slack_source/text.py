"""A message's markup as the plain text that its readers saw."""

import re
from collections.abc import Callable

from bot.slack.markup import unescape
from knowledge.links import Link

Naming = Callable[[str], str]
"""From "@U012" or "#C012" to "@Ann" or "#help-it"."""

_CODE = re.compile(r"```(.+?)```|`([^`\n]+)`", re.DOTALL)
_TOKEN = re.compile(r"<([^<>\s][^<>]*)>")
_STAND_IN = re.compile("\0([0-9]+)\0")
_STYLED = re.compile(r"(?<![A-Za-z0-9*_~/\\])([*_~])(?=[^\s*_~]|(?!\1)[*_~])(.{1,2000}?)(?<=\S)\1(?![A-Za-z0-9])")
_EMOJI = re.compile(
    r"(?<![0-9:])(?::(?:[g-z_][a-z0-9_+'-]*|[a-f]+[g-z_][a-z0-9_+'-]*|[+-]1|100|[ぁ-ヺー一-鿿_]+):)+(?![A-Za-z0-9])"
)
# The others only decorate.
_MEANINGFUL = {"x": "✗", "no_entry": "✗", "no_entry_sign": "✗", "o": "○", "warning": "⚠", "arrow_right": "→"}
_MEANINGFUL |= {"white_check_mark": "✓", "heavy_check_mark": "✓"}
_MEANINGFUL |= {word: f"{n}." for n, word in enumerate(("one", "two", "three", "four", "five", "six"), 1)}
_MENTION = re.compile(r"<([@#]\w+)(?:\|[^<>]*)?>|!\[\]\(([@#]\w+)\)")


def readable(markup: str, naming: Naming) -> tuple[str, tuple[Link, ...]]:
    """Code stays letter for letter. What is struck through is left out, since its writer took it back."""
    kept: list[tuple[str, str | None]] = []

    def set_aside(words: str, url: str | None = None) -> str:
        kept.append((unescape(words), url and unescape(url)))
        return f"\0{len(kept) - 1}\0"

    def code(found: re.Match[str]) -> str:
        words = set_aside(_TOKEN.sub(lambda token: _spelled(token[1], naming)[0], found[1] or found[2]).strip("\n"))
        return f"\n{words}\n" if found[1] else words

    text = _CODE.sub(code, markup.replace("\0", ""))
    text = _TOKEN.sub(lambda token: set_aside(*_spelled(token[1], naming)), text)
    text = _EMOJI.sub(lambda run: "".join(_MEANINGFUL.get(name, "") for name in run[0].split(":")), text)
    for _ in "*_~":
        text = _STYLED.sub(lambda styled: "" if styled[1] == "~" else styled[2], text)
    lines = (" ".join(line.split()) for line in unescape(text).splitlines())
    plain, links = "", []
    for at, part in enumerate(_STAND_IN.split("\n".join(filter(None, lines)))):
        words, url = kept[int(part)] if at % 2 else (part, None)
        links += [Link(len(plain), len(plain) + len(words), url)] if url else []
        plain += words
    return plain, tuple(links)


def mentioned(markup: str) -> set[str]:
    """Member ids."""
    targets = (found[1] or found[2] for found in _MENTION.finditer(markup))
    return {target[1:] for target in targets if target[0] == "@"}


def canvas_with_names(markdown: str, naming: Naming) -> str:
    return _MENTION.sub(lambda found: re.sub(r"[][\\*_`<>|]", r"\\\g<0>", naming(found[1] or found[2])), markdown)


def _spelled(token: str, naming: Naming) -> tuple[str, str | None]:
    """Its words, and its address if it is a link."""
    target, _, label = token.partition("|")
    if target.startswith(("@", "#")):
        return naming(target), None
    if target.startswith("!date^"):
        return label, None
    if target.startswith("!"):
        return "@" + (label.lstrip("@") or target[1:].partition("^")[0].replace("subteam", "group")), None
    return label or target, target
