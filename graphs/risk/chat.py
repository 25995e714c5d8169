"""The analyst that asks a chat model, and checks in code what it can."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graphs.checks.quotes import find_quote
from graphs.checks.values import unsourced_addresses, unsourced_figures
from graphs.llm.gateway import Gateway
from graphs.llm.provider import ModelUnavailable
from graphs.risk import prompts
from graphs.risk.analyst import LocalAnalyst, Reading, quote_of
from graphs.risk.digest import Verdict
from graphs.risk.event import Event, Story
from graphs.risk.match import Match
from knowledge.language.text import LANGUAGE_NAMES, Language, sentence_spans, shorten
from knowledge.watchlist.vendor import Vendor

PASS_MARK = 30

_MOST_ARTICLES = 3
_CHARACTERS_OF_EACH = 3000
_LONGEST_FIELD = 400


@dataclass(frozen=True)
class ChatAnalyst:
    gateway: Gateway
    run_id: str
    language: Language
    today: str
    profile: str
    own: Vendor
    not_relevant: Sequence[str]

    def read(self, event: Event) -> Reading:
        local = LocalAnalyst().read(event)
        memory = event.memory
        is_owed = bool(memory and (memory.unassessed or event.has_new_company))
        if memory and event.is_a_reprint and not is_owed:
            return local
        articles = _excerpts(event.relevant, event.matches[0])
        content = {
            "language": LANGUAGE_NAMES[self.language],
            "today": self.today,
            "articles": articles,
            "already_reported": memory.summary if memory and not is_owed else None,
            "not_relevant": self.not_relevant,
        }
        form = self.gateway.ask(self.run_id, "fast", prompts.EventReading, prompts.READ, content)
        source = "\n".join(articles)
        summary = " ".join(_sourced(form.summary, f"{source}\n{content['already_reported']}")[:2])
        facts = {name: " ".join(_sourced(getattr(form, name), source)) for name in ("what", "where", "severity")}
        return Reading(summary or local.summary, tuple(dict.fromkeys(form.lenses)), form.is_news, facts)

    def assess(self, event: Event, reading: Reading, alike: Sequence[Match]) -> Verdict | None:
        """An assessment that fails its checks is redone once, and then kept as uncertain."""
        company = alike[0].company
        stories = [story for story in event.relevant if any(match.company == company for match in story.matches)]
        case = {
            "language": LANGUAGE_NAMES[self.language],
            "our_company": self.profile,
            "subject": self._subject(alike),
            "event": dict(reading.facts),
            "articles": _excerpts(stories, alike[0]),
        }
        verdict, critique = self._attempt(case, stories, alike[0])
        if not verdict or not critique:
            return verdict
        redo = {"last_attempt": verdict.model_dump(exclude={"uncertain"}), "critique": critique}
        try:
            return self._attempt(case, stories, alike[0], redo)[0] or verdict
        except ModelUnavailable:
            return verdict

    def _attempt(
        self, case: dict[str, Any], stories: Sequence[Story], match: Match, redo: dict[str, Any] | None = None
    ) -> tuple[Verdict | None, str | None]:
        """The verdict, and what to mend in it."""
        form = self.gateway.ask(self.run_id, "main", prompts.Assessment, prompts.ASSESS, case | (redo or {}))
        if not form.level:
            return None, None
        quotes = (find_quote(form.quote, story.article.body) for story in stories[:_MOST_ARTICLES])
        quote = next(filter(None, quotes), None)
        given = "\n".join([*case["articles"], self.profile, json.dumps(case["subject"], ensure_ascii=False)])
        verdict = Verdict(
            level=form.level,
            reason=" ".join(_sourced(form.risk, given)),
            knock_on=" ".join(_sourced(form.knock_on, given)),
            mitigation=""
            if unsourced_addresses(form.mitigation, given)
            else shorten(" ".join(form.mitigation.split()), _LONGEST_FIELD),
            quote=quote or quote_of(match),
            uncertain=True,
        )
        if not quote:
            return verdict, "The quote is in none of the articles."
        if invented := unsourced_figures(f"{form.risk}\n{form.knock_on}", given):
            return verdict, f"These numbers are in none of the articles: {', '.join(invented)}."
        content = case | {"assessment": verdict.model_dump(exclude={"uncertain"})}
        try:
            review = self.gateway.ask(self.run_id, "main", prompts.AssessmentReview, prompts.JUDGE, content)
        except ModelUnavailable:
            return verdict, None
        if review.total < PASS_MARK:
            return verdict, review.critique or "It scored too low."
        return verdict.model_copy(update={"uncertain": False}), None

    def _subject(self, alike: Sequence[Match]) -> dict[str, Any]:
        match = alike[0]
        company = match.company
        is_shared = len(alike) > 1
        return {
            "role": "our company" if company is self.own else "vendor",
            "names": [name for one in alike[:20] for name in one.company.names[: 1 if is_shared else 10] if name],
            "matched_by": f"{match.tie} {match.through}".strip(),
            "sites": [match.through] if is_shared and match.tie == "site" else company.sites + company.regions,
            "supplies": company.supplies,
            "criticality": company.criticality,
        }


def _excerpts(stories: Sequence[Story], match: Match) -> list[str]:
    excerpts = []
    for story in stories[:_MOST_ARTICLES]:
        body = story.article.body
        start = body[:_CHARACTERS_OF_EACH]
        is_cut_off = match.sentence in body and match.sentence not in start
        excerpts.append(f"{start}\n…\n{quote_of(match)}" if is_cut_off else start)
    return list(dict.fromkeys(excerpts))


def _sourced(text: str, source: str) -> list[str]:
    """The text's first three sentences, without any that holds a figure or an address that the model made up."""
    sentences = (text[start:end] for start, end in sentence_spans(text)[:3])
    return [
        shorten(sentence, _LONGEST_FIELD)
        for sentence in sentences
        if not unsourced_figures(sentence, source) and not unsourced_addresses(sentence, source)
    ]
