"""Redraws what the docs take from the code: `./run python docs/generate.py [--picture]`."""

import sys
from pathlib import Path

from bot.cli.demo import sample_company
from bot.features.answers.services import answerer_of
from bot.features.documents.services import index_of
from graphs.answer.graph import answer_graph
from graphs.currency.graph import currency_graph
from graphs.risk.graph import risk_graph

DOCS = Path(__file__).parent


def diagrams():
    parts = ["# The graphs\n\nDrawn from the code by `./run python docs/generate.py`. Dotted arrows are choices."]
    for title, graph in {"Answers": answer_graph, "Currency": currency_graph(), "Risk": risk_graph}.items():
        arrows = (
            f"    {edge.source} {'-.->' if edge.conditional else '-->'} {edge.target}"
            for edge in graph.get_graph().edges
        )
        drawn = "\n".join(sorted(arrows)).replace("__start__", "START").replace("__end__", "END")
        parts.append(f"## {title}\n\n```mermaid\nflowchart TD\n{drawn}\n```")
    return "\n\n".join(parts) + "\n"


def picture():
    """The README's: real replies from the demo's documents. Needs Node.js and Chromium."""
    sys.path.insert(0, str(DOCS.parent))
    from bot.features.answers.messages import reply
    from bot.slack.blocks import sections
    from bot.slack.directory import Room
    from graphs.answer.question import Question
    from knowledge.audience import STAFF
    from tests.screenshots import screenshot

    with sample_company() as core:
        index_of(core).sync()
        text = "I lost my laptop. What do I do?"
        run = answerer_of(core).answer(Question(text=text, audience=STAFF))
    answer = reply(run, Room("C", STAFF, is_private=False), None, {})
    screenshot(
        [{"name": "You", "blocks": sections(f"<@Jibiki> {text}")}, {"blocks": answer.blocks}], DOCS / "reply.png"
    )


if __name__ == "__main__":
    (DOCS / "graphs.md").write_text(diagrams(), encoding="utf-8")
    if "--picture" in sys.argv:
        picture()
