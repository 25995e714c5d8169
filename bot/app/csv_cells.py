import re


def as_text(cell: str) -> str:
    """Or a spreadsheet would run it as a formula."""
    return f"'{cell}" if re.match(r"\s*[=+\-@＝＋－＠]", cell) else cell
