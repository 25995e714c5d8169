"""Whether a claim puts another name in place of its source's, or gives one row of a table under another's name."""

import re
from collections.abc import Iterator

from knowledge.language.names import has_name, known_names, mentions, written_names
from knowledge.language.terms import terms
from knowledge.language.text import fold, language_of
from knowledge.language.values import Values

_CATCH_ALL = re.compile(r"\b(?:others?|elsewhere|outside|except|all|any|rest of)\b|その他|以外|除く|全[て国社]|一律")
_PLACES = ("city", "country", "region")
# A capital that opens a sentence says nothing, unless it and the next word are the subject, as a full name is.
_FIRST_NAME = re.compile(r"^([A-Z][a-z]+) [A-Z][a-z]+ (?:is|was|will|[a-z]+[^\Ws]s)\b")
_WHAT_A_PERSON_IS = ("者", "員", "士", "医", "屋", "担当", "家族", "息子", "旦那")
_TOPIC = re.compile(r"^([一-鿿ァ-ヺー]{2,})(?:の|は|なら)")
_SUBJECT = re.compile(r"^(?:An? |The )?([A-Za-z]+) (?:gets?|receives?|ha(?:s|ve)|are|is|can|may)\b")


def changed_names(stated: Values, given: Values, asked: str, context: str) -> Iterator[str]:
    yield from _swapped(stated, given, asked, context)
    yield from _invented(stated, given, f"{given.written}\n{context}\n{asked}")
    yield from _of_another_row(stated, given, asked)


def _swapped(stated: Values, given: Values, asked: str, context: str) -> Iterator[str]:
    """The source names a city, a team or the like, and the claim names another in its place."""
    theirs = known_names(given.prose)
    for known, written in known_names(stated.prose).items():
        rivals = [other for other in theirs if other.kind == known.kind]
        if not rivals or mentions(given.written, known):
            continue
        is_dropped = not any(mentions(stated.written, other) for other in rivals)
        if known.kind in _PLACES:
            is_excused = bool(_CATCH_ALL.search(given.folded)) and mentions(asked, known)
        else:
            is_excused = mentions(context, known) and known.kind == "team"
        if is_dropped and not is_excused:
            yield written


def _invented(stated: Values, given: Values, everything: str) -> Iterator[str]:
    language = language_of(stated.written)
    is_translated = language != language_of(given.written)
    known = known_names(stated.prose)
    vouched = " ".join(written for each, written in known.items() if is_translated or mentions(everything, each))
    dropped = [name for name in written_names(given.prose) if not has_name(stated.written, name)]
    names = written_names(stated.prose, opening_too=language == "ja")
    names += filter(terms, _FIRST_NAME.findall(stated.prose) if dropped else [])
    for name in (name for name in names if not has_name(f"{everything}\n{vouched}", name)):
        if is_translated:
            # A translator writes 総務課 with capitals, so only names that both languages spell alike can be compared.
            is_changed = name.isascii() and any(each.isascii() and each.isupper() == name.isupper() for each in dropped)
        elif re.fullmatch("[A-Z]+s?", name):  # Initials are often a writer's own, as "ID" is.
            is_changed = any(each.isupper() and (len(each) == 1) == (len(name) == 1) for each in dropped)
        elif name.isascii():
            is_changed = not _spells_out(name, stated, everything)
        elif re.search(f"(?<![おご]){re.escape(name)}(?:さん|氏)", stated.prose):
            is_changed = not name.endswith(_WHAT_A_PERSON_IS)
        else:
            is_changed = bool(dropped)
        if is_changed:
            yield name


def _spells_out(word: str, stated: Values, everything: str) -> bool:
    """Whether the word is part of a long name that the source has as initials."""
    long_names = (
        each for each in re.findall(r"[A-Z][a-z]+(?: (?:of |and )?[A-Z][a-z]+)+", stated.prose) if word in each
    )
    return any(re.search(rf"\b{''.join(re.findall('[A-Z]', each))}s?\b", everything) for each in long_names)


def _of_another_row(stated: Values, given: Values, asked: str) -> Iterator[str]:
    """For a row "Plan: Enterprise | …", a claim about "the Team plan"."""
    rows = [line.partition(" | ")[0].partition(": ") for line in given.written.splitlines() if " | " in line]
    keys = [(label.strip(), key.strip()) for label, _, key in rows if key.strip()]
    if not keys or any(_CATCH_ALL.search(fold(key)) or _is_named(key, stated.written) for _, key in keys):
        return
    label, key = keys[0]
    if language_of(stated.written) != language_of(f"{label} {key}"):
        yield from _of_another_plan(stated, given, asked)
        return
    given_terms = set(terms(given.written))
    for name in _subjects(stated, asked, label, key):
        is_given = has_name(given.written, name) or given_terms & set(terms(name.removesuffix(label)))
        if (terms(name) or len(name) == 1) and not is_given:
            yield name


def _subjects(stated: Values, asked: str, label: str, key: str) -> Iterator[str]:
    """What a claim about a row is about: a word beside the column's name, or one that it takes from the question."""
    column = f"(?i:{re.escape(label)})"
    for before, after in re.findall(
        rf"([A-Z][\w-]*|[ァ-ヺー]+?|[一-鿿]+?) ?{column}|{column} ?([A-Z]\w*|\d+)", stated.written
    ):
        yield before or after
    yield from (name for name in [*written_names(stated.prose), *_TOPIC.findall(stated.written)] if name in asked)
    yield from (name for name in written_names(stated.prose, opening_too=True) if name in written_names(asked))
    yield from (name for name in _SUBJECT.findall(stated.written) if key.istitle() and has_name(asked, name))


def _of_another_plan(stated: Values, given: Values, asked: str) -> Iterator[str]:
    """Across languages a row's name can be compared if it is a loan word, by its sound."""
    for name in re.findall(r"([ァ-ヺー]{3,}?)(?:プラン|コース|会員)|([A-Z][a-z]+) (?:plan|tier)", stated.written):
        written = name[0] or name[1]
        is_loan = re.search(r"^[^|]*: [A-Za-zァ-ヺー ]+ \|", given.written, re.MULTILINE)
        if is_loan and written in asked and terms(written) and not has_name(given.written, written):
            yield written


def _is_named(key: str, claim: str) -> bool:
    parts = [part for part in re.split(r"[,/、・()]| and | or ", key) if part.strip()]
    return any(has_name(claim, part.strip()) for part in parts) or any(
        mentions(claim, known) for known in known_names(key)
    )
