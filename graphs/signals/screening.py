"""Compares the watch list's names with a sanctions list's. A match is a lead, and no match is not clearance."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from graphs.signals.event import Finding, Hit, Strength
from knowledge.language.spelling import key_of
from knowledge.signals.signal import Party, Reading, Signal
from knowledge.watchlist.forms import forms_of
from knowledge.watchlist.legal import short_name
from knowledge.watchlist.vendor import Vendor

_MOST_PARTIES = 20
# Lists spell out the legal form, and put it first.
_LEADING_FORM = re.compile(
    r"^(?:(?:(?:open|closed|public) )?joint[- ]stock company|limited liability company|llc|[oz]?ao|pao|ooo|[pocz]?jsc"
    r"|obshchestvo s ogranichennoi otvetstvennostyu|(?:\w+noe |\w+toe )?aktsionernoe obshchestvo)\.? ",
    re.IGNORECASE,
)
_FILLERS = {"and", "the", "of", ""}
_SPELT_OUT = {"intl": "international", "mfg": "manufacturing", "tech": "technology", "technologies": "technology"}


def screen(reading: Reading, vendors: Sequence[Vendor], moment: datetime) -> Iterator[Finding]:
    """One finding for each vendor, however many of its affiliates are listed."""
    same: defaultdict[str, list[Vendor]] = defaultdict(list)
    similar: defaultdict[str, list[Vendor]] = defaultdict(list)
    opening: defaultdict[str, list[Vendor]] = defaultdict(list)
    for vendor in vendors:
        for name in vendor.names:
            if " " in name:  # "ZTE Corporation" is sure, though "ZTE" alone is not.
                same["".join(_words(name))].append(vendor)
        for form in forms_of(vendor):
            words = _words(_LEADING_FORM.sub("", form.text))
            if form.kind == "whole" and words:
                (similar if form.is_vague else same)["".join(words)].append(vendor)
                if not form.is_vague:
                    opening["".join(words)].append(vendor)
                    similar["".join(sorted(words))].append(vendor)

    leads: defaultdict[Vendor, dict[Party, tuple[bool, str]]] = defaultdict(dict)
    for party in reading.parties:
        for name in party.names:
            words = _words(short_name(_LEADING_FORM.sub("", name)))
            alike = [*similar.get("".join(words), ()), *similar.get("".join(sorted(words)), ())]
            alike += [one for end in range(1, len(words)) for one in opening.get("".join(words[:end]), ())]
            for vendor in alike:
                leads[vendor].setdefault(party, (False, name))
            for vendor in (*same.get("".join(words), ()), *same.get("".join(_words(name)), ())):
                if not leads[vendor].get(party, (False,))[0]:
                    leads[vendor][party] = True, name

    for vendor, matched in leads.items():
        parties = sorted(matched, key=lambda party: (not matched[party][0], party.names))[:_MOST_PARTIES]
        is_same, name = matched[parties[0]]
        signal = Signal(
            ids=(f"{reading.source}:{key_of(short_name(vendor.name))}",),
            source=reading.source,
            kind="sanction",
            at=moment,
            updated=moment,
            title=parties[0].names[0],
            url=parties[0].url,
            vendor=vendor.name,
            parties=tuple(party.model_copy(update={"names": party.names[:1]}) for party in parties),
        )
        strength = Strength.SEVERE if is_same else Strength.NOTABLE
        yield Finding(signal=signal, hits=(Hit.on(vendor, strength, grade=name, is_vague=not is_same),))


def _words(name: str) -> list[str]:
    words = (key_of(word) for word in name.replace("&", " ").split())
    return [_SPELT_OUT.get(word, word) for word in words if word not in _FILLERS]
