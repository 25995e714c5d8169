"""What answers come from: folders, your own tools and the web."""

from collections.abc import Iterator

from sqlalchemy import select

from bot.app.core import Core
from bot.cli.doctor.finding import NETWORK_FIX, Finding, failed, passed, unused, warned
from knowledge.errors import JibikiError
from knowledge.index.tables import skipped_files
from knowledge.readers.ocr import ocr_languages
from knowledge.sources.folders import list_folder
from knowledge.web import WebUnavailable


def check_folders(core: Core) -> Iterator[Finding]:
    sources = core.settings.sources
    if not sources:
        yield warned("Documents", "None are set.", "Add [[documents]] with a path to jibiki.toml.")
    for source in sources:
        subject, listing = f"Documents in {source.name}", list_folder(source, sources)
        with core.database.transaction() as sql:
            skipped = sql.execute(select(skipped_files).where(skipped_files.c.source == source.name)).all()
        unread = {row.path: row.cause for row in skipped if row.path in listing.files} | listing.refused
        if listing.trouble:
            fix = "Correct the path, which is relative to jibiki.toml, or let this user read the folder."
            yield failed(subject, f"{source.folder} cannot be read: {listing.trouble}.", fix)
        elif unread:
            path, cause = min(unread.items())
            text = f"{len(unread):,} could not be read in full, such as {path}: {cause}."
            yield warned(subject, text, "Run jibiki sync, which lists each with its cause.")
        elif not listing.files:
            text = f"{source.folder} holds no document that Jibiki reads."
            yield warned(subject, text, "Put documents in it, or check include and exclude.")
        else:
            yield passed(subject, f"{len(listing.files):,} found, audience {source.label}.")


def check_tools(core: Core) -> Iterator[Finding]:
    try:
        tools = core.own_tools
    except JibikiError as error:
        core.own_tools = []  # So that the channels can still be checked.
        yield failed("Tools", str(error), "Correct the file, or take it out of tools.")
    else:
        yield from (passed(f"Tool {tool.name}", f"It loads, audience {tool.audience}.") for tool in tools)


def check_ocr(core: Core) -> Iterator[Finding]:
    if languages := ocr_languages():
        yield passed("OCR", f"Tesseract reads {languages}.")
    else:
        fix = "apt install tesseract-ocr tesseract-ocr-jpn tesseract-ocr-jpn-vert, or brew install tesseract-lang"
        yield warned("OCR", "Without Tesseract and its English and Japanese data, scans are skipped.", fix)


def check_web(core: Core) -> Iterator[Finding]:
    if not core.web:
        yield unused("Web search", "TAVILY_API_KEY is not set.")
        return
    try:
        core.web.results("weather", max_results=1)
    except WebUnavailable as error:
        yield failed("Web search", f"{error}.", f"Check TAVILY_API_KEY and the plan's credits. {NETWORK_FIX}")
    else:
        yield passed("Web search", "Tavily answers.")
