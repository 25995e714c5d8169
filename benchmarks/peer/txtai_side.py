"""Hybrid search and a cross-encoder, with txtai's defaults. It runs in txtai's environment, and imports no Jibiki.

It is handed Jibiki's passages under their titles and headings, so it pays nothing for reading or splitting.
"""

import json
import os
import sys
import time
from importlib.metadata import version
from pathlib import Path

RERANKED = 16  # As many as Jibiki reranks. txtai's own default is 30, which takes longer.


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def measure(task: dict) -> dict:
    started = time.perf_counter()  # The imports count, on both sides.
    import txtai
    from txtai.pipeline import Reranker, Similarity

    rerankers = {}

    def ask(question: str, language: str) -> tuple[float, list[str]]:
        asked = time.perf_counter()
        found = rerankers[tuple(task["models"][language])](question, limit=RERANKED, factor=1)
        return time.perf_counter() - asked, [task["passages"][int(row["id"])][1] for row in found]

    figures = {"version": version("txtai")}
    # The multilingual index is the quicker to make and serves both languages, so it goes first, as in Jibiki.
    for embedder, reranker in dict.fromkeys(tuple(task["models"][language]) for language in ("ja", "en")):
        embeddings = txtai.Embeddings(path=embedder, hybrid=True, content=True)
        embeddings.index(in_context for in_context, _ in task["passages"])
        rerankers[embedder, reranker] = Reranker(embeddings, Similarity(reranker, crossencode=True))
        if "first_answer" not in figures:
            ask(task["questions"][0][0], "ja")
            figures["first_answer"] = time.perf_counter() - started
    figures |= {"complete": time.perf_counter() - started, "complete_cpu": cpu_seconds()}
    figures["seconds"], figures["quotes"] = zip(*(ask(*each) for each in task["questions"]), strict=True)
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return figures | {"asking_cpu": cpu_seconds() - figures["complete_cpu"], "megabytes": peak}


if __name__ == "__main__":
    task, figures = map(Path, sys.argv[1:])
    figures.write_text(json.dumps(measure(json.loads(task.read_text(encoding="utf-8")))), encoding="utf-8")
