"""Our own company, as far as code can read it from its profile."""

import re

from knowledge.watchlist.places import is_country
from knowledge.watchlist.vendor import Vendor

_PROPER = r"[A-Z][\w&-]+(?: [A-Z][\w&-]+)*"
_NAME = re.compile(
    rf"^(?:We are |We're )?(?!(?:We|Our|An?|The|What)\b)({_PROPER}(?:,? (?:Inc|Ltd)\b\.?)?)"
    r"(?=[,:.]| \("
    r"| (?:is|has|(?:make|build|sell|design|produce|manufacture|develop|run|provide|operate)s)\b)"
    r"|(株式会社[^\s、。はのでが]+|[^\s、。はのでが]+株式会社)|^(?!当社|弊社|私たち|我々|わが社)([^\s、。はのでが]+)は"
)
_PLACE = re.compile(
    rf"(?:\b(?:in|at|near|to|from|and)|,) (?:the )?({_PROPER})"
    r"|(?<![一-鿿ァ-ヺー])(?!工場|本社|拠点|倉庫|国内|海外|自社)([一-鿿ァ-ヺー]{2,}?)"
    r"(?=(?:[と、・][一-鿿ァ-ヺー]+)*(?:(?:の|に|にある)?(?:工場|本社|拠点|倉庫)|で(?![あす])))"
)


def own_company(profile: str) -> Vendor:
    """Its name is empty unless the profile opens with one."""
    named = _NAME.search(profile.strip())
    name = next(filter(None, named.groups())) if named else ""
    places = dict.fromkeys(found[1] or found[2] for found in _PLACE.finditer(profile.replace(name, "")))
    return Vendor(
        name=name,
        sites=tuple(place for place in places if not is_country(place)),
        regions=tuple(filter(is_country, places)),
        criticality="high",
    )
