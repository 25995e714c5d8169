"""The readers: sample files, PDFs beside kreuzberg, growth with size, and damaged files under the stated limits."""

import argparse
import json
import multiprocessing
import random
import resource
import subprocess
import tempfile
import time
import unicodedata
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest.mock import patch

import docx
from reportlab.platypus import Paragraph

from bot.app.unreadable import why_unread
from bot.features.documents.printing import printed
from knowledge.readers import limits
from knowledge.readers.document import Unreadable
from knowledge.readers.formats import read, read_bytes
from knowledge.readers.isolation import Reader
from tests.files import saved, typeset, xlsx, zipped
from tests.office_files import (
    SAMPLE_NAMES,
    WRITERS,
    damaged,
    odf_frame,
    odf_paragraph,
    odf_table,
    open_document,
    sample,
)

_SENTENCE = "Staff who travel for work are repaid within thirty days of sending in receipt number {}. "
_KREUZBERG = """
import sys, time, kreuzberg
config = kreuzberg.ExtractionConfig(use_cache=False)
kreuzberg.extract_file_sync(sys.argv[1], config=config)
started = time.process_time()
for path in sys.argv[1:]:
    kreuzberg.extract_file_sync(path, config=config)
print(time.process_time() - started)
"""


def check_samples(folder: Path) -> None:
    """`expect.jsonl` has a line for each file: {"file", "contains": [phrase, …], "not_contains"?, "needs"?}."""
    lines = map(json.loads, (folder / "expect.jsonl").read_text(encoding="utf-8").splitlines())
    samples, right = [line for line in lines if "kind" not in line], 0
    with Reader() as reader:
        for each in samples:
            try:
                text = _comparable(printed(reader.read(folder / each["file"])))
                wrong = [f"lacks {phrase!r}" for phrase in each["contains"] if _comparable(phrase) not in text]
                wrong += [f"has {phrase!r}" for phrase in each.get("not_contains", ()) if _comparable(phrase) in text]
            except Unreadable as error:
                wrong = [] if each.get("needs") == error.causes[0].code else [why_unread("en", *error.causes)]
            right += not wrong
            if wrong:
                print(f"{each['file']}: {'; '.join(wrong)}")
    print(f"{right} of {len(samples)} files in {folder.name} match to the letter\n")


def compare_pdfs(folders: list[Path], python: str) -> None:
    """Those with a text layer. Neither side's imports are counted, and each has the best of three turns."""
    import pypdfium2

    paths, pages = [], 0
    for path in sorted(path for folder in folders for path in folder.rglob("*.pdf")):
        try:
            pdf = pypdfium2.PdfDocument(path)
        except pypdfium2.PdfiumError:
            continue
        if all(page.get_textpage().count_chars() > 100 for page in pdf):
            paths.append(path)
            pages += len(pdf)
    limits.collect_seldom()
    ours, theirs = [], []
    for _ in range(3):
        ours.append(_cpu(lambda: [read(path) for path in paths]))
        theirs.append(float(subprocess.check_output([python, "-c", _KREUZBERG, *map(str, paths)])))
    ratio = min(ours) / min(theirs)
    print(f"{pages} pages of {len(paths)} PDFs: {min(ours):.2f} s, kreuzberg {min(theirs):.2f} s, ratio {ratio:.2f}\n")


def _word(lines: list[str]) -> bytes:
    made = docx.Document()
    last = made.add_paragraph()
    for line in lines:
        last.insert_paragraph_before(line)
    return saved(made)


def _saved_by_libreoffice(flat: str, source: str, suffix: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, source).write_text(flat, encoding="utf-8")
        command = ["soffice", f"-env:UserInstallation=file://{folder}/profile", "--convert-to", suffix, source]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return Path(folder, source).with_suffix(f".{suffix}").read_bytes()


def _text(lines: list[str]) -> str:
    return "".join(odf_paragraph([line]) for line in lines)


def _deck(lines: list[str]) -> str:
    boxes = (f"<draw:text-box>{_text(lines[at : at + 20])}</draw:text-box>" for at in range(0, len(lines), 20))
    return str(open_document("presentation", "".join(f"<draw:page>{odf_frame(box)}</draw:page>" for box in boxes)))


