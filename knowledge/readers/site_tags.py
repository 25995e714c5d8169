"""The tags that Jekyll, Eleventy and Hugo replace when they build a page from Markdown."""

import re

_PART = re.compile(
    r"(?P<code>^[ \t]*(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]+`)"
    r"|\{%-? *(?P<block>comment|raw) *-?%\}(?P<inside>(?s:.*?))(?:\{%-? *end(?P=block) *-?%\}|\Z)"
    r"|(?P<address>\]\( *|\]: *|(?:href|src)=[\"'])?"
    r"(?:\{%-?(?P<tag>[^{}]{1,1000}?)-?%\}|\{\{[<%](?P<shortcode>[^{}]{1,1000}?)[>%]\}\}|\{\{(?P<value>[^{}]{1,200})\}\})",
    re.MULTILINE,
)
_QUOTED = re.compile(r"\"([^\"]*)\"|'([^']*)'")
_A_FILE = re.compile(r"\S*[/.]\S+")
# Without these, two branches would read as one text, and a missing part would go unseen.
_LEFT_IN_SIGHT = re.compile(r"(?:end)?(?:if|unless|for|case)\b|(?:els(?:e|if)|elif|when|include)\b")


def as_built(markdown: str) -> str:
    return _PART.sub(_built, markdown)


def _built(found: re.Match[str]) -> str:
    if found["block"]:
        return found["inside"] if found["block"] == "raw" else ""
    tag = (found["tag"] or found["shortcode"] or "").strip()
    quoted = [double or single for double, single in _QUOTED.findall(tag or found["value"] or "")]
    if found["address"]:
        return found["address"] + (quoted[0] if quoted else tag.partition(" ")[2].strip())
    if not tag or _LEFT_IN_SIGHT.match(tag):
        return found[0]
    return next((each for each in quoted if not _A_FILE.fullmatch(each)), "")  # Later arguments are styles.
