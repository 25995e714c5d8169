"""Questions with their expected answers, from JSON lines or a spreadsheet."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from pydantic import AliasChoices, Field, field_validator

from bot.app.unreadable import why_unread
from bot.cli.json_lines import read_json_lines
from bot.features.answers.exports import BatchQuestion, Said
from graphs.evaluation.results import Expected
from knowledge.errors import JibikiError
from knowledge.language.text import fold
from knowledge.readers.document import Unreadable
from knowledge.readers.sheets import Sheet, read_sheets

_SPREADSHEETS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls")
_COLUMNS = {
    "question": ("question", "questions", "質問"),
    "documents": ("document", "documents", "文書", "ファイル"),
    "answers": ("answer", "answers", "expected answer", "回答", "正解"),
    "answerable": ("answerable", "回答可能"),
    "earlier": ("earlier", "previous question", "前の質問"),
}
_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1", "はい", "○"), True)
_YES_OR_NO |= dict.fromkeys(("no", "n", "false", "0", "いいえ", "×"), False)


class Case(BatchQuestion):
    answerable: bool | None = None
    documents: list[str] = Field(default=[], validation_alias=AliasChoices("documents", "document"))
    answers: list[str] = Field(default=[], validation_alias=AliasChoices("answers", "answer"))

    @field_validator("documents", "answers", mode="before")
    @classmethod
    def _as_list(cls, written: object) -> list[str]:
        listed = written if isinstance(written, list) else [written]
        return [text for entry in listed if entry is not None and (text := str(entry).strip())]

    def expected(self, indexed: Collection[str]) -> Expected:
        labelled = True if self.documents or self.answers else None
        return Expected(
            answerable=labelled if self.answerable is None else self.answerable,
            documents=tuple(path for written in self.documents for path in _paths(written, indexed)),
            answers=tuple(self.answers),
        )


def read_cases(path: Path) -> list[Case]:
    if path.suffix.lower() not in _SPREADSHEETS:
        cases = list(read_json_lines(path, Case))
    else:
        try:
            cases = [case for sheet in read_sheets(path) for case in _from_sheet(sheet, path)]
        except Unreadable as error:
            raise JibikiError(f"Cannot read {path}: {why_unread('en', *error.causes)}.") from error
    if not cases:
        raise JibikiError(f'{path} has no questions. Each needs a field or column named "question".')
    return cases


def _from_sheet(sheet: Sheet, path: Path) -> Iterator[Case]:
    columns: dict[str, int] = {}
    for number, row in enumerate(sheet.rows, 1):
        if "question" not in columns:
            headers = [" ".join(fold(cell).replace("_", " ").split()) for cell in row]
            named = {field: at for at, header in enumerate(headers) for field in _COLUMNS if header in _COLUMNS[field]}
            # A title such as "Questions" may stand above the header.
            below = sheet.rows[number : number + 3]
            if not any(fold(cell).strip() in _COLUMNS["question"] for later in below for cell in later):
                columns = named
            continue
        cells = dict.fromkeys(_COLUMNS, "") | {field: row[at].strip() for field, at in columns.items()}
        if not any(cells.values()):
            continue
        if not cells["question"]:
            raise JibikiError(f"{path}, row {number}: the question is missing.")
        if cells["answerable"] and fold(cells["answerable"]) not in _YES_OR_NO:
            raise JibikiError(f'{path}, row {number}: answerable is "{cells["answerable"]}", not yes or no.')
        yield Case(
            question=cells["question"],
            history=[Said(role="user", text=cells["earlier"])] if cells["earlier"] else None,
            answerable=_YES_OR_NO.get(fold(cells["answerable"])),
            documents=re.split(r"[;；\n]", cells["documents"]),
            answers=re.split(r"[;；\n]", cells["answers"]),
        )


def _paths(written: str, indexed: Collection[str]) -> list[str]:
    """The documents that a person means: letter case, leading folders and the suffix may be left out."""
    if written in indexed:
        return [written]
    wanted = "/" + fold(written).replace("\\", "/").removeprefix("./").lstrip("/")
    meant = [
        path
        for path in indexed
        if any(f"/{fold(name)}".endswith(wanted) for name in (path, str(PurePosixPath(path).with_suffix(""))))
    ]
    return meant or [written]
