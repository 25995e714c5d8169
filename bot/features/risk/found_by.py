"""What each vendor will be found by, for whoever keeps the watch list."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bot.cli.terminal import out, printable
from bot.features.risk.phrasing import Phrasing
from knowledge.watchlist.forms import forms_of
from knowledge.watchlist.sites import Site, sites_of
from knowledge.watchlist.vendor import Vendor


def found_by(vendor: Vendor) -> dict[str, Any]:
    return {
        "name": vendor.name,
        "forms": list(map(asdict, forms_of(vendor))),
        "too_vague": _is_too_vague(vendor),
        "sites": list(map(asdict, sites_of(vendor))),
    }


def print_found_by(vendors: Sequence[Vendor], words: Phrasing) -> None:
    doubtful = 0
    for vendor in vendors:
        notes = []
        for key, is_vague in (("found_by", False), ("found_in_context", True)):
            if forms := [form.text for form in forms_of(vendor) if form.is_vague == is_vague]:
                notes.append((words.say(key, names=", ".join(forms)), ""))
        if _is_too_vague(vendor):
            notes.append((words.say("too_vague"), "yellow"))
        notes += [_of_site(site, words) for site in sites_of(vendor)]
        doubtful += any(style for _, style in notes)
        out.print(printable(vendor.name or words.say("us")), style="bold")
        for note, style in notes:
            out.print(f"   {printable(note)}", style=style, soft_wrap=True)
    out.print("", words.say("vague_count", count=doubtful, total=len(vendors)), sep="\n")


def _is_too_vague(vendor: Vendor) -> bool:
    return bool(vendor.name) and all(form.is_vague for form in forms_of(vendor))


def _of_site(site: Site, words: Phrasing) -> tuple[str, str]:
    if not (place := site.place):
        return words.say("site_unknown", site=site.written), "yellow"
    if place.kind == "country":
        return words.say("site_too_wide", site=site.written), "yellow"
    where = ", ".join(dict.fromkeys(filter(None, (place.name, place.region, place.country))))
    return words.say("site_at", site=site.written, place=where), ""
