"""Works out what is being asked: from the message, what it points at or forwards, a workflow's form, and the thread."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from typing import Any

from slack_sdk import WebClient

from bot.features.answers.extras import Extras
from bot.features.answers.questions import StoredQuestion, load_question
from bot.features.answers.small_talk import small_talk
from bot.features.answers.thread import earlier_questions, messages_before
from bot.slack.api import SlackRefused, look_up
from bot.slack.directory import Directory
from bot.slack.markup import to_plain
from bot.slack.names import as_typed
from bot.slack.payloads import Posted
from bot.wording import say
from graphs.answer.question import LONGEST_QUESTION
from graphs.intent.model import Intent, intent_of
from knowledge.evidence import Query
from knowledge.language.glossary import subjects_in
from knowledge.language.questions import leans_on_thread
from knowledge.language.text import language_of, shorten
from knowledge.store.database import Database

_LOOKED_BACK_IN_A_THREAD = 20
_LOOKED_BACK_IN_A_CHANNEL = 3
_STILL_ABOVE = timedelta(hours=12)
_MOST_FIELDS = 20
_NAMES_THE_THREAD = re.compile(r"\b(?:thread|this (?:discussion|conversation))\b|スレ|この(?:議論|会話|やり取り)", re.I)
_NAMES_A_FILE = re.compile(
    r"\b(?:file|attach\w+|screenshot|pdf|this doc\w*)\b|添付|ファイル|スクショ|画像|この資料", re.I
)
_LABEL = re.compile(r"^\s*(?:>\s*)?\*[^*\n]+\*[:：]?\s*")
_PROMPT = re.compile(r"\b(?:you|your)\b.*\?$|(?:ください|内容)。?$", re.IGNORECASE)
_PLAIN_LABEL = re.compile(r"^[^\n:：?？.。]{1,25}(?::\s+|：\s*)")


@dataclass(frozen=True)
class Understanding:
    database: Database
    client: WebClient
    directory: Directory

    def as_asked(self, posted: Posted) -> StoredQuestion:
        """As it was sent, with no model and no look at the thread. A form's asker is the first person whom it names."""
        named = (user for user in re.findall(r"<@(\w+)", posted.markup) if user != self.directory.bot_user)
        asker = next(named, "") if posted.is_workflow else posted.user
        text = as_typed(self.directory, posted.markup)
        extras = Extras(files=posted.files, forwards=posted.forwards, is_form=posted.is_workflow)
        asked = StoredQuestion.at_message(posted.channel, posted.ts, posted.thread, asker, text)
        return asked.model_copy(update={"is_shared": posted.is_shared, "extras": extras})

    def understand(self, message: StoredQuestion, *, was_called: bool = True) -> StoredQuestion | None:
        """None if it asks nothing, or only points and there is nothing to point at."""
        asked = self.unpacked(message)
        intent = intent_of(asked.text)
        # "Summarise the travel policy" is a question for the documents.
        least = 0.9 if any(not subject.is_general for subject in subjects_in(asked.text)) else 0.6
        if _NAMES_THE_THREAD.search(asked.text) and asked.thread != asked.ts:
            least = 0.3
        if asked.text and intent.chance("summary") > least:
            asked = asked.with_extras(wants_summary=True)
        elif points_elsewhere(asked.text, intent) or small_talk(asked.text):
            if asked.extras.files and (
                not asked.text or small_talk(asked.text) != "thanks" or intent.kind == "pointer"
            ):
                asked = self._about_its_files(asked)
            elif was_called and points_elsewhere(asked.text, intent) and (target := self._pointed_at(asked)):
                asked = self._borrowing(asked, target)
            elif small_talk(asked.text) or not asked.text or intent.chance("pointer") > 0.8:
                return None
        return self._in_its_thread(asked).with_extras(is_understood=True)

    def unpacked(self, message: StoredQuestion) -> StoredQuestion:
        """With the question that its form or its forwarded message holds."""
        asked = _from_form(message) if message.extras.is_form else message
        if not (forwards := asked.extras.forwards):
            return asked
        forwarded = "\n".join(filter(None, (as_typed(self.directory, each.markup) for each in forwards)))
        comment = asked.text
        for each in forwards:
            comment = comment.replace(to_plain(each.url), "").strip()
        intent, details = intent_of(comment), ""
        if not forwarded or intent.kind == "summary":
            text, details = comment, forwarded
        elif not comment or points_elsewhere(comment, intent) or intent.chance("question", "social") < 0.5:
            text = forwarded
        elif leans_on_thread(Query(text=comment, earlier=(forwarded,))) or _asks(forwarded):
            text = f"{shorten(forwarded, LONGEST_QUESTION // 2)}\n{comment}"
        else:
            text, details = comment, forwarded
        is_open = all(
            each.channel == asked.channel or (each.channel and self.directory.is_public(each.channel))
            for each in forwards
        )
        return asked.model_copy(
            update={"text": shorten(text, LONGEST_QUESTION), "author": forwards[0].author}
        ).with_extras(
            files=(*asked.extras.files, *(file for each in forwards for file in each.files)),
            forwards=(),
            details=shorten(details, LONGEST_QUESTION),
            is_borrowed=True,
            is_restricted=not is_open,
        )

    def asked_just_above(self, message: StoredQuestion) -> StoredQuestion | None:
        """A question in the channel that the bot has already, with its reply out of sight in its thread."""
        if message.thread != message.ts or message.channel.startswith("D"):
            return None
        return next(filter(None, (load_question(self.database, each.id) for each in self._above(message)[:1])), None)

    def _about_its_files(self, asked: StoredQuestion) -> StoredQuestion:

        language = language_of(asked.text, default=self.directory.language_of(asked.asker))
        return asked.model_copy(update={"text": say(language, "conversation.about_file")})

    def _borrowing(self, asked: StoredQuestion, target: StoredQuestion) -> StoredQuestion:
        target = target if target.text else self._about_its_files(target)
        whose = {"author": target.author or target.asker or None, "source_ts": target.ts}
        borrowed = asked.model_copy(
            update={"text": shorten(target.text, LONGEST_QUESTION), "extras": target.extras} | whose
        )
        if not asked.asker:  # One step of a workflow posts the form, and the next calls the bot.
            borrowed = borrowed.model_copy(update={"asker": target.asker})
        return borrowed.with_extras(is_borrowed=True)

    def _pointed_at(self, asked: StoredQuestion) -> StoredQuestion | None:
        """The nearest question above that the bot does not have yet. Failing that, a pointer means what it is under."""
        above = [self.unpacked(each) for each in self._above(asked)]
        for each in above:
            if load_question(self.database, each.id):
                return None
            if _asks(each.text) or (each.extras.files and not each.text):
                return each
        is_in_thread = asked.thread != asked.ts
        under = [each for each in above if each.ts == asked.thread] if is_in_thread else above[:1] * bool(asked.text)
        return next((each for each in under if intent_of(each.text).kind in ("question", "social", "remark")), None)

    def _above(self, asked: StoredQuestion) -> list[StoredQuestion]:
        """People's messages and workflows' forms, nearest first."""
        messages: list[dict[str, Any]] = []
        if asked.thread != asked.ts:
            thread = messages_before(self.client, asked) or []
            messages = [*thread[:0:-1][:_LOOKED_BACK_IN_A_THREAD], *thread[:1]]
        else:
            since = f"{float(asked.ts) - _STILL_ABOVE.total_seconds():.6f}"
            which = {"channel": asked.channel, "latest": asked.ts, "oldest": since, "limit": _LOOKED_BACK_IN_A_CHANNEL}
            with suppress(SlackRefused):
                messages = look_up(self.client.conversations_history, **which)["messages"]
        posted = (Posted.of(message | {"channel": asked.channel}) for message in messages)
        return [self.as_asked(each) for each in posted if each]

    def _in_its_thread(self, asked: StoredQuestion) -> StoredQuestion:
        """A question in a thread may be about the last files there, and is as private as what it follows."""
        earlier = [each for each in earlier_questions(self.database, asked) if not each.is_deleted]
        if not asked.extras.files and (holder := self._last_files(asked, earlier)):
            whose = {"author": asked.author or holder.asker, "source_ts": asked.source_ts or holder.ts}
            asked = asked.model_copy(update=whose).with_extras(files=holder.extras.files)
        together = [asked, *earlier]
        author = next((each.author for each in together if each.author), None)
        return asked.model_copy(update={"author": author}).with_extras(
            is_restricted=any(each.extras.is_restricted for each in together),
            stays_local=bool(asked.extras.files) or any(each.extras.is_borrowed for each in together),
        )

    def _last_files(self, asked: StoredQuestion, earlier: list[StoredQuestion]) -> StoredQuestion | None:
        """Those that opened the thread or came with a question. Others count only if this one seems to mean them."""
        means_them = leans_on_thread(Query(text=asked.text, earlier=("",))) or bool(_NAMES_A_FILE.search(asked.text))
        with_files = [each for each in earlier if each.extras.files]
        if asked.thread == asked.ts:  # In a DM, the question before may be on another subject.
            return with_files[-1] if with_files and means_them else None
        messages = messages_before(self.client, asked) or []
        if asked.extras.wants_summary and (
            _NAMES_THE_THREAD.search(asked.text) or (len(messages) > 1 and not _NAMES_A_FILE.search(asked.text))
        ):
            return None
        for message in messages:
            posted = Posted.of(message | {"channel": asked.channel})
            if posted and posted.files and (means_them or posted.ts == asked.thread):
                with_files.append(self.as_asked(posted))
        return max(with_files, key=lambda each: each.source_ts or each.ts, default=None)


