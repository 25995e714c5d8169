"""Reasoning with a chat model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import zip_longest
from typing import Any

from graphs.answer import prompts
from graphs.answer.checks import question_back
from graphs.answer.outcome import Answered
from graphs.answer.question import Question
from graphs.answer.reasoner import Draft, Found, Graded, Grading, Judgement, Rewrite, Support
from graphs.answer.run import Scores
from graphs.llm.gateway import Filled, Gateway, Tier
from knowledge.evidence import Evidence
from knowledge.language.questions import standalone
from knowledge.language.text import LANGUAGE_NAMES, shorten

# A model can answer from a weaker match than is worth quoting: one with this share of the odds.
_WEAKER = 0.3
_MOST_PASSAGES = 6
_MOST_TURNS = 6
_MOST_LOOKUPS = 4
_MOST_CALLS_ACROSS_TOOLS = 5
_LEAST_FAITHFUL = 7
# Whatever the model says, a question in the company's own voice stays off the web.
_OWN_VOICE = re.compile(r"\b(?:[Ww]e|[Oo]urs?|us)\b|弊社|当社|自社|我が社|うちの|社内")


@dataclass
class ChatReasoner:
    """For one run."""

    gateway: Gateway
    run_id: str
    grading: Grading
    tools: Mapping[str, str]
    """What a draft may ask for: descriptions by name."""
    calls: int = 0
    across_tools: bool = False
    parts: Found = field(default_factory=dict)
    """Empty unless the message holds several questions."""

    def grade(self, question: Question, found: Found) -> Graded:
        bars = self.grading.bars
        in_turn = [item for turn in zip_longest(*found.values()) for item in turn if item]
        distinct = list({(item.heading, item.text): item for item in reversed(in_turn)}.values())
        distinct.sort(key=in_turn.index)
        unscored = [item for item in distinct if item.score is None]
        possible = [item for item in distinct if item.score is not None and item.probability >= _WEAKER * bars.closest]
        possible = possible[:_MOST_PASSAGES]
        if len(found) > 1:
            self.parts = found
        if unscored or not possible or any(item.probability >= bars.sure for item in possible):
            return Graded(unscored + possible, unscored + possible)
        numbered = {f"e{number}": evidence for number, evidence in enumerate(possible, 1)}
        content = {
            "strictness": self.grading.strictness,
            "examples": [asdict(example) for example in self.grading.examples],
            **_question_and_thread(question),
            "passages": _evidence_for_prompt(numbered),
        }
        grades = self._ask("fast", prompts.Grades, prompts.GRADE, content)
        return Graded([evidence for name, evidence in numbered.items() if name in grades.relevant_ids], possible)

    def rewrite(self, question: Question, document_languages: Sequence[str]) -> Rewrite:
        # This call writes the web query, so it must never see a document, the bot's replies or other people's words.
        content = {
            "documents_language": [LANGUAGE_NAMES[language] for language in document_languages],
            "messages": question.own_words[-_MOST_TURNS:],
        }
        form = self._ask("fast", prompts.Rewriting, prompts.REWRITE, content)
        internal = form.about_company or _OWN_VOICE.search(standalone(question.query()))
        ask_back = question_back(form.ask_back, question) if form.ask_back else None
        return Rewrite(form.search, None if internal else form.web_search, ask_back)

    def draft(self, question: Question, evidence: dict[str, Evidence], critique: Sequence[str]) -> Draft:
        content: dict[str, Any] = {
            "evidence": _evidence_for_prompt(evidence),
            **_question_and_thread(question),
            "language": LANGUAGE_NAMES[question.language],
        }
        self.across_tools |= any(item.score is None for item in evidence.values())
        # Asking is a call, and so are the draft and the judging that follow.
        may_look_up = not critique and self.calls + 3 <= _MOST_CALLS_ACROSS_TOOLS
        offered = dict(self.tools) if may_look_up else {}
        if self.calls + 4 > _MOST_CALLS_ACROSS_TOOLS:  # The web's query takes a call of its own.
            offered.pop("web", None)
        if offered:
            content["tools"] = offered
        if critique:
            content["faults_in_your_last_draft"] = list(critique)
        form = self._ask("main", prompts.Drafting, prompts.DRAFT, content)
        match form.decision:
            case "look_up":
                self.across_tools = True
                wanted = [(lookup.tool, shorten(lookup.query, 300)) for lookup in form.lookups or ()]
                return Draft(lookups=[lookup for lookup in wanted if lookup[0] in offered][:_MOST_LOOKUPS])
            case "cannot_answer":
                return Draft()
            case "ask_back":
                return Draft(ask_back=question_back(form.ask_back, question))
            case "answer":
                claims = [
                    (claim.text.strip(), [Support(quote.evidence_id, quote.quote) for quote in claim.quotes])
                    for claim in form.claims
                    if claim.text.strip()
                ]
                cited = [evidence.get(support.evidence_id) for _, supports in claims for support in supports]
                return Draft(claims, form.sources_disagree, unanswered=self._left_open(list(filter(None, cited))))

    def _left_open(self, cited: Sequence[Evidence]) -> list[str]:
        """The parts for which the draft cites nothing that their own search put near the top."""
        if any(item.score is None or item.tool == "web" for item in cited):
            return []
        texts, least = {item.text for item in cited}, _WEAKER * self.grading.bars.closest
        still_open = [
            part
            for part, items in self.parts.items()
            if not any(item.text in texts and item.probability >= least for item in items[:_MOST_PASSAGES])
        ]
        return still_open if len(still_open) < len(self.parts) else []

    def judge(self, question: Question, answer: Answered) -> Judgement:
        cited = dict.fromkeys(citation.evidence for citation in answer.citations)
        names = {evidence: f"e{number}" for number, evidence in enumerate(cited, 1)}
        content = {
            **_question_and_thread(question),
            "passages": _evidence_for_prompt({name: evidence for evidence, name in names.items()}),
            "claims": [
                {"number": number, "text": claim.text, "passages": [names[cite.evidence] for cite in claim.citations]}
                for number, claim in enumerate(answer.claims, 1)
            ],
        }
        form = self._ask("fast", prompts.Judging, prompts.JUDGE, content)
        scores = Scores(**{axis: getattr(form, axis) / 10 for axis in Scores.model_fields})
        unfaithful = form.unsupported_claims or min(form.faithfulness, form.no_invention) < _LEAST_FAITHFUL
        return Judgement(scores, f"A claim says more than its quotes. {form.reason}" if unfaithful else None)

    def can_redraft(self) -> bool:
        return not self.across_tools or self.calls + 2 <= _MOST_CALLS_ACROSS_TOOLS

    def _ask(self, tier: Tier, form: type[Filled], instructions: str, content: Any) -> Filled:
        self.calls += 1
        return self.gateway.ask(self.run_id, tier, form, instructions, content)


def _question_and_thread(question: Question) -> dict[str, Any]:
    thread = [{turn.speaker: shorten(turn.text, 600)} for turn in question.history[-_MOST_TURNS:]]
    return {"thread": thread, "question": question.text}


def _evidence_for_prompt(evidence: dict[str, Evidence]) -> list[dict[str, Any]]:
    return [
        {"id": name, "source": item.heading}
        | ({"date": item.dated} if item.dated else {})
        | ({"replaced_by": item.replaced_by} if item.replaced_by else {})
        | ({"status": "no longer in force"} if item.is_withdrawn else {})
        | {"text": item.text}
        for name, item in evidence.items()
    ]
