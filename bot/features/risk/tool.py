"""Tells the questions that ask about a vendor. Only those import `evidence.py`, which is slow to load."""

import re
from functools import partial

from bot.app.core import Core
from bot.app.tools import FeatureTool
from bot.features.risk.settings import RiskSettings
from graphs.currency.recognise import is_about_rates
from graphs.tools import Tool
from knowledge.audience import Audience
from knowledge.evidence import Evidence, Query
from knowledge.language.text import fold

# A vendor's name alone is not enough: "How do I sign in to Acme?" is for the documents.
_ASKS_FOR_NEWS = re.compile(
    r"\b(?:news|headlines|risks?|risky|anything (?:new )?(?:on|about|with|from)|(?:the )?latest (?:on|about|with)"
    r"|what(?:['’]s| is| has)? (?:happen\w+|going on|new|up)|any (?:updates?|issues|problems|trouble)"
    r"|incidents?|alerts?)\b"
    r"|ニュース|リスク|報道|動向|近況|対応状況|対応履歴|インシデント|何かあ|何があ|なにかあ"
)
_ASKS_FOR_FACTS = re.compile(
    r"\b(?:we (?:pay|spend|buy)|our spend|suppl(?:y|ies) (?:to )?us|does .{1,60} supply|how critical|watch ?list)\b"
    r"|取引額|支払額|いくら払|何を(?:供給|仕入|買)|重要度|監視リスト"
)


def gather_vendors(core: Core, query: Query, audience: Audience) -> list[Evidence]:
    text, by_model = fold(query.text), bool(query.asked_for)
    wants_news = by_model or _ASKS_FOR_NEWS.search(text)
    # The rates tool gives the spend along with what the rates do to it.
    wants_facts = by_model or (_ASKS_FOR_FACTS.search(text) and not is_about_rates(text))
    if not wants_news and not wants_facts:
        return []
    from bot.features.risk.evidence import of_vendors

    return of_vendors(core.settings, core.database, query, wants_news=bool(wants_news), wants_facts=bool(wants_facts))


def _build(core: Core) -> Tool | None:
    if not RiskSettings.of(core.settings).risk.watchlist:
        return None
    description = "A vendor, by name: what it supplies, our spend, and its risk news."
    return Tool(TOOL.name, description, partial(gather_vendors, core), local=True)


TOOL: FeatureTool = FeatureTool("vendors", "risk.tool", _build)
