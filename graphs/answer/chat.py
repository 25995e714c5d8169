"""Reasoning with a chat model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from itertools import zip_longest
from typing import Any

from graphs.answer import prompts
from graphs.answer.checks import question_back
from graphs.answer.outcome import Answered, Citation, NeedsDetail
from graphs.answer.partial import in_askers_words
from graphs.answer.question import Question
from graphs.answer.reading import ReadPage, asks_for_a_summary, reading_for, reading_for_a_summary
from graphs.answer.reasoner import Draft, DraftedClaim, Found, Graded, Grading, Judgement, Rewrite, Step, Support
from graphs.answer.run import Scores
from graphs.llm.gateway import Filled, Gateway, Tier
from knowledge.audience import COMPANY, PUBLIC
from knowledge.evidence import Evidence
from knowledge.language.questions import standalone
from knowledge.language.text import LANGUAGE_NAMES, shorten
from knowledge.said import Said
from knowledge.store.schema import now

PASSAGES_SEARCHED = 20
# A model can answer from a weaker match than is worth quoting. These are shares of the bar for that.
_WEAKER = 0.3
_WEAKEST = 0.03
_NEAR_THE_TOP = 6
_WITH_LINKS = 4
_MOST_TURNS = 6
_MOST_LOOKUPS = 4
_MOST_CLAIMS = 40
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
    read_page: ReadPage = lambda evidence: ()
    today: date = field(default_factory=lambda: now().date())
    calls: int = 0
    across_tools: bool = False
    looked_up: list[str] = field(default_factory=list)
    parts: Found = field(default_factory=dict)
    """Empty unless the message holds several questions."""

    def grade(self, question: Question, found: Found) -> Graded:
        in_turn = [item for turn in zip_longest(*found.values()) for item in turn if item]
        made = list(dict.fromkeys(item for item in in_turn if item.score is None))
        ranked = self._worth_reading([item for item in in_turn if item.score is not None], beside_a_tool=bool(made))
        if len(found) > 1:
            self.parts = found
        if any(item.is_whole_reply for item in made) and all(
            item.probability < self.grading.bars.sure for item in ranked
        ):
            return Graded(made, made)
        reading = made + self._reading(question, ranked)
        best = max((item.probability for item in ranked), default=0)
        if made or not ranked or best >= self.grading.bars.sure:
            return Graded(reading, reading)
        # A draft reads as well as a grader does, so a first search that is at all close saves that call.
        if best >= self.grading.bars.closest and not self.calls and not question.web_only:
            return Graded(reading, reading, is_doubtful=True)
        numbered = {f"e{number}": evidence for number, evidence in enumerate(reading, 1)}
        content = {
            "strictness": self.grading.strictness,
            "examples": [asdict(example) for example in self.grading.examples],
            **_question_and_thread(question),
            "passages": _evidence_for_prompt(numbered, with_links=0),
        }
        grades = self._ask("fast", prompts.Grades, prompts.GRADE, content)
        kept = [evidence for name, evidence in numbered.items() if name in grades.relevant_ids]
        pages = {item.document for item in kept if item.document}
        return Graded(kept + [item for item in reading if item not in kept and item.document in pages], reading)

    def _worth_reading(self, ranked: Sequence[Evidence], *, beside_a_tool: bool) -> list[Evidence]:
        """A long shot must be a page open to all staff, since whatever the model sees restricts its reply."""
        bar = self.grading.bars.closest
        if not any(item.probability >= _WEAKEST * bar for item in ranked):
            return []
        return [
            item
            for item in ranked
            if item.probability >= _WEAKER * bar
            or (item.document and item.label in (COMPANY, PUBLIC) and not beside_a_tool)
        ]

    def _reading(self, question: Question, ranked: Sequence[Evidence]) -> list[Evidence]:
        if not (ranked and asks_for_a_summary(question.text)):
            return reading_for(ranked, self.read_page)
        return reading_for_a_summary(standalone(question.query()), ranked, self.read_page)

    def rewrite(self, question: Question, document_languages: Sequence[str]) -> Rewrite:
        # This call writes the web query, so it must never see a document, the bot's replies or other people's words.
        content = {
            "documents_language": [LANGUAGE_NAMES[language] for language in document_languages],
            "messages": question.own_words[-_MOST_TURNS:],
        }
        form = self._ask("fast", prompts.Rewriting, prompts.REWRITE, content)
        internal = form.about_company or _OWN_VOICE.search(standalone(question.query()))
        ask_back = self._question_back(form.ask_back, question, {}) if form.ask_back else None
        return Rewrite(form.search, None if internal else form.web_search, ask_back)

    def draft(self, question: Question, evidence: dict[str, Evidence], critique: Sequence[str]) -> Draft:
        is_all_made = all(item.score is None for item in evidence.values())
        if is_all_made and any(item.is_whole_reply for item in evidence.values()):
            return Draft(quotations=[Citation(evidence=item, quote=item.text) for item in evidence.values()])
        replies = [Citation(evidence=item, quote=item.text) for item in evidence.values() if item.is_reply]
        drafted = self._written(question, evidence, critique)
        if not replies or drafted.lookups:
            return drafted
        rest = [
            claim
            for claim in drafted.claims
            if claim.working
            or not claim.supports
            or not all(each.evidence_id in evidence and evidence[each.evidence_id].is_reply for each in claim.supports)
        ]
        if drafted.claims:
            return replace(drafted, claims=rest, quotations=replies)
        still_open = [part for part, items in self.parts.items() if not any(item.is_reply for item in items)]
        return Draft(quotations=replies, unanswered=still_open)

    def _written(self, question: Question, evidence: dict[str, Evidence], critique: Sequence[str]) -> Draft:
        content: dict[str, Any] = {
            "evidence": _evidence_for_prompt(evidence, with_links=_WITH_LINKS),
            **_question_and_thread(question),
            "language": LANGUAGE_NAMES[question.language],
            "today": f"{self.today:%A} {self.today}",
        }
        self.across_tools |= any(item.score is None for item in evidence.values())
        # Asking is a call, and so are the draft and the judging that follow.
        may_look_up = not critique and self.calls + 3 <= _MOST_CALLS_ACROSS_TOOLS
        offered = dict(self.tools) if may_look_up else {}
        if offered and any((item.share_read or 1) < 1 for item in evidence.values()):
            offered["page"] = "The whole of a page that is given in part. The query is an evidence id."
        if self.calls + 4 > _MOST_CALLS_ACROSS_TOOLS:  # The web's query takes a call of its own.
            offered.pop("web", None)
        if offered:
            content["tools"] = offered
        if self.looked_up:
            content["already_looked_up"] = list(self.looked_up)
        if critique:
            content["faults_in_your_last_draft"] = list(critique)
        instructions = prompts.DRAFT + prompts.ON_WHAT_WAS_SAID * any(item.said for item in evidence.values())
        form = self._ask("main", prompts.Drafting, instructions, content)
        match form.decision:
            case "look_up":
                self.across_tools = True
                wanted = [(lookup.tool, shorten(lookup.query, 300)) for lookup in form.lookups or ()]
                wanted = [lookup for lookup in wanted if lookup[0] in offered][:_MOST_LOOKUPS]
                self.looked_up += (f"{tool}: {query}" for tool, query in wanted if tool != "page")
                return Draft(lookups=wanted)
            case "cannot_answer":
                return Draft()
            case "ask_back":
                return Draft(ask_back=self._question_back(form.ask_back, question, evidence))
            case "answer":
                claims = [_drafted(claim, question) for claim in form.claims[:_MOST_CLAIMS] if claim.text.strip()]
                still_open = in_askers_words(form.unanswered or (), question) or self._left_open(claims, evidence)
                is_summary = asks_for_a_summary(question.text)
                return Draft(claims, form.sources_disagree, unanswered=still_open, is_summary=is_summary)

    def _left_open(self, claims: Sequence[DraftedClaim], evidence: dict[str, Evidence]) -> list[str]:
        """If no claim says which part it is for: the parts for which nothing near the top is cited."""
        cited = [
            evidence[each.evidence_id] for claim in claims for each in claim.supports if each.evidence_id in evidence
        ]
        if any(item.score is None or item.tool == "web" for item in cited) or any(claim.part for claim in claims):
            return []
        texts, least = "\n".join(item.text for item in cited), _WEAKER * self.grading.bars.closest
        still_open = [
            part
            for part, items in self.parts.items()
            if not any(item.text in texts and item.probability >= least for item in items[:_NEAR_THE_TOP])
        ]
        return still_open if len(still_open) < len(self.parts) else []

    def _question_back(self, written: str | None, question: Question, evidence: dict[str, Evidence]) -> NeedsDetail:
        asked = question_back(written, question, list(evidence.values()))
        if not asked.question:
            return asked
        # The judge sees no document here, so none can give it orders.
        content = {**_question_and_thread(question), "passages": [], "claims": [{"number": 1, "text": asked.question}]}
        form = self._ask("fast", prompts.Judging, prompts.JUDGE_QUESTION_BACK, content)
        return NeedsDetail() if form.unsupported_claims or form.no_invention < _LEAST_FAITHFUL else asked

    def judge(self, question: Question, answer: Answered) -> Judgement:
        answer = answer.model_copy(update={"claims": tuple(claim for claim in answer.claims if claim.text)})
        cited = dict.fromkeys(citation.evidence for citation in answer.citations)
        names = {evidence: f"e{number}" for number, evidence in enumerate(cited, 1)}
        content = {
            **_question_and_thread(question),
            "passages": _evidence_for_prompt({name: evidence for evidence, name in names.items()}, with_links=0),
            "claims": [
                {"number": number}
                | ({"heading": claim.heading} if claim.heading else {})
                | {
                    "text": claim.text,
                    "passages": list(dict.fromkeys(names[cite.evidence] for cite in claim.citations)),
                }
                | (
                    {"working": [step.model_dump(exclude_defaults=True) for step in claim.working]}
                    if claim.working
                    else {}
                )
                for number, claim in enumerate(answer.claims, 1)
            ],
        } | ({"said_to_be_open": answer.unanswered} if answer.unanswered else {})
        form = self._ask("fast", prompts.Judging, prompts.JUDGE, content)
        scores = Scores(**{axis: getattr(form, axis) / 10 for axis in Scores.model_fields})
        is_faithful = min(form.faithfulness, form.no_invention) >= _LEAST_FAITHFUL
        if is_faithful and not form.unsupported_claims:
            return Judgement(scores, None)
        named = [answer.claims[number - 1] for number in form.unsupported_claims if 0 < number <= len(answer.claims)]
        is_clear = is_faithful and len(named) == len(form.unsupported_claims)
        return Judgement(
            scores, f"A claim says more than its quotes. {form.reason}", named if is_clear else answer.claims
        )

    def can_redraft(self) -> bool:
        return not self.across_tools or self.calls + 2 <= _MOST_CALLS_ACROSS_TOOLS

    def _ask(self, tier: Tier, form: type[Filled], instructions: str, content: Any) -> Filled:
        self.calls += 1
        return self.gateway.ask(self.run_id, tier, form, instructions, content)


def _drafted(claim: prompts.DraftClaim, question: Question) -> DraftedClaim:
    return DraftedClaim(
        text=claim.text.strip(),
        supports=[Support(quote.evidence_id, quote.quote) for quote in claim.quotes],
        role=claim.role or "detail",
        part="".join(in_askers_words([claim.part or ""], question)),
        heading=" ".join((claim.heading or "").split()),
        working=[Step(step.operation, step.operands, step.on_a_weekend) for step in claim.working or ()],
    )


def _question_and_thread(question: Question) -> dict[str, Any]:
    thread = [{turn.speaker: shorten(turn.text, 600)} for turn in question.history[-_MOST_TURNS:]]
    return {"thread": thread, "question": question.text}


def _evidence_for_prompt(evidence: dict[str, Evidence], *, with_links: int) -> list[dict[str, Any]]:
    """What is known of a page stands on its first piece. Addresses are long, so only the first pieces have theirs."""
    shown: list[dict[str, Any]] = []
    pages = set()
    for name, item in evidence.items():
        links = {item.text[link.start : link.end]: link.url for link in item.links[:8] if len(link.url) <= 150}
        shown.append(
            {"id": name, "source": item.heading}
            | ({} if item.page in pages and item.document else _about_its_page(item))
            | ({"in_slack": _who_said(item.said)} if item.said else {})
            | {"text": item.text}
            | ({"links": links} if links and len(shown) < with_links else {})
        )
        pages.add(item.page)
    return shown


def _who_said(said: Said) -> dict[str, Any]:
    return {"shared_by" if said.is_file else "said_by": said.by, "on": said.on, "in": said.channel}


def _about_its_page(item: Evidence) -> dict[str, Any]:
    about = {
        "saved" if item.document and not item.edition.date else "date": item.dated,
        "replaced_by": item.replaced_by,
        "status": item.is_withdrawn and "no longer in force",
        "given": item.share_read and ("whole" if item.share_read >= 1 else "in part"),
    }
    return {name: value for name, value in about.items() if value}
