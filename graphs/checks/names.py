"""Whether a claim puts another name in place of its source's, or gives one row of a table under another's name."""

import re
from collections.abc import Iterator

from knowledge.language.names import has_name, known_names, mentions, written_names
from knowledge.language.terms import terms
from knowledge.language.text import fold, language_of
from knowledge.language.values import Values

_CATCH_ALL = re.compile(r"\b(?:others?|elsewhere|outside|except|all|any|rest of)\b|その他|以外|除く|全[て国社]|一律")
_PLACES = ("city", "country", "region")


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
    known = known_names(stated.prose)
    vouched = " ".join(written for each, written in known.items() if mentions(everything, each))
    is_translated = language_of(stated.written) != language_of(given.written)
    dropped = [name for name in written_names(given.prose) if not has_name(stated.written, name)]
    # A capital that opens a sentence says nothing, unless it and the next word are the subject, as a full name is.
    first_names = (
        re.findall(r"^([A-Z][a-z]+) [A-Z][a-z]+ (?:is|was|will|[a-z]+[^\Ws]s)\b", stated.prose) if dropped else []
    )
    for name in [
        *written_names(stated.prose, opening_too=language_of(stated.written) == "ja"),
        *filter(terms, first_names),
    ]:
        if has_name(f"{everything}\n{vouched}", name) or any(
            name in written for written in known.values() if is_translated
        ):
            continue
        if is_translated:
            # A translator writes 総務課 with capitals, so only names that both languages spell alike can be compared.
            is_changed = name.isascii() and any(
                other.isascii() and other.isupper() == name.isupper() for other in dropped
            )
        elif name.isupper() or re.fullmatch("[A-Z]+s", name):  # Initials are often a writer's own, as "ID" is.
            is_changed = any(other.isupper() and (len(other) == 1) == (len(name) == 1) for other in dropped)
        elif re.search(f"(?<![おご]){re.escape(name)}(?:さん|氏)", stated.prose):
            is_changed = not re.search(
                "(?:者|員|士|医|屋|担当|家族|息子|旦那)$", name
            )  # These say what a person is, not who.
        else:
            is_changed = (name.isascii() and not _spells_out(name, stated, everything)) or (
                bool(dropped) and not name.isascii()
            )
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
        yield from _other_kind_of_script(stated, given, asked)
        return
    beside = rf"([A-Z][\w-]*|[ァ-ヺー]+?|[一-鿿]+?) ?(?i:{re.escape(label)})|(?i:{re.escape(label)}) ?([A-Z]\w*|\d+)"
    named = [one or other for one, other in re.findall(beside, stated.written)]
    # What the question and the claim both open with, or both give a capital, is what the claim is about.
    topic = re.match(r"([一-鿿ァ-ヺー]{2,})(?:の|は|なら)", stated.written)
    named += [name for name in [*written_names(stated.prose), *([topic[1]] if topic else [])] if name in asked]
    named += [name for name in written_names(stated.prose, opening_too=True) if name in written_names(asked)]
    given_terms = set(terms(given.written))
    if key.istitle() and (
        subject := re.match(
            r"(?:An? |The )?([A-Za-z]+) (?:gets?|receives?|ha(?:s|ve)|are|is|can|may)\b", stated.written
        )
    ):
        named += [subject[1]] if has_name(asked, subject[1]) else []
    for name in named:
        if (
            (terms(name) or len(name) == 1)
            and not has_name(given.written, name)
            and not given_terms & set(terms(name.removesuffix(label)))
        ):
            yield name


def _other_kind_of_script(stated: Values, given: Values, asked: str) -> Iterator[str]:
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
