from dataclasses import dataclass


@dataclass(frozen=True)
class Edition:
    """What a page says of itself, in its own words. Each is empty where it says nothing."""

    date: str = ""
    """Such as "April 2026". Empty also when the page's date is only that on which its file was last saved."""
    version: str = ""
    supersedes: tuple[str, ...] = ()
    """What it replaces, such as "Travel Policy 2022"."""
    superseded_by: str = ""
