"""Tells the messages that ask nothing. In doubt, a message is a question."""

import re
from typing import Literal

from knowledge.language.text import fold

SmallTalk = Literal["greeting", "thanks", "never_mind"]

_GREETING = re.compile(r"(hi|hello|hey|help|good morning|こんにちは|おはよう(ございます)?|ヘルプ|使い方|)[\s!?.。]*")
_EMOJI = re.compile(r":[\w+-]+:")
_WHO_IS_THANKED = re.compile(r"(?:(?<=[Tt]hanks)|(?<=[Tt]hank you)),? @?[A-Z]\w+(?=[!,.]|\s*$)|^\w{1,10}さん")
_NEVER_MIND = re.compile(
    r"\b(?:never ?mind|nvm|(?:found|solved|fixed|sorted) it|(?:figured|worked|sorted) it out|solved|resolved"
    r"|no longer needed)\b|(?:自己)?解決(?:いた)?(?:しました|した|済み)|見つかりました|取り下げます"
)
_THANKS = re.compile(
    r"\b(?:thanks?|thx|ty|cheers|ok|okay|got it|great|cool|nice|perfect|awesome|brilliant|excellent|helpful|useful"
    r"|help(?:s|ed)|work(?:s|ed)|makes sense|understood|noted|will do|appreciated?|(?:sounds|all) good|good to know"
    r"|what i (?:needed|wanted|was looking for))\b"
    r"|(?:ありがとう|有難う)(?:ございま(?:す|した))?|どうも|(?:助かり|[わ分]かり)ま(?:す|した)|なるほど"
    r"|(?:了解|承知)(?:です|(?:いた)?しました)?|参考になりま(?:す|した)|(?:よろしく)?お願い(?:いた)?します"
)
_FILLER = re.compile(
    r"\b(?:(?:that|this|it)(?:['’]s| is| was)?|i(?:['’]ve)?|you|your|the|a lot|a bunch|so|very|really|super|much|many"
    r"|just|exactly|again|anyway|now|myself|actually|for|and|oh|ah|yes|sorry|quick|help|answer|reply|info|jibiki)\b"
    r"|とても|大変|本当に|よく|ご?(?:回答|返信|丁寧に)|すみません|おかげさまで|無事に?|はい"
)


def small_talk(text: str) -> SmallTalk | None:
    if _GREETING.fullmatch(fold(text)):
        return "greeting"
    # Phrases are taken out one kind at a time: one pattern that repeats them all would backtrack without end.
    words = _EMOJI.sub(" ", text)
    rest, withdrawals = _NEVER_MIND.subn(" ", fold(_WHO_IS_THANKED.sub(" ", words)))
    rest, thanks = _THANKS.subn(" ", rest)
    if re.search(r"[\w?]", _FILLER.sub(" ", rest) if withdrawals or thanks else fold(words)):
        return None
    return "never_mind" if withdrawals else "thanks"
