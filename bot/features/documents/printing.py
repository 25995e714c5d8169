"""A document as `jibiki read` prints it."""

from knowledge.readers.document import Document


def printed(document: Document) -> str:
    """Each section's links follow it, so that every quote is still one unbroken span of what is printed."""
    edition = document.edition
    about = {
        "dated": (document.dated or edition.date) if edition.date else "",
        "saved": "" if edition.date else document.dated,
        "version": edition.version,
        "supersedes": "; ".join(edition.supersedes),
        "superseded by": edition.superseded_by,
    }
    said = " · ".join(f"{name} {value}" for name, value in about.items() if value)
    parts = [f"# {document.title}", said and f"({said})"]
    for section in document.sections:
        parts += [f"## {' › '.join(section.headings)}" if section.headings else "", section.text]
        parts.append("\n".join(f"[{section.text[link.start : link.end]}]: {link.url}" for link in section.links))
    return "\n\n".join(filter(None, parts))
