import sys
from pathlib import Path

from knowledge.errors import JibikiError


def command(file: Path) -> None:
    """Print the text that a file yields."""
    from bot.app.unreadable import why_unread
    from knowledge.readers.document import Unreadable
    from knowledge.readers.isolation import Reader

    if file.is_dir():
        raise JibikiError(f"{file} is a folder; name a file in it.")
    try:
        with Reader() as reader:
            document = reader.read(file)
    except Unreadable as error:
        raise JibikiError(f"Cannot read {file}: {why_unread('en', *error.causes)}.") from error
    print(document.text, flush=True)
    for gap in document.gaps:
        print(f"Not read: {why_unread('en', gap)}.", file=sys.stderr)
