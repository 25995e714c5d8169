import charset_normalizer


def decode(data: bytes) -> str | None:
    """The text in a file of unknown encoding, or None if it is not text."""
    match = charset_normalizer.from_bytes(data).best()
    return None if match is None else str(match)
