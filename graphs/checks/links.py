"""Finds the links in a text, so that code can tell whether a model made one up."""

import re

_LINK = re.compile(r"(?:\b[a-z][a-z0-9+.-]{0,20}://|\bwww\.|\bmailto:)[!#-'*-;=?-Z\\^-~]+", re.IGNORECASE)


def links_in(text: str) -> set[str]:
    return {link.rstrip(".,;:!?") for link in _LINK.findall(text)}


def unsourced_links(claim: str, source: str) -> set[str]:
    """The claim's links that the source does not hold."""
    return links_in(claim) - links_in(source)
