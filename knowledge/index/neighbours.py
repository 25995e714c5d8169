"""Joins a passage with those beside it, where the split fell inside a list or a table."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, func, select

from knowledge.evidence import Evidence
from knowledge.index.tables import chunks
from knowledge.language.text import INTRODUCES, is_list_item
from knowledge.links import resolved, shifted

_REACH = 3
# In characters as they are shown, so a Japanese article mostly comes out whole.
_TO_MAKE_SENSE = 900
_TO_BE_WHOLE = 600
_JOINED = 5


def completed(
    sql: Connection, ranked: Sequence[Evidence], ids: Sequence[int], read: Callable[[list[int]], dict[int, Evidence]]
) -> list[Evidence]:
    """`ids` has the chunk id of each, and `read` fetches others. One that a better one has taken in is dropped."""
    result: list[Evidence] = []
    taken: set[int] = set()
    for at, evidence in enumerate(ranked):
        if ids[at] not in taken:
            run = _run_around(sql, ids[at], taken) if len(result) < _JOINED else []
            taken |= {ids[at], *(row.id for row in run)}
            result.append(_joined(evidence, run, ids[at]) if len(run) > 1 else evidence)
            if at == 0 and run and result[0].text.endswith(INTRODUCES):
                sequels = _introduced(result[0], read([run[-1].id + 1, run[-1].id + 2]))
                taken |= sequels.keys()
                result += sequels.values()
            if at == 0 and run and evidence.said and not evidence.said.is_file:
                # A long thread may end by taking its answer back.
                last = sql.scalar(select(func.max(chunks.c.id)).where(chunks.c.document_id == run[0].document_id))
                for key, ending in read([last] if last and last not in taken else []).items():
                    taken.add(key)
                    result.append(ending.model_copy(update={"score": evidence.score, "is_sequel": True}))
    return result


def _introduced(lead_in: Evidence, following: dict[int, Evidence]) -> dict[int, Evidence]:
    """What stands after a passage that ends on a colon: one passage, or two if they are steps or parts of it."""
    same = {"score": lead_in.score, "replaced_by": lead_in.replaced_by, "is_sequel": True}
    sequels: dict[int, Evidence] = {}
    for key, each in following.items():
        is_a_part = each.section.startswith(f"{lead_in.section} › ") or re.search(r"\d", each.section.split(" › ")[-1])
        if (each.label, each.document) != (lead_in.label, lead_in.document) or (sequels and not is_a_part):
            break
        sequels[key] = each.model_copy(update=same)
    return sequels


def _run_around(sql: Connection, chunk_id: int, taken: set[int]) -> list[Row[Any]]:
    wanted = select(*(chunks.c[name] for name in ("id", "document_id", "section", "anchor", "text", "links")))
    rows = {row.id: row for row in sql.execute(wanted.where(chunks.c.id.between(chunk_id - _REACH, chunk_id + _REACH)))}
    if not (own := rows.get(chunk_id)):
        return []
    rows = {key: row for key, row in rows.items() if row[1:4] == own[1:4] and key not in taken}
    run = [own]
    for belongs, room in ((_depends, _TO_MAKE_SENSE), (_continues, _TO_BE_WHOLE)):
        for _ in range(_REACH):
            after = rows.get(run[-1].id + 1)
            if after and belongs(run[-1].text, after.text) and _length([*run, after]) <= room:
                run.append(after)
            before = rows.get(run[0].id - 1)
            if before and belongs(before.text, run[0].text) and _length([before, *run]) <= room:
                run.insert(0, before)
    return run


def _depends(first: str, second: str) -> bool:
    """The second is indented under a line of the first, or is what the first introduces."""
    return second.startswith("  ") or (first.endswith(INTRODUCES) and _continues(first, second))


def _continues(first: str, second: str) -> bool:
    return is_list_item(second) or (" | " in first.rpartition("\n")[2] and " | " in second.partition("\n")[0])


def _length(run: Sequence[Row[Any]]) -> int:
    return sum(len(row.text) + 1 for row in run)


def _joined(evidence: Evidence, run: Sequence[Row[Any]], own: int) -> Evidence:
    page = evidence.url and evidence.url.partition("#")[0]
    links = [link for at, row in enumerate(run) for link in shifted(resolved(row.links, page), _length(run[:at]))]
    position = (evidence.position or 0) - (own - run[0].id)
    text = "\n".join(row.text for row in run)
    return evidence.model_copy(update={"text": text, "links": tuple(links), "position": position})
