"""Chooses what a chat model reads: the passages found, what stands around them, and short pages whole."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from knowledge.evidence import Evidence
from knowledge.language.terms import is_content, terms
from knowledge.language.text import estimate_tokens, fold
from knowledge.links import Link, shifted

ReadPage = Callable[[Evidence], Sequence[Evidence]]
"""All the passages of the page that one was found in. None for evidence that is no page's."""

# In tokens.
ROOM = 5800
_WHOLE_PAGE_ROOM = 24_000
_BESIDE_A_SUMMARY = 1500
_SHORT_PAGE = 1200
_LONGEST_PIECE = 500
_AROUND_A_PASSAGE = 10

# What a find says for the other passages of its page, as a share of what it says for itself.
_NEXT_TO_IT = 0.3
_IN_ITS_SECTION = 0.2
_ON_A_SHORT_PAGE = 0.2

_SUMMARY = re.compile(
    r"\b(?:summari[sz]e|sum up|tl;?dr|(?:summary|overview|gist|rundown|(?:key|main) points) (?:of|on|please))\b"
    r"|要約|(?:要点|概要)(?:を|は|だけ|教|が知)|まとめて(?:ください|下さい|ほし|欲し|くれ|もらえ|\W*$)"
)


@dataclass
class _Page:
    passages: Sequence[Evidence]
    finds: dict[int, Evidence] = field(default_factory=dict)
    """By position, best first."""
    chosen: set[int] = field(default_factory=set)

    @property
    def size(self) -> int:
        return sum(estimate_tokens(passage.text) for passage in self.passages)


def asks_for_a_summary(question: str) -> bool:
    return bool(_SUMMARY.search(fold(question)))


def reading_for(found: Sequence[Evidence], read_page: ReadPage, room: int = ROOM) -> list[Evidence]:
    """`found` is best first. The pages come in that order, each with its best part first and then the rest in order."""
    pages: dict[object, _Page] = {}
    worth: defaultdict[tuple[object, int], float] = defaultdict(float)
    for rank, item in enumerate(found):
        key, positions = _place(item, pages, read_page)
        page = pages[key]
        page.finds.setdefault(positions[0], item)
        share = _ON_A_SHORT_PAGE * min(_SHORT_PAGE / max(page.size, 1), 1) ** 2
        for at, passage in enumerate(page.passages):
            distance = max(positions[0] - at, at - positions[-1], 0)
            near = _NEXT_TO_IT * (distance == 1) + _IN_ITS_SECTION * (passage.section == item.section and distance <= 4)
            is_first_choice = rank == 0 and (distance == 0 or page.size <= _SHORT_PAGE)
            worth[key, at] += is_first_choice + (1 if distance == 0 else near + share) / (rank + 2)
    seen: set[tuple[str, str]] = set()
    for key, at in sorted(worth, key=lambda place: -worth[place]):
        passage = pages[key].passages[at]
        size = estimate_tokens(passage.heading + passage.text) + _AROUND_A_PASSAGE
        if (size <= room or not seen) and (passage.heading, passage.text) not in seen:
            room -= size
            seen.add((passage.heading, passage.text))
            pages[key].chosen.add(at)
    return [piece for page in pages.values() for piece in _best_first(page)]


def whole_page(item: Evidence, read_page: ReadPage) -> list[Evidence]:
    """In order. Of a page that is too long, the part that fits from the find onwards."""
    page = _Page(read_page(item) or [item])
    room, start = _WHOLE_PAGE_ROOM, (item.position or 0) if page.size > _WHOLE_PAGE_ROOM else 0
    for at in [*range(start, len(page.passages)), *reversed(range(min(start, len(page.passages))))]:
        if (room := room - estimate_tokens(page.passages[at].text)) < 0 and page.chosen:
            break
        page.chosen.add(at)
    return [piece for _, piece in _pieces(page)]


def reading_for_a_summary(question: str, found: Sequence[Evidence], read_page: ReadPage) -> list[Evidence]:
    """The page whose title the question names most fully, or else the best, whole. Then what else there is room for."""
    asked = set(terms(question))

    def named(item: Evidence) -> float:
        title = set(filter(is_content, terms(item.title)))
        share = len(title & asked) / max(len(title), 1)
        return len(title & asked) * share if share >= 0.5 else 0

    chosen = max(found, key=lambda item: (not item.is_outdated, named(item)))
    page = whole_page(chosen, read_page)
    room = ROOM - sum(estimate_tokens(piece.text) for piece in page)
    if not named(chosen):  # The subject may be spread over many pages.
        room = max(room, ROOM // 2)
    others = [item for item in found if (item.document, item.title) != (chosen.document, chosen.title)]
    return page + reading_for(others, read_page, max(room, _BESIDE_A_SUMMARY))


def _place(item: Evidence, pages: dict[object, _Page], read_page: ReadPage) -> tuple[object, range]:
    """Adds the find's page. A find may be several passages joined."""
    address = None if item.said else item.url and item.url.partition("#")[0]  # Each reply has its own.
    key: object = (item.tool, item.label, item.document, item.title, address)
    passages = pages[key].passages if key in pages else read_page(item)
    start = item.position or 0
    end = start
    while end < len(passages) and passages[end].section == item.section and passages[end].text in item.text:
        end += 1
    if end == start:
        key, passages, start, end = item, [item], 0, 1
    pages.setdefault(key, _Page(passages))
    return key, range(start, end)


def _best_first(page: _Page) -> list[Evidence]:
    best = next(iter(page.finds))
    return [piece for _, piece in sorted(_pieces(page), key=lambda pair: best not in pair[0])]


def _pieces(page: _Page) -> Iterator[tuple[list[int], Evidence]]:
    """The chosen passages, joined where they follow on in one section."""
    runs: list[list[int]] = []
    for at in sorted(page.chosen):
        before, this = page.passages[at - 1], page.passages[at]
        follows = runs and runs[-1][-1] == at - 1 and (before.heading, before.said) == (this.heading, this.said)
        if follows and sum(estimate_tokens(page.passages[each].text) for each in runs[-1]) < _LONGEST_PIECE:
            runs[-1].append(at)
        else:
            runs.append([at])
    share = sum(estimate_tokens(page.passages[at].text) for at in page.chosen) / max(page.size, 1)
    newer = next((each.replaced_by for each in [*page.finds.values(), page.passages[0]] if each.replaced_by), None)
    for run in runs:
        text = ""
        links: list[Link] = []
        for at in run:
            links += shifted(page.passages[at].links, len(text))
            text += page.passages[at].text + "\n"
        first = page.passages[run[0]]
        score = next((find.score for at, find in page.finds.items() if at in run), first.score)
        changes = {"text": text[:-1], "links": tuple(links), "score": score, "replaced_by": newer, "share_read": share}
        yield run, first.model_copy(update=changes)
