"""What a thread tells a later reader, as a document: its question as the title, and the replies as the text."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from typing import Any

from bot.features.slack_source.files import Description, is_canvas, may_be_a_document
from bot.features.slack_source.text import Naming, mentioned, readable
from bot.slack.markup import escape
from bot.slack.payloads import Posted
from graphs.answer.unasked import without_greetings
from graphs.intent.model import Reading, intent_of
from graphs.intent.roles import Role, role_of
from knowledge.language.terms import terms
from knowledge.language.text import fold, reading_length, sentence_spans, shorten
from knowledge.links import Link, shifted
from knowledge.readers.document import Document, Section
from knowledge.said import Said
from knowledge.sources.once import once

Raw = dict[str, Any]
"""A message as Slack gives it."""

FORMAT = 1
"""Raise this when a thread's document changes. Every thread is then read again."""

# Unlike a colleague's reply, these are seldom answers: the asker's own, and a message outside threads.
_TELLS_IN_OWN_THREAD = 0.6
_TELLS_UNPROMPTED = 0.7
_TELLS_THOUGH_ANSWERED = 0.85
_A_DOUBT = 0.15
_LIKELY = 0.5
_SURELY = 0.9
_STANDS_ALONE = 30
_LONGEST_TITLE = 240
_LONGEST_HEADLINE = 80
_PASSAGE = 700
_BEFORE_A_TURN = 30
_ADDRESS_OR_CODE = re.compile(r"https?://|\w@\w+\.\w|`")


@dataclass(frozen=True)
class Message:
    ts: str
    by: str
    """Empty for a workflow's."""
    markup: str
    files: tuple[Description, ...]
    calls_bot: bool
    follows_bot: bool

    @once
    def words(self) -> str:
        return readable(self.markup, lambda target: {"@": "@Sam", "#": "#general"}[target[0]])[0]

    @once
    def role(self) -> Reading[Role]:
        return role_of(self.words)

    @property
    def is_marked_as_a_question(self) -> bool:
        return self.words.endswith(("?", "？")) and len(sentence_spans(self.words)) == 1

    @property
    def is_mere_courtesy(self) -> bool:
        """Or talk of something else."""
        if not self.words or self.role.chance("chats") >= _SURELY:
            return True
        if self.role.chance("tells", "objects") >= _LIKELY or any(map(str.isdigit, self.words)):
            return False
        return intent_of(self.words).chance("thanks", "solved", "social") >= _TELLS_UNPROMPTED

    @property
    def asks(self) -> bool:
        return "?" in fold(self.words) or self.role.kind == "asks"


@dataclass(frozen=True)
class Thread:
    ts: str
    question: Message | None
    """Its first message, unless that is gone, a bot's, or part of what it tells."""
    told: tuple[Message, ...]
    """Empty if it tells nothing."""
    files: tuple[tuple[Message, Description], ...]

    @property
    def version(self) -> str:
        shown = [(each.ts, each.by, each.markup, _file_links(each)) for each in self._shown]
        return hashlib.sha256(repr((FORMAT, self.people, shown)).encode()).hexdigest()[:16] if self.told else ""

    @property
    def people(self) -> tuple[str, ...]:
        """Whose words or names its document holds."""
        return tuple(sorted({user for each in self._shown for user in (each.by, *mentioned(each.markup)) if user}))

    @property
    def _shown(self) -> list[Message]:
        return [*filter(None, [self.question]), *self.told] if self.told else []

    def document(self, channel: str, naming: Naming, zone: tzinfo, link: Callable[[str], str]) -> Document:
        """`link` gives a message's address."""

        def day(message: Message) -> date:
            return datetime.fromtimestamp(float(message.ts), zone).date()

        sections = []
        for passage in _passages(self.told):
            names = {each.by: naming(f"@{each.by}")[1:] for each in passage}
            spans_days = len(set(map(day, passage))) > 1
            text, speaker = "", None
            links: list[Link] = []
            for each in passage:
                text += "\n" * bool(text)
                if speaker != (speaker := (each.by, day(each))) and (spans_days or len(names) > 1):
                    text += f"{names[each.by]} ({day(each)}): " if spans_days else f"{names[each.by]}: "
                words, own = readable("\n".join([each.markup, *_file_links(each)]), naming)
                links += shifted(own, len(text))
                text += words
            said = Said(by=tuple(names.values()), channel=channel, on=day(passage[-1]), members=self.people)
            sections.append(Section(text, anchor=link(passage[-1].ts), links=tuple(links), said=said))
        return Document(self._title(naming), tuple(sections))

    def _title(self, naming: Naming) -> str:
        text = without_greetings(readable((self.question or self.told[0]).markup, naming)[0])
        return shorten(" ".join(text.split()), _LONGEST_TITLE if self.question else _LONGEST_HEADLINE) or "Slack"


