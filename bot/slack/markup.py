"""Between plain text and Slack's markup. Whatever Jibiki did not write itself goes through `escape`."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from urllib.parse import quote as percent_encode

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from knowledge.language.text import shorten, well_formed
from knowledge.links import Link, pieces

_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_ZERO_WIDTH_SPACE = "\u200b"
_LONGEST_LINK = 2800  # It must fit in one block.
_LONGEST_ADDRESS_SHOWN = 150
_BARE_URL = re.compile(r"(?<![!-')-~])(https?://[!#-'*-;=?-Z\\^-{}~]*[\w/=#])", re.ASCII)


def escape(text: str) -> str:
    """With `verbatim` blocks, this is what keeps text from pinging anyone or posing as a link."""
    return html.escape(text, quote=False)


def unescape(markup: str) -> str:
    return markup.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def link(url: str | None, label: str) -> str:
    label = escape(" ".join(label.split()))
    address = percent_encode(url or "", safe="%/:?#[]@!$&'()*+,;=~")
    made = f"<{escape(address)}|{label}>"
    return made if address.lower().startswith(("https://", "http://")) and len(made) <= _LONGEST_LINK else label


def with_links(text: str) -> str:
    """Escapes an expert's words, and links each address in them under its own name."""
    return "".join(_address(part) if at % 2 else escape(part) for at, part in enumerate(_BARE_URL.split(text)))


def with_own_links(text: str, links: Sequence[Link]) -> str:
    """Escapes a document's words and links those that it links, each with the host that it leads to."""
    return "".join(_own_link(words, own) if own else escape(words) for words, own in pieces(text, links))


def mention(user: str) -> str:
    return f"<@{user}>"


def channel_link(channel: str) -> str:
    return f"<#{channel}>"


def bold(markup: str) -> str:
    return f"*{markup}*"


def quoted(markup: str) -> str:
    return "\n".join(f"> {line}" for line in markup.splitlines() if line.strip())


def table(rows: Sequence[Sequence[str]]) -> str:
    """Rows of plain text, aligned in a code block."""
    cells = [[cell.replace("`", "'") for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    padded = ([cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)] for row in cells)
    return "```\n" + escape("\n".join("  ".join(row).rstrip() for row in padded)) + "\n```"


def from_markdown(markdown: str) -> str:
    """A model's Markdown. Its links become text that shows where they lead."""
    return "\n".join(_blocks(SyntaxTreeNode(_markdown.parse(markdown))))


def to_plain(markup: str) -> str:
    """A person's message as they typed it."""

    def spelled_out(token: re.Match[str]) -> str:
        target, _, label = token[1].partition("|")
        if target.startswith(("@", "#", "!")):
            return target[0].replace("!", "@") + (label.lstrip("@") or target[1:])
        is_its_own_label = label in ("", target, re.sub(r"^\w+:(//)?", "", target))
        return label or target if is_its_own_label else f"{label} ({target})"

    text = re.sub(r"<([^<>]+)>", spelled_out, well_formed(markup))
    return unescape(text).replace("\0", "").strip()


def _own_link(words: str, own: Link) -> str:
    linked = link(own.url, words)
    shows_host = linked.startswith("<") and re.match(rf"(https?://)?{re.escape(own.host)}(/|$)", words)
    return linked if shows_host or words == own.host else f"{linked} ({escape(own.host)})"


def _address(url: str) -> str:
    linked = link(url, shorten(url, _LONGEST_ADDRESS_SHOWN))
    return linked if linked.startswith("<") else escape(url)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _blocks(parent: SyntaxTreeNode) -> Iterator[str]:
    for block in parent.children:
        match block.type:
            case "paragraph":
                yield _inline(block)
            case "heading":
                yield bold(escape(_plain(block)))
            case "fence" | "code_block":
                yield f"```\n{escape(block.content)}```"
            case "blockquote":
                yield quoted("\n".join(_blocks(block)))
            case "table":
                yield table([[_plain(cell) for cell in row.children] for row in block.walk() if row.type == "tr"])
            case "bullet_list" | "ordered_list":
                for number, item in enumerate(block.children, int(block.attrs.get("start", 1))):
                    marker = f"{number}." if block.type == "ordered_list" else "•"
                    yield f"{marker} " + "\n    ".join(_blocks(item))


def _inline(node: SyntaxTreeNode) -> str:
    inner = "".join(_inline(child) for child in node.children)
    match node.type:
        case "text":
            # Markdown leaves **「…」** alone when Japanese text touches it.
            return re.sub(r"\*\*(\S[^*]*)\*\*", lambda found: _styled("*", found[1]), escape(node.content))
        case "code_inline":
            return _styled("`", escape(node.content))
        case "softbreak" | "hardbreak":
            return "\n"
        case "strong" | "em" | "s":
            return _styled({"strong": "*", "em": "_", "s": "~"}[node.type], inner)
        case "link" if (address := escape(str(node.attrs["href"]))) != inner:
            return f"{inner} ({address})"
    return inner


def _styled(mark: str, markup: str) -> str:
    """Slack takes a mark only at the edge of a word, and Japanese has no spaces to make one."""
    return f"{_ZERO_WIDTH_SPACE}{mark}{markup}{mark}{_ZERO_WIDTH_SPACE}"


def _plain(node: SyntaxTreeNode) -> str:
    return "".join(part.content for part in node.walk() if part.type in ("text", "code_inline"))