def points_elsewhere(text: str, intent: Intent) -> bool:
    return not text or (intent.chance("pointer") > 0.5 and not subjects_in(text))


def _asks(text: str) -> bool:
    return bool(text) and intent_of(text).chance("question", "social") > 0.5


def _from_form(asked: StoredQuestion) -> StoredQuestion:
    """A form's labels are often questions themselves, so only what was filled in is weighed."""
    lines = [line for line in asked.text.splitlines() if line.strip()][:_MOST_FIELDS]
    label = _LABEL if any(_LABEL.sub("", line) != line for line in lines) else _PLAIN_LABEL
    entries = [label.sub("", line).removeprefix(">").strip() for line in lines]
    if not any(entries):  # The whole message was in bold.
        entries = [line.strip("*> ") for line in lines]
    chances = {entry: intent_of(entry).chance("question") for entry in entries if entry and not entry.startswith("@")}
    if label is _PLAIN_LABEL:  # Then a label is known by being put to the reader, with a question under it.
        for entry, below in pairwise(entries):
            if _PROMPT.search(entry) and chances.get(below, 0) > 0.5:
                chances.pop(entry, None)
    if not chances:
        return asked
    best = max(chances, key=lambda entry: chances[entry] + min(len(entry), 100) / 200)
    chosen = [entry for entry, chance in chances.items() if entry == best or (chance > 0.8 and len(entry.split()) > 3)]
    rest = [line for line, entry in zip(lines, entries, strict=True) if entry not in chosen]
    return asked.model_copy(update={"text": "\n".join(chosen)}).with_extras(details="\n".join(rest))