def thread_of(ts: str, raw: Sequence[Raw], bot_user: str, is_erased: Callable[[str, str], bool]) -> Thread:
    """`raw` is oldest first. `is_erased` takes a member id and a `ts`."""
    everyone = list(_messages(raw, bot_user, is_erased))
    messages = [each for each in everyone if not is_erased(each.by, each.ts)]
    # An erased reply may have corrected what stands before it, which must not pass for the answer again.
    erased = (each for each in everyone if each not in messages and each.ts != ts and not each.is_mere_courtesy)
    corrected_until = max((each.ts for each in erased), default="")
    first = messages[0] if messages and messages[0].ts == ts else None
    asker = first.by if first else ""
    said = [each for each in messages if each.by and not each.calls_bot]
    files = [(each, file) for each in said if each.files and _offers_files(each, ts, asker) for file in each.files]

    said = [each for each in said if each.ts > corrected_until]
    replies = [each for each in said if each is not first]
    answers = [
        each for each in replies if _answers(each, asker) and (first or reading_length(each.words) >= _STANDS_ALONE)
    ]
    if first and first in said and _stands_alone(first, _TELLS_THOUGH_ANSWERED if answers else _TELLS_UNPROMPTED):
        answers.insert(0, first)
    if not answers:
        return Thread(ts, None, (), tuple(files))

    told: list[Message] = []

    def belongs(message: Message) -> bool:
        """What comes before an answer says whom it is for. What follows may take it back, often as a question."""
        if message.ts < answers[0].ts:
            return bool(message.words) and (message.role.chance("chats") < _LIKELY or message.is_marked_as_a_question)
        if told[-1] not in answers and told[-1].asks and message.by not in (asker, told[-1].by):
            return bool(message.words)  # "You're right, my bad."
        is_left_open = message is said[-1] and message.by == asker and message.is_marked_as_a_question
        if is_left_open and message.role.chance("objects", "tells") < _A_DOUBT:
            return False  # A further question that has had no answer must not look as if it had.
        return not message.is_mere_courtesy

    for message in said:
        if message in answers or (message is not first and belongs(message)):
            told.append(message)
    return Thread(ts, first if first and first.words and first not in told else None, tuple(told), tuple(files))


def _messages(raw: Sequence[Raw], bot_user: str, is_erased: Callable[[str, str], bool]) -> Iterator[Message]:
    """People's and workflows'."""
    call = f"<@{bot_user}>"
    for before, message in zip([{}, *raw], raw, strict=False):
        posted = Posted.of(message | {"channel": ""})
        if not posted or posted.user == bot_user:
            continue
        markup = posted.markup.replace(call, "")
        for user in mentioned(markup):
            markup = markup.replace(f"<@{user}>", "@…") if is_erased(user, posted.ts) else markup
        files = tuple(filter(may_be_a_document, message.get("files") or ()))
        calls_bot = bot_user in mentioned(posted.markup)
        yield Message(posted.ts, posted.user, markup, files, calls_bot, before.get("user") == bot_user)


def _answers(reply: Message, asker: str) -> bool:
    if reply.by == asker:
        return _stands_alone(reply, _TELLS_IN_OWN_THREAD)
    if _file_links(reply):
        return True
    if not reply.words or (reply.follows_bot and reading_length(reply.words) < _STANDS_ALONE):
        return False  # "Yes, exactly" means nothing without Jibiki's reply, which is never kept.
    if reply.is_marked_as_a_question or (reply.role.kind == "asks" and _wants_something(reply.words)):
        return reply.role.chance("tells") >= _TELLS_UNPROMPTED
    if _ADDRESS_OR_CODE.search(reply.markup):
        return True
    # "The code is 7741" is a detail of their problem from the asker, and an answer from anyone else.
    is_an_objection = reply.role.kind == "objects" and reply.role.chance("tells") < _A_DOUBT
    return reply.role.chance("chats") < _LIKELY and not is_an_objection


def _wants_something(words: str) -> bool:
    return "?" in fold(words) or (len(terms(words)) > 2 and intent_of(words).kind != "remark")


def _stands_alone(message: Message, least: float = _TELLS_UNPROMPTED) -> bool:
    words = message.words
    if reading_length(words) < _STANDS_ALONE or message.is_marked_as_a_question:
        return False
    return message.role.chance("tells") >= least and intent_of(words).kind != "question"


def _offers_files(message: Message, ts: str, asker: str) -> bool:
    """A file that comes with a question is its asker's log or receipt."""
    if message.ts != ts and message.by != asker:
        return True
    if not message.words:
        return message.ts == ts
    return message.role.kind == "tells" or (message.ts == ts and message.role.kind != "asks")


def _file_links(message: Message) -> list[str]:
    """As markup. A canvas has its own readers, so even its title is left out."""
    named = (file for file in message.files if file.get("name") and file.get("permalink") and not is_canvas(file))
    return [f"<{escape(file['permalink'])}|{escape(file['name'])}>" for file in named]


def _passages(messages: Sequence[Message]) -> Iterator[list[Message]]:
    passage: list[Message] = []
    for message in messages:
        if passage and sum(reading_length(each.words) + _BEFORE_A_TURN for each in (*passage, message)) > _PASSAGE:
            yield passage
            passage = []
        passage.append(message)
    yield passage
