"""A few sentences from the chat model, kept only if they add nothing to what code computed."""

import json
import re
from typing import Any

from graphs.checks.values import unsourced_addresses, unsourced_figures
from graphs.currency.directions import directions_hold, percentages_in
from graphs.currency.outcome import Report
from graphs.llm.gateway import Form, Gateway
from graphs.llm.provider import ModelUnavailable
from knowledge.language.text import Language, fold, language_of

LONGEST = 700

COMMENT = """You are a financial reporter. In two or three plain sentences, in the language given, say what stands out
in these exchange rates. Use only the figures given, copied exactly: do not round or calculate. A change is that of
the base currency. Give each rise or fall its own sentence, with the currency and the period. Give no forecast, no
advice and no cause: you know of none. Write no links."""


class Commentary(Form):
    text: str


_SPANS = {"1d": "previous day", "3m": "3 months ago", "1y": "1 year ago", "3y": "3 years ago"}
_BEYOND_THE_FIGURES = re.compile(
    r"""\b(?:will|would|could|should|might|may\s[a-z]{2,}en|may\s(?:rise|fall|continue)|likely|expect\w*|forecast\w*
          |predict\w*|outlook|poised|set\sto|because|due\sto|owing\sto|thanks\sto|amid\w*|driven|fuell?ed|caused|spurred
          |on\sthe\sback|in\sresponse|investors?|traders?|analysts?|central\sbank|bank\sof|fed|inflation|interest
          |policy|tariffs?|record|all-time|highest|lowest)\b
      | 見込|見通|予想|予測|だろう|でしょう|可能性|今後|背景|受け|要因|原因
      | 影響|ため|金利|政策|日銀|介入|投資家|最高|最安""",
    re.VERBOSE,
)


def comment_on(report: Report, language: Language, gateway: Gateway, run_id: str) -> str | None:
    facts = _facts(report)
    try:
        text = gateway.ask(run_id, "main", Commentary, COMMENT, facts | {"language": language}).text
    except ModelUnavailable:
        return None
    text = " ".join(text.split())
    changes = {abs(then.change_percent) for pair in report.pairs for then in pair.comparisons}
    sound = (
        0 < len(text) <= LONGEST
        and language_of(re.sub(r"[A-Z]{3}", "", text), language) == language
        and not unsourced_figures(text, json.dumps(facts))
        and not unsourced_addresses(text, "")
        and percentages_in(text) <= changes  # The 23 of a date must not pass as 23%.
        and directions_hold(text, report)
        and not _BEYOND_THE_FIGURES.search(fold(text))
    )
    return text if sound else None


def _facts(report: Report) -> dict[str, Any]:
    return {
        "rates": [
            {
                "rate": f"1 {pair.base} = {pair.rate:f} {pair.currency}",
                "date": str(pair.date),
                "compared_with": [
                    {
                        "when": _SPANS[then.span],
                        "date": str(then.date),
                        "rate": f"{then.rate:f}",
                        "change": f"{then.change_percent:+}%",
                        "stronger": report.stronger(pair, then),
                    }
                    for then in pair.comparisons
                ],
            }
            for pair in report.pairs
        ],
    }
