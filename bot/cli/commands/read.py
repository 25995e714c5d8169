from pathlib import Path

from knowledge.errors import JibikiError


def command(file: Path) -> None:
    """Print the text that a file yields."""
    from knowledge.documents.document import Unreadable
    from knowledge.documents.readers import read

    try:
        print(read(file).text)
    except Unreadable as error:
        raise JibikiError(f"Cannot read {file}: {error}.") from error
