"""The demo: the real graphs on a sample company, in a folder that is thrown away."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from rich.padding import Padding

from bot.app.core import Core
from bot.app.settings import parse_settings
from bot.cli.terminal import out
from bot.features.answers.terminal import as_text
from bot.features.currency import demo as currency
from bot.features.documents.terminal import sync_documents
from bot.features.risk import demo as risk
from graphs.answer.question import Question, Turn

HANDBOOK = Path(__file__).with_name("handbook")

_SETTINGS = {
    "documents": [{"path": "handbook", "url": "https://wiki.example.com/handbook/"}],
    "answers": {"help_links": {"Help desk": "https://help.example.com"}},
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
# The tour must not touch a real installation, or spend its keys.
_REAL_SETUP = ("JIBIKI_DATABASE_URL", "JIBIKI_CHROMA_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL", "TAVILY_API_KEY")


def tour() -> None:
    out.print("Jibiki at Kumo Robotics, an invented company, with local models only.")
    with sample_company() as core:
        sync_documents(core.index)
        for heading, questions in _THREADS.items():
            out.rule(heading, align="left")
            thread: list[Turn] = []
            for question in questions:
                out.print(f"@Jibiki {question}", style="bold cyan")
                _answer(core, question, thread)
                thread.append(Turn(speaker="asker", text=question))
        out.rule("It reports exchange rates", align="left")
        currency.show(core)
        out.rule("Each morning it reads the news for risks to your vendors", align="left")
        risk.show(core)
        if sys.stdin.isatty() and out.is_terminal:
            out.rule("Your turn. Ask about leave, travel, the VPN or the office; an empty line ends", align="left")
            with suppress(EOFError, KeyboardInterrupt):
                while question := input("@Jibiki ").strip():
                    _answer(core, question, [])
    out.print('Next, on your own files: jibiki ask "…" --docs FOLDER')


@contextmanager
def sample_company() -> Iterator[Core]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(dict.fromkeys(_REAL_SETUP, ""), JIBIKI_DATA_DIR=folder)
        with Core(parse_settings(_SETTINGS, HANDBOOK.with_name("jibiki.toml"))) as core:
            yield core


def _answer(core: Core, question: str, thread: list[Turn]) -> None:
    run = core.answerer.answer(Question(text=question, audience=core.operator, history=tuple(thread)))
    for line in filter(None, as_text(run, core.settings.answers.help_links).splitlines()):
        if line.startswith("> "):
            out.print(Padding(line.removeprefix("> "), (0, 0, 0, 4)), style="green")
        else:
            out.print(f"  {unquote(line)}", style="dim" if line.startswith("[") else "", soft_wrap=True)
    out.print()
