from dataclasses import dataclass
from typing import Literal

NETWORK_FIX = "Check the network, and HTTPS_PROXY, NO_PROXY and SSL_CERT_FILE if you are behind a proxy."


@dataclass(frozen=True)
class Finding:
    """Its words are ours, never a library's, which may repeat a secret."""

    level: Literal["ok", "off", "warn", "FAIL"]
    subject: str
    text: str
    fix: str = ""


def passed(subject: str, text: str) -> Finding:
    return Finding("ok", subject, text)


def unused(subject: str, text: str) -> Finding:
    return Finding("off", subject, text)


def warned(subject: str, text: str, fix: str) -> Finding:
    return Finding("warn", subject, text, fix)


def failed(subject: str, text: str, fix: str) -> Finding:
    return Finding("FAIL", subject, text, fix)
