"""Our own company, as far as code can read it from its profile."""

import re
from collections.abc import Sequence

from knowledge.places.gazetteer import is_a_place
from knowledge.watchlist.places import is_country, places_in
from knowledge.watchlist.vendor import Vendor

_PROPER = r"[A-Z][\w&-]+(?: [A-Z][\w&-]+)*"
_NAME = re.compile(
    rf"^(?:We are |We're )?(?!(?:We|Our|An?|The|What)\b)({_PROPER}(?:\.?,? (?:Inc|Ltd)\b\.?)?)"
    r"(?=[,:.]| \("
    r"| (?:is|has|(?:make|build|sell|design|produce|manufacture|develop|run|provide|operate)s)\b)"
    r"|(株式会社[^\s、。はのでが(（)）]+|[^\s、。はのでが(（]+株式会社)"
    r"|^(?!当社|弊社|私たち|我々|わが社)([^\s、。はのでが(（]+)(?:[(（][^)）]+[)）])?は"
)
_PLACE = re.compile(
    rf"(?:\b(?:in|at|near|to|from|and)|,) (?:the )?({_PROPER})"
    r"|(?<![一-鿿ァ-ヺー])(?!工場|本社|拠点|倉庫|国内|海外|自社)([一-鿿ァ-ヺー]{2,}?)"
    r"(?=(?:[と、・][一-鿿ァ-ヺー]+)*(?:(?:の|に|にある)?(?:工場|本社|拠点|倉庫)|で(?![あす])))"
)
_OTHER_NAME = re.compile(r"(?:[ ,]*(?:Co|Ltd|Inc|Corp)\b\.?)* ?[(（]([^)）]+)[)）]")

NOBODY = Vendor(name="", criticality="high")


def own_company(profile: str, names: Sequence[str] = (), sites: Sequence[str] = ()) -> Vendor:
    """Names and sites that are not given are read from the profile. The name is empty unless it opens with one."""
    profile = profile.strip()
    read = []
    if named := _NAME.search(profile):
        read = [next(filter(None, named.groups()))]
        other = _OTHER_NAME.match(profile, profile.index(read[0]) + len(read[0]))
        if other and other[1].isascii() != read[0].isascii() and not is_a_place(other[1]) and "：" not in other[1]:
            read.append(other[1])
    for name in read:
        profile = profile.replace(name, "")
    if sites:
        parts = [places_in(site, commas_qualify=True) for site in sites]
        towns, regions = ([place for part in parts for place in part[side]] for side in (0, 1))
    else:
        places = dict.fromkeys(found[1] or found[2] for found in _PLACE.finditer(profile))
        towns, regions = [place for place in places if not is_country(place)], list(filter(is_country, places))
    name, *aliases = [one.strip() for one in names if one.strip()] or read or [""]
    return NOBODY.model_copy(
        update={"name": name, "aliases": tuple(aliases), "sites": tuple(towns), "regions": tuple(regions)}
    )
