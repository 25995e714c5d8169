"""The demo's questions, on an invented handbook."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from rich.padding import Padding

from bot.app.core import Core
from bot.cli.demo import Demo
from bot.cli.terminal import out
from bot.features.answers.services import answerer_of
from bot.features.answers.terminal import as_text
from bot.features.documents.exports import sync_documents
from graphs.answer.answerer import Answerer
from graphs.answer.question import Question, Turn
from knowledge.audience import STAFF

HANDBOOK = Path(__file__).with_name("handbook")

_HELP_LINKS = {"Help desk": "https://help.example.com"}
_SETTINGS = {
    "documents": [{"path": HANDBOOK, "url": "https://wiki.example.com/handbook/"}],
    "answers": {"help_links": _HELP_LINKS},
}
_THREADS = {
    "It answers with a quotation and its source": ["How many days of paid leave do I get?", "And for contractors?"],
    "It finds the table row": ["What is the hotel limit in Osaka?"],
    "It works in Japanese, and across languages": [
        "経費精算の締め切りはいつですか？",
        "有給休暇は年に何日ありますか？",
    ],
    "It asks back when it must": ["How does it work?"],
    "It does not guess. In Slack, this one goes to your experts": ["Can I bring my dog to work?"],
}


def show(core: Core) -> None:
    sync_documents(core)
    for heading, questions in _THREADS.items():
        out.rule(heading, align="left")
        thread: list[Turn] = []
        for question in questions:
            out.print(f"@Jibiki {question}", style="bold cyan")
            _answer(answerer_of(core), question, thread)
            thread.append(Turn(speaker="asker", text=question))


def let_them_try(core: Core) -> None:
    out.rule("Your turn. Ask about leave, travel, the VPN or the office; an empty line ends", align="left")
    with suppress(EOFError, KeyboardInterrupt):
        while question := input("@Jibiki ").strip():
            _answer(answerer_of(core), question, [])


def _answer(answerer: Answerer, question: str, thread: list[Turn]) -> None:
    run = answerer.answer(Question(text=question, audience=STAFF, history=tuple(thread)))
    for line in filter(None, as_text(run, _HELP_LINKS).splitlines()):
        if line.startswith("> "):
            out.print(Padding(line.removeprefix("> "), (0, 0, 0, 4)), style="green")
        else:
            out.print(f"  {unquote(line)}", style="dim" if line.startswith("[") else "", soft_wrap=True)
    out.print()


DEMO = Demo(show, _SETTINGS, let_them_try)
