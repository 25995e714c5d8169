"""The `jibiki` command. Each run is a new process; a warm one finds what the one before has stored."""

import json
import os
import subprocess
import sys

from benchmarks.product.company import ATTACHED_SENTENCES, CASES, SHEET_MONTHS
from benchmarks.product.stopwatch import BATCH, COMMAND, COMMAND_WITH_MODELS


def commands(company, timed, turn):
    def run(name, aim, *words, expected="", **environment):
        with timed("Terminal", name, aim):
            done = subprocess.run(
                [sys.executable, "-m", "bot", *words],
                cwd=company.folder,
                env=os.environ | company.environment | environment,
                capture_output=True,
                text=True,
                check=False,
            )
        assert done.returncode == 0 and expected in done.stdout + done.stderr, done.stdout + done.stderr

    folder, scale = company.folder, company.scale
    run("`ask`", COMMAND_WITH_MODELS, "ask", "What is the taxi limit?", expected="10 dollars")
    (folder / "docs" / "parking.md").write_text(f"# Parking\nThe car park is on level {turn}.", encoding="utf-8")
    run("`sync`, of one edit", COMMAND_WITH_MODELS, "sync", expected="1 changed" if turn else "1 added")
    run("`fx`", COMMAND, "fx", "100 USD to", *company.currencies, expected="EUR")
    months = f"USD EUR in JPY monthly last {SHEET_MONTHS * scale} months"
    files = "--excel", f"{turn}.xlsx", "--chart", f"{turn}.png"
    run("`fx`, a sheet with its files", COMMAND_WITH_MODELS, "fx", months, *files)
    run("`report`", COMMAND_WITH_MODELS, "report", expected="Questions")
    if turn:  # The rest store nothing for the next run, or take long.
        return
    company.publish_news()
    run("`risk`", BATCH, "risk", expected="articles")
    (folder / "cases.jsonl").write_text("\n".join(map(json.dumps, company.cases[: CASES * scale])), encoding="utf-8")
    run("`eval`", BATCH, "eval", "cases.jsonl", "--json", expected="rates")
    paragraphs = "".join(f"<p>{sentence}</p>" for sentence in company.sentences(ATTACHED_SENTENCES * scale))
    (folder / "page.html").write_text(f"<h1>Notes</h1>{paragraphs}", encoding="utf-8")
    run("`read`", COMMAND, "read", "page.html", expected="Notes")
    run("`why`", COMMAND, "why", company.run_id)
    run("`export`", COMMAND, "export", "exported")
    run("`confirm`", COMMAND, "confirm")
    run("`doctor`", BATCH, "doctor")
    run("`backup`", BATCH, "backup", "copy.db")
    run("`restore`", BATCH, "restore", "copy.db", JIBIKI_DATA_DIR=str(folder / "restored"))
    run("`erase`", COMMAND_WITH_MODELS, "erase", "U00001")
    if scale == 1:  # These take no input that grows.
        run("`--help`", COMMAND, "--help", expected="ask")
        run("`compare`", COMMAND_WITH_MODELS, "compare", "How tall is Everest?", expected="8,849")
        run("`models`", COMMAND_WITH_MODELS, "models")
        # The demo ignores the settings and would ask the real rate service. This proxy refuses, so it shows its sample.
        run("`demo`", BATCH, "demo", expected="sample", https_proxy=company.rates.url, no_proxy="")
