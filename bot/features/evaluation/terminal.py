"""An evaluation as the terminal shows it."""

from collections.abc import Mapping, Sequence

from rich.table import Table

from bot.cli.terminal import out, printable
from graphs.evaluation.bars import Suggestion
from graphs.evaluation.figures import Change, Figures, Rate
from graphs.evaluation.marking import JudgeFigures
from graphs.evaluation.results import Result
from knowledge.language.text import shorten

_MEANINGS = {
    "helped": ("Helped", "expected words in the first three quotes"),
    "right": ("Right", "answers given that cite an expected page"),
    "outright": ("Outright", "answerable, and given an answer"),
    "found": ("Found", "expected page in the first three"),
    "solved": ("Solved", "answerable, and answered rightly"),
    "refused": ("Refused", "unanswerable, and not answered"),
    "quoted": ("Quoted", "the quote holds the expected words"),
    "text_agrees": ("Agrees", "written answer matches, by the model"),
}
_MOST_LISTED = 10
_UNLIKELY = 0.05


def print_figures(figures: Figures) -> None:
    _print_rates([(*_MEANINGS[mark], rate) for mark, rate in figures.rates.items()])
    out.print(f"\nQuestions: {figures.questions}")
    out.print(f"Seconds: {figures.median_seconds:.2f} at the median, {figures.p95_seconds:.2f} at the 95th percentile")
    out.print(f"Tokens: {figures.tokens:,} in all; {figures.median_prompt_tokens:,.0f} of prompt for the median answer")
    if figures.median_quote_characters:
        first, whole = figures.median_quote_characters, figures.p90_reply_characters
        out.print(
            f"Quotes: the first has {first:.0f} characters at the median; nine replies in ten have {whole:.0f} or fewer"
        )


def print_misses(misses: Sequence[Result]) -> None:
    if misses:
        out.print(f"\nWorst misses ({min(len(misses), _MOST_LISTED)} of {len(misses)})", style="bold")
    for miss in misses[:_MOST_LISTED]:
        expected = ", ".join(miss.expected.documents or miss.expected.answers) if miss.expected.answerable else None
        got = f"{miss.cited}: {miss.text or miss.quote}" if miss.answered else miss.outcome.replace("_", " ")
        out.print(f"- {_line(miss.question)}\n  Expected {_line(expected or 'no answer')}", soft_wrap=True)
        out.print(f"  Got {_line(got)}\n  jibiki why {miss.run}", soft_wrap=True)


def print_suggestion(suggestion: Suggestion | None) -> None:
    if suggestion is None:
        out.print("\nTo fit the bars to your questions, give twenty with documents and ten unanswerable ones.")
    elif not suggestion.differs:
        out.print("\nThe bars suit these questions.")
    else:
        out.print(
            f"\nWith these bars, Right would be {_percent(suggestion.right)} and Outright "
            f"{_percent(suggestion.outright)}. Expect a little less on new questions. Put them in jibiki.toml:\n"
        )
        out.print(f"[answers]\nsure = {suggestion.sure:g}\nclosest = {suggestion.closest:g}", markup=False)


def print_changes(changes: Mapping[str, Change]) -> None:
    table = Table("", "Before", "After", "Gained", "Lost", "", box=None, pad_edge=False)
    for mark, change in changes.items():
        direction = "better" if len(change.gained) > len(change.lost) else "worse"
        verdict = f"{direction if change.p_value < _UNLIKELY else 'within chance'} (p = {change.p_value:.2f})"
        counts = str(len(change.gained)), str(len(change.lost))
        table.add_row(_MEANINGS[mark][0], _percent(change.before), _percent(change.after), *counts, verdict)
    out.print(table)
    if lost := list(dict.fromkeys(question for change in changes.values() for question in change.lost)):
        out.print(f"\nLost ({min(len(lost), _MOST_LISTED)} of {len(lost)})", style="bold")
        out.print("\n".join(f"- {_line(question)}" for question in lost[:_MOST_LISTED]), soft_wrap=True)


def print_costs(before: Figures, after: Figures) -> None:
    out.print(f"\nSeconds at the median: {before.median_seconds:.2f} → {after.median_seconds:.2f}")
    out.print(f"Tokens a question: {before.tokens // before.questions:,} → {after.tokens // after.questions:,}")


def print_judge(figures: JudgeFigures) -> None:
    _print_rates(
        [
            ("Caught", "unsupported, and objected to", figures.caught),
            ("Passed", "supported, and let through", figures.passed),
            ("Precision", "objections that were due", figures.precision),
        ]
    )
    if figures.failed:
        out.print(f"\nLeft out because the model failed: {figures.failed}")


def _print_rates(rows: Sequence[tuple[str, str, Rate]]) -> None:
    table = Table("", "", "Count", "95% interval", "", box=None, pad_edge=False)
    for name, meaning, rate in rows:
        low, high = rate.interval
        table.add_row(name, _percent(rate), f"{rate.hits}/{rate.total}", f"{low:.0f}–{high:.0f}%", meaning)
    if rows:
        out.print(table)


def _percent(rate: Rate) -> str:
    return "–" if rate.percent is None else f"{rate.percent:.0f}%"


def _line(text: str) -> str:
    return shorten(" ".join(printable(text).split()), 160)
