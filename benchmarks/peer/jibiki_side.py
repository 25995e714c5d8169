"""Reads the pages, indexes them, and takes each question through the whole answer graph."""

import json
import os
import sys
import time
from dataclasses import replace
from pathlib import Path


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def measure(task: dict) -> dict:
    started = time.perf_counter()  # The imports count, on both sides.
    from sqlalchemy import select

    from benchmarks.local import local_core, peak_megabytes
    from bot.features.answers.batch import BatchQuestion
    from bot.features.answers.services import answerer_of
    from bot.features.documents.services import index_of
    from graphs.answer.reasoner import Grading
    from graphs.evaluation.results import Expected, result_of
    from knowledge.audience import STAFF
    from knowledge.index.split import in_context
    from knowledge.index.tables import chunks, documents
    from knowledge.ranking.fitted import RANKER, Ranker

    ranker = Ranker.model_validate_json(task["ranker"]) if task["ranker"] else RANKER
    with local_core([{"path": task["handbook"]}]) as core:
        index = core.services[index_of] = replace(index_of(core), ranker=ranker)
        answerer = replace(answerer_of(core), grading=Grading(fitted=ranker.bars))

        def ask(question: str) -> tuple[float, tuple[str, ...]]:
            asked = time.perf_counter()
            run = answerer.answer(BatchQuestion(question=question).asked_by(STAFF))
            return time.perf_counter() - asked, result_of(run, Expected()).shown[:3]

        index.sync(english_seconds=0)
        ask(task["questions"][0])
        figures = {"first_answer": time.perf_counter() - started}
        index.sync()
        figures |= {"complete": time.perf_counter() - started, "complete_cpu": cpu_seconds()}
        figures["seconds"], figures["quotes"] = zip(*map(ask, task["questions"]), strict=True)
        figures |= {"asking_cpu": cpu_seconds() - figures["complete_cpu"], "megabytes": peak_megabytes()}
        with index.database.transaction() as sql:
            rows = sql.execute(select(documents.c.title, chunks.c.section, chunks.c.text).join_from(chunks, documents))
            return figures | {"passages": [(in_context(*row), row.text) for row in rows]}


if __name__ == "__main__":
    task, figures = map(Path, sys.argv[1:])
    figures.write_text(json.dumps(measure(json.loads(task.read_text(encoding="utf-8")))), encoding="utf-8")
