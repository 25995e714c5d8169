"""A company's name without its legal form."""

import re
import unicodedata

from cleanco.termdata import terms_by_country, terms_by_type

from knowledge.language.spelling import key_of
from knowledge.language.terms import terms
from knowledge.memory import working_cache

COMMON_FORM = (
    r"(?:inc|incorporated|corp|corporation|cos?|company|ltd|limited|llc|llp|l\.?p|plc|gmbh|ag|se|kgaa|kg|s\.?a|sas"
    r"|s\.?p\.?a|s\.?r\.?l|n\.?v|b\.?v|ab|aps|asa|a/s|oyj?|k\.?k|pte|pty|pvt|sdn|bhd|tbk|holdings?|group)\b\.?"
)
"""Those that are safe to look for in running text, where "as" and "ad" are words."""

_NOT_IN_CLEANCO = (
    "cos, se, kk, gk, pvt, tbk, jsc, pjsc, ojsc, cjsc, pcl, public co, public company, joint stock company, berhad, "
    "sa de cv, sab de cv, sapi de cv, s de rl de cv, de cv, fze, fzco, fz llc, wll, ug, mbh, eg, publ, ltd sti, "
    "san ve tic, sanayi ve ticaret, cooperative, coop, holding, holdings, group, and, and co, sac, slu, "
    "qpsc, qsc, sau, ulc"
)
_FORMS = {key_of(form) for forms in (*terms_by_type.values(), *terms_by_country.values()) for form in forms}
_FORMS |= set(map(key_of, _NOT_IN_CLEANCO.split(",")))
_AROUND = re.compile(
    r"\([^)]*\)|(?:株式|有限|合同|合資|合名)会社|(?:一般|公益)?(?:社団|財団|医療|学校|社会福祉|社会医療|農事組合)法人(?:社団|財団)?"
    r"|(?:農業|漁業|事業)?協同組合"
    r"|(?:股份)?有限(?:責任|责任)?公司|주식회사|^(?i:the|c[oô]ng ty(?: c[oổ] ph[aầ]n| tnhh| cp)?) "
    r"|^(?:PT|CV|OOO|OAO|PAO|ZAO|P?JSC|UAB|SIA|Oy)\.? "
)
_JAPANESE_GROUP = re.compile(r"(?:ホールディングス?|グループ|集団|(?<=[^ -~])HD|\s)+$")


@working_cache
def short_name(name: str) -> str:
    """The name as the news writes it: "Acme" for "Acme Co., Ltd.", and アクメ for 株式会社アクメ."""
    short = _AROUND.sub("", " ".join(unicodedata.normalize("NFKC", name).split()))
    short = _JAPANESE_GROUP.sub("", short).strip()
    while cuts := [gap.start() for gap in re.finditer("[ ,]+", short) if key_of(short[gap.end() :]) in _FORMS]:
        short = short[: cuts[0]]
    short = short.strip(" ,")
    return short if len(key_of(short)) > 1 and (terms(short) or not short.isascii()) else name
