"""Headlines In Title Case, where a capital does not tell Target from a target."""

import gzip
import re
from array import array
from bisect import bisect_left
from functools import cache
from importlib.resources import files

import numpy as np

from knowledge.language.text import language_of

# Uses in the spelling checker's corpus: "summit" has 5,500, "ford" 860 and "toyota" 50.
_EVERYDAY = 1000
_LEFT_IN_LOWER_CASE = frozenset(("with", "from", "into", "over", "amid", "near", "after", "about", "against"))

_OPENS_A_CLAUSE = re.compile(r"(?:^\W*|[:;,|–—-] |\b(?:as|after|and|says|why|how) )$", re.IGNORECASE)
_DONE_TO_A_COMPANY = re.compile(
    r"\b(?:at|against|with|from|by|sues?|fines|probes|investigates|accuses|orders|downgrades|buys|acquires|hits?"
    r"|halts|shuts|disrupts|breach(?:es)?|retailer|\w*maker|giant|supplier) $",
    re.IGNORECASE,
)
_ONLY_A_COMPANYS = re.compile(
    r"['’]s\b|,? (?:inc|corp|ltd|plc|ag|se|gmbh|ceo|cfo|shares|stock|earnings|layoffs|says|said|q[1-4])\b",
    re.IGNORECASE,
)
_WHAT_A_COMPANY_DOES = re.compile(
    r""",\ |\ (?:
        to|is|has|will|may|could|must|and|hit|lays?|laid|cuts?|shuts?|sold|paid|lost|wins?|won|under
      | (?:recall|halt|suspend|stop|pause|close|file|sue|fine|face|report|post|warn|plan|confirm|announce|admit|agree
          |settle|pay|buy|sell|acquire|exit|quit|slash|raise|lower|delay|miss|lose|suffer|disclose|hack|accuse|order
          |charge|probe|investigate|seek|declare|resume|restart|evacuate|pull|drop|end|fire|name|launch|unveil|open
          |expand|invest|plunge|tumble|fall|sink|slump|ban)(?:e?s|e?d|[nps]ed)
      | denies|plants?|factory|refinery|warehouses?|stores?|workers|employees|staff|customers|suppliers?|profits?|sales
      | revenue|strike|(?:\w+\ ){0,2}(?:outage|recall|lawsuit|bankruptcy|cyberattack|breach|flaw|layoffs)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def is_in_title_case(sentence: str) -> bool:
    """Also true of a headline that is all in capitals."""
    words = re.findall(r"(?<![\w'’.-])[A-Za-z]{4,}\b", sentence)
    in_lower_case = {word for word in words if word.islower()} - _LEFT_IN_LOWER_CASE
    return len(words) > 1 and not in_lower_case and language_of(sentence) == "en"


def is_everyday_word(word: str) -> bool:
    return word.isascii() and word.isalpha() and _uses_of(word) >= _EVERYDAY


def is_a_word(word: str) -> bool:
    """However rare. The dictionary has a few well-known names too."""
    return word.isascii() and word.isalpha() and _uses_of(word) > 0


def reads_as_a_company(before: str, after: str) -> bool:
    """Goes by nearby words: "Target Recalls Toys" and "Strike At Target", but not "Hackers Target Hospitals"."""
    is_the_subject = _OPENS_A_CLAUSE.search(before) and _WHAT_A_COMPANY_DOES.match(after)
    return bool(is_the_subject or _DONE_TO_A_COMPANY.search(before) or _ONLY_A_COMPANYS.match(after))


def _uses_of(word: str) -> int:
    hashes, uses = _dictionary()
    wanted = hash(word.lower().encode())
    at = bisect_left(hashes, wanted)
    return uses[at] if at < len(hashes) and hashes[at] == wanted else 0


@cache
def _dictionary() -> tuple["array[int]", "array[int]"]:
    """The words' 64-bit hashes in order, and their uses. That takes 3 MB, and the spelling checker's own dict 40."""
    listed = gzip.decompress(files("spellchecker").joinpath("resources/en.json.gz").read_bytes()).lower()
    entries = ((hash(entry[1]), int(entry[2])) for entry in re.finditer(rb'"([a-z]+)": *(\d+)', listed))
    table = np.fromiter(entries, (np.int64, 2))
    hashes, uses = table[table[:, 0].argsort()].T
    return array("q", hashes.tobytes()), array("q", uses.tobytes())
