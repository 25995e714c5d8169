"""Reads a question with the documents' help: mends its typing slips, and looks up its abbreviations."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from string import ascii_lowercase

from sqlalchemy import Connection, select

from knowledge.index.keywords import keywords_of, search_keywords
from knowledge.index.tables import chunks
from knowledge.language.abbreviations import abbreviations_in
from knowledge.language.glossary import mentions, searchable, subjects_in
from knowledge.language.terms import terms
from knowledge.ranking.keywords import Keywords
from knowledge.ranking.wording import Wording

_MOST_SLIPS = 4
_PASSAGES_READ = 30


def respelled(
    sql: Connection,
    text: str,
    sources: Collection[str],
    is_word: Callable[[str], bool],
    counted: Keywords | None = None,
) -> str:
    """A word that neither the language nor the documents have becomes the documents' word that is one slip away."""
    # A capital inside the text marks a name.
    words = dict.fromkeys(re.findall(r"(?<![\w'’@/.-])(?:^[A-Z]|[a-z])[a-z]{4,19}(?![\w'’@/-])", text))
    strange = [word for word in words if not is_word(word.lower()) and not subjects_in(word)]
    unknown = [word for word in strange if not any(keywords_of(sql, terms(word), counted).counts.values())]
    for word in unknown[:_MOST_SLIPS]:
        near = _one_slip_from(word.lower())
        passages = _passages(sql, Keywords(dict.fromkeys(terms(" ".join(sorted(near))), 1), 1), sources)
        used = Counter(found for found in re.findall("[a-z]+", " ".join(passages).lower()) if found in near)
        if used:
            text = re.sub(rf"\b{word}\b", used.most_common(1)[0][0], text)
    return text


def with_abbreviations(
    sql: Connection, wording: Wording, sources: Collection[str], counted: Keywords | None = None
) -> Wording:
    passages = _passages(sql, keywords_of(sql, terms(wording.text), counted), sources)
    asked, known = searchable(wording.text), {name for subject in wording.subjects for name in subject.en}
    defined = {subject.en[1]: subject for text in reversed(passages) for subject in abbreviations_in(text)}
    # One that is spelt like a common word, such as "AM", has no terms.
    used = [subject for short, subject in defined.items() if terms(short) and short not in known]
    return replace(wording, defined=tuple(subject for subject in used if mentions(subject, asked)))


def _passages(sql: Connection, keywords: Keywords, sources: Collection[str]) -> list[str]:
    best = search_keywords(sql, keywords, sources, _PASSAGES_READ)
    texts = {row.id: row.text for row in sql.execute(select(chunks.c.id, chunks.c.text).where(chunks.c.id.in_(best)))}
    return [texts[chunk_id] for chunk_id in best if chunk_id in texts]


def _one_slip_from(word: str) -> set[str]:
    """A letter left out, added, changed or swapped with the next. People seldom get the first one wrong."""
    near = set()
    for at in range(1, len(word) + 1):
        before, after = word[:at], word[at:]
        near |= {before + after[1:], before + after[1:2] + after[:1] + after[2:]}
        near |= {before + letter + rest for letter in ascii_lowercase for rest in (after, after[1:])}
    return near - {word}
