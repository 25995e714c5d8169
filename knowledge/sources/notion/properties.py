"""The properties of a database's row, in words."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from knowledge.sources.notion.api import plain

_SIGNS = {"yen": "¥", "dollar": "$", "euro": "€", "pound": "£"}


def title_of(page: Any) -> str:
    titles = (plain(value["title"]) for value in page["properties"].values() if value.get("type") == "title")
    return next(titles, "").strip() or "Untitled"


def number_formats(data_source: Any) -> dict[str, str]:
    columns = data_source.get("properties", {})
    return {name: column["number"].get("format", "") for name, column in columns.items() if column.get("number")}


def stated(page: Any, formats: Mapping[str, str]) -> list[tuple[str, str]]:
    """Relations and roll-ups are left out, since they show what is in other databases."""
    values = ((name, _in_words(value, formats.get(name, ""))) for name, value in page["properties"].items())
    return [(name, words) for name, words in values if words]


def uploaded_files(page: Any) -> Iterator[Any]:
    for value in page["properties"].values():
        yield from (file for file in value.get("files") or () if "file" in file)


def _in_words(property: Any, number_format: str = "") -> str:
    kind = property.get("type")
    if (value := property.get(kind)) is None:
        return ""
    match kind:
        case "rich_text":
            return "".join("[…]" if _names_a_page(part) else part["plain_text"] for part in value)
        case "select" | "status" | "place":
            return value.get("name") or value.get("address") or ""
        case "multi_select" | "people" | "files":
            return ", ".join(each["name"] for each in value if each.get("name"))
        case "date":
            return " – ".join(filter(None, (value["start"], value.get("end"))))
        case "checkbox" | "boolean":
            return "☒" if value else "☐"
        case "number":
            return _number(Decimal(str(value)), number_format)
        case "url" | "email" | "phone_number" | "string":
            return str(value)
        case "unique_id":
            return "-".join(str(part) for part in (value.get("prefix"), value.get("number")) if part)
        case "formula":
            return _in_words(value)
    return ""


def _names_a_page(part: Any) -> bool:
    return part.get("mention", {}).get("type") in ("page", "database")


def _number(value: Decimal, number_format: str) -> str:
    if number_format == "percent":
        return f"{(value * 100).normalize():f}%"
    if number_format in ("", "number"):
        return f"{value.normalize():f}"
    if number_format in _SIGNS:
        return f"{_SIGNS[number_format]}{value.normalize():,f}"
    currency = "" if number_format == "number_with_commas" else number_format.replace("_", " ")
    return f"{value.normalize():,f} {currency}".strip()
