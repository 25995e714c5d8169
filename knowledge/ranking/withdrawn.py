"""Recognises a page that says that it is no longer in force, though it names nothing in its place."""

import re

from knowledge.language.text import fold

_GONE = r"(?:archived|deprecated|obsolete|retired|withdrawn|rescinded|repealed|superseded|outdated|out of date)"
_GONE_JA = r"(?:廃止(?:済み?)?|失効|旧版?|アーカイブ)"
_IN_TITLE = re.compile(
    rf"[(\[【]\s*(?:{_GONE}|old|do not use|(?:[\d年月日令和平成./-]+\s*)?{_GONE_JA})(?:\s*[,:、\d][^)\]】]*)?\s*[)\]】]"
    rf"|^(?:{_GONE}|{_GONE_JA})\s*(?::| [-–—] )|\s[-–—:]\s*{_GONE}$"
)
_IN_OPENING = re.compile(
    rf"""(?<!if\ )(?<!think\ )(?<!when\ )
        \bthis\ (?:[\w-]+\ ){{0,2}}?(?:page|policy|document|guide|handbook|procedure|version)
        \ (?:(?:is|was|has\ been)\ (?:now\ )?(?:{_GONE}\b(?!\ (?:if|when|after|once|every|each)\b)
                                          |no\ longer\ (?:in\ (?:force|effect|use)|valid|current))
           |no\ longer\ applies)
    | ^\W*(?:status\W+)?{_GONE}\W*$
    | (?:本|この)[^、。はを]{{0,12}}?(?:規程|規定|規則|細則|文書|ページ|ポリシー|ガイドライン|マニュアル|要領)は
        [^。]{{0,40}}?(?:廃止|失効)(?:され(?:まし)?た|しました|済み?|されています|となりました)(?!場合|とき|時|後|際)""",
    re.VERBOSE | re.MULTILINE,
)
_OPENING = 400


def is_withdrawn(title: str, first_passage: str) -> bool:
    return bool(_IN_TITLE.search(fold(title)) or _IN_OPENING.search(fold(first_passage[:_OPENING])))
