import sys
from pathlib import Path
from typing import Annotated

import typer

from knowledge.errors import JibikiError


def command(
    file: Path,
    encoding: Annotated[str | None, typer.Option(help="Of a text file that is not Unicode, such as cp1250.")] = None,
) -> None:
    """Print the text that a file yields."""
    from bot.app.unreadable import why_unread
    from bot.features.documents.printing import printed
    from knowledge.decoding import known_encoding
    from knowledge.readers.document import Unreadable
    from knowledge.readers.isolation import Reader

    if file.is_dir():
        raise JibikiError(f"{file} is a folder; name a file in it.")
    try:
        encoding = encoding and known_encoding(encoding)
    except ValueError as error:
        raise JibikiError(f"--encoding: {error}.") from error
    try:
        with Reader() as reader:
            document = reader.read(file, encoding=encoding)
    except Unreadable as error:
        raise JibikiError(f"Cannot read {file}: {why_unread('en', *error.causes)}.") from error
    print(printed(document), flush=True)
    for gap in document.gaps:
        print(f"Not read: {why_unread('en', gap)}.", file=sys.stderr)
    if document.pictures:
        print(f"Not read: any text in its pictures ({document.pictures}).", file=sys.stderr)
