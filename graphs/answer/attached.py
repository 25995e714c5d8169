"""Files that came with a question, as evidence for that question alone."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from graphs.answer.answerer import Answerer
from graphs.answer.question import Question, Turn
from graphs.answer.run import Run, save_run
from graphs.answer.vagueness import is_too_vague
from graphs.tools import Tool
from knowledge.audience import PUBLIC, Audience
from knowledge.evidence import Evidence, Query
from knowledge.language.glossary import subjects_in
from knowledge.language.questions import leans_on_thread, standalone
from knowledge.language.terms import terms
from knowledge.language.text import reading_length, shorten
from knowledge.models.encoders import Reranker
from knowledge.ranking.fitted import odds_from_reranker
from knowledge.shortfall import Shortfall

TOOL = "attachments"

_RERANKED = 24
_RETURNED = 8
_SHORT = 600
_LONGEST_CLUE = 300
# Someone chose to send it, so its best passage is worth a look even if it does not read like an answer.
_WORTH_A_LOOK = -1.0
_NOT_THE_ANSWER = -0.5
_PROBABLY = 1.0
_POINTS_AT_IT = re.compile(
    r"\b(?:this(?! (?:year|month|week|morning))|these|attach\w+|screenshot|error)\b"
    r"|この|これ|添付|スクショ|画面|エラー",
    re.I,
)
_AN_ERROR = re.compile(
    r"\b(?:err|error|fail\w*|denied|unable|cannot|can't|invalid|expired|warning)\b|エラー|失敗|できません|無効", re.I
)


@dataclass(frozen=True)
class Attached:
    passages: Sequence[Evidence]
    shortfalls: Sequence[Shortfall]
    label: str
    """The conversation that they were sent in."""

    @property
    def clue(self) -> str:
        """A short one, such as a screenshot of an error, is more often what is asked about than the answer."""
        text = " ".join(" ".join(passage.text.split()) for passage in self.passages[:_SHORT])
        return shorten(text, _LONGEST_CLUE) if reading_length(text) <= _SHORT else ""


def answer_with(attached: Attached, answerer: Answerer, question: Question, run_id: str) -> Run:
    """Everyone in the conversation may read the files, guests too. Outside it, nobody may read what they shaped."""
    clue = attached.clue
    means_it = leans_on_thread(Query(text=question.text, earlier=("",))) or bool(_POINTS_AT_IT.search(question.text))
    # The documents explain an error, and say whether a bill is within a limit. Only the bill says when it is due.
    is_an_error = means_it and bool(_AN_ERROR.search(clue))
    shapes_search = (
        bool(clue) and means_it and (is_an_error or bool(subjects_in(question.text)) or is_too_vague(question))
    )
    if is_an_error:
        scores = _WORTH_A_LOOK, _NOT_THE_ANSWER
    else:
        scores = _PROBABLY if means_it and not shapes_search else _WORTH_A_LOOK, math.inf
    # Without a subject from its files, "what does this say?" would be too vague to search.
    about = clue or " ".join(dict.fromkeys(passage.title for passage in attached.passages))
    history = (Turn(speaker="colleague", text=about), *question.history) if about else question.history

    def search(query: Query, audience: Audience) -> list[Evidence]:
        asked = standalone(query.model_copy(update={"earlier": tuple(text for text in query.earlier if text != about)}))
        return _ranked(asked, attached.passages, answerer.reranker, *scores)

    files = Tool(TOOL, "The files that came with the question.", search, PUBLIC, local=True)
    tools = [
        _with_clue(tool, clue) if shapes_search and tool.name in ("documents", "learned") else tool
        for tool in answerer.tools
    ]

    def page_of(audience: Audience, found: Evidence) -> Sequence[Evidence]:
        if found.tool != TOOL:
            return answerer.page_of(audience, found)
        of_its_file = (each for each in attached.passages if (each.title, each.url) == (found.title, found.url))
        return [each.model_copy(update={"tool": TOOL, "label": PUBLIC, "score": found.score}) for each in of_its_file]

    with_files = replace(answerer, tools=[*tools, files], web=None, page_of=page_of)
    run = with_files.answer(question.model_copy(update={"history": history}), run_id)
    findings = tuple(
        each.model_copy(update={"evidence": each.evidence.model_copy(update={"label": attached.label})})
        if each.evidence.tool == TOOL
        else each
        for each in run.trace.findings
    )
    changes = {
        "trace": run.trace.model_copy(update={"findings": findings}),
        "labels": run.labels | {attached.label},
        "shortfalls": (*attached.shortfalls, *run.shortfalls),
    }
    save_run(answerer.database, run := run.model_copy(update=changes))
    return run


def _with_clue(tool: Tool, clue: str) -> Tool:
    def gather(query: Query, audience: Audience) -> list[Evidence]:
        earlier = tuple(text for text in query.earlier if text != clue)
        return list(
            tool.gather(query.model_copy(update={"text": f"{clue} {query.text}", "earlier": earlier}), audience)
        )

    return replace(tool, gather=gather)


def _ranked(asked: str, passages: Sequence[Evidence], reranker: Reranker, least: float, most: float) -> list[Evidence]:
    """The best one scores between `least` and `most`."""
    near = _sharing_most_words(asked, passages)
    scores = reranker.score(asked, [f"{passage.heading}\n{passage.text}" for passage in near])
    odds = [min(odds_from_reranker(score), most) for score in scores]
    best = sorted(zip(odds, near, strict=True), key=lambda pair: -pair[0])[:_RETURNED]
    lift = max(least - best[0][0], 0) if best else 0
    return [passage.model_copy(update={"score": score + lift}) for score, passage in best]


def _sharing_most_words(asked: str, passages: Sequence[Evidence]) -> Sequence[Evidence]:
    if len(passages) <= _RERANKED:
        return passages
    wanted = set(terms(asked))
    shared = [wanted.intersection(terms(f"{passage.section} {passage.text}")) for passage in passages]
    counts = Counter(term for each in shared for term in each)
    worth = [sum(math.log(1 + len(passages) / counts[term]) for term in each) for each in shared]
    return [passages[at] for at in sorted(range(len(passages)), key=lambda at: -worth[at])[:_RERANKED]]
