from knowledge.value import Value


class CorrectedPage(Value):
    """A page that an expert has found to be out of date."""

    label: str
    document: str
    title: str
    url: str | None = None
    quote: str
    """What it said that was wrong."""
    digest: str = ""
    """Of its file, when the correction was last confirmed."""
    has_changed: bool = False
    """Since then. Set by a search."""