_MAKERS: dict[str, Callable[[list[str]], bytes | str]] = {
    "pdf": lambda lines: typeset(*map(Paragraph, lines)),
    "docx": _word,
    "doc": lambda lines: _saved_by_libreoffice(open_document("text", _text(lines)), "a.fodt", "doc"),
    "odt": lambda lines: zipped({"content.xml": open_document("text", _text(lines))}),
    "ppt": lambda lines: _saved_by_libreoffice(_deck(lines), "a.fodp", "ppt"),
    "msg": lambda lines: WRITERS["a.msg"]([f"{line}</p><p>" for line in lines]),
    "rtf": lambda lines: WRITERS["a.rtf"]([rf"{line}\par " for line in lines]),
    "epub": lambda lines: WRITERS["a.epub"]([f"{line}</p><p>" for line in lines]),
    "md": "\n\n".join,
    "xlsx": lambda lines: xlsx([line.split()[-5:] for line in lines]),
    "ods": lambda lines: zipped(
        {
            "content.xml": open_document(
                "spreadsheet", odf_table([[[word] for word in line.split()[-5:]] for line in lines])
            )
        }
    ),
    "csv": lambda lines: "\n".join(",".join(line.split()[-5:]) for line in lines),
}


def _cost(name: str, small: bytes, data: bytes) -> tuple[float, int]:
    """In a process of its own: CPU seconds, and its peak memory on Linux, in MB."""
    read_bytes(small, name)
    seconds = _cpu(lambda: read_bytes(data, name))
    return seconds, int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024


def measure_growth(usual: int) -> None:
    print(f"| Format | {usual:,} paragraphs or rows: CPU s, peak MB | Ten times as many |\n|---|---|---|")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for suffix, make in _MAKERS.items():
            made = (make([_SENTENCE.format(at) * 2 for at in range(count)]) for count in (3, usual, 10 * usual))
            small, *sizes = (each.encode() if isinstance(each, str) else each for each in made)
            costs = [pool.submit(_cost, f"a.{suffix}", small, data).result() for data in sizes]
            cells = " | ".join(f"{seconds:.2f}, {peak}" for seconds, peak in costs)
            print(f"| {suffix.upper()} | {cells} |", flush=True)


def fuzz(rounds: int) -> None:
    """In the real reading process, with 5 s for a file. No damage may end that process."""
    outcomes: Counter[str] = Counter()
    with patch.object(limits, "MOST_SECONDS", 5), Reader() as reader:
        for name in SAMPLE_NAMES:
            for seed in range(rounds):
                try:
                    reader.read_bytes(damaged(sample(name), random.Random(seed)), name)
                    outcomes["read"] += 1
                except Unreadable as error:
                    is_bad = (code := error.causes[0].code) in ("crashed", "out_of_time", "out_of_memory")
                    outcomes[f"{code} ({name}, seed {seed})" if is_bad else "refused"] += 1
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
    print(f"{outcomes.total():,} damaged files: {dict(outcomes)}; peak {peak} MB\n")


def _cpu(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _comparable(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=Path, nargs="*", default=[], help="folders of files with an expect.jsonl")
    parser.add_argument("--pdfs", type=Path, nargs="*", default=[], help="folders of PDFs to time")
    parser.add_argument("--kreuzberg", help="a Python that has kreuzberg installed")
    parser.add_argument("--size", type=int, default=1000, help="paragraphs in a usual file; 0 skips this")
    parser.add_argument("--fuzz", type=int, default=100, help="damaged files for each format")
    arguments = parser.parse_args()
    if arguments.fuzz:
        fuzz(arguments.fuzz)
    for folder in arguments.samples:
        check_samples(folder)
    if arguments.pdfs and arguments.kreuzberg:
        compare_pdfs(arguments.pdfs, arguments.kreuzberg)
    if arguments.size:
        measure_growth(arguments.size)


if __name__ == "__main__":
    main()
