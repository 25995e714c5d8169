"""The card that the experts see. It shows only what everyone in their channel may read."""

import json
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import update

from bot.app.context import Bot
from bot.app.features import has_feature
from bot.features.answers.exports import answer_blocks, documents_failed, not_checked, shortfall_lines
from bot.features.handovers.case import Case
from bot.features.handovers.experts import Teams, teams_of
from bot.features.handovers.readers import while_readers_hold
from bot.features.handovers.settings import Experts
from bot.features.handovers.store import Handover, is_saved_as_it_stands, load_handover
from bot.features.handovers.tables import handovers
from bot.features.handovers.turns import turn_at
from bot.slack.api import SlackRefused
from bot.slack.blocks import Block, Message, actions, button, context, menu, sections
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory, Room
from bot.slack.markup import bold, escape, link, mention, quoted, with_links
from bot.wording import say
from graphs.answer.outcome import Answered, HandedOver
from knowledge.language.text import Language, shorten
from knowledge.store.database import Database

_NEAREST_PAGES = 3
_WORTH_A_LOOK = 0.03
_MOST_LISTED = 5
_CARD_CHARACTERS = 9500
_CARD_BLOCKS = 45


@dataclass(frozen=True)
class Cards:
    database: Database
    delivery: Delivery
    directory: Directory
    teams: Teams
    language: Language

    def post(self, case: Case) -> None:
        handover = case.handover
        key = f"card:{handover.id}:{handover.passes}"
        with while_readers_hold(self.directory, self.directory.room(handover.channel)):
            card, overflow = self._build(case)
            ts = self.delivery.post(key, handover.channel, card)
        with self.database.transaction() as sql:
            sql.execute(update(handovers).where(handovers.c.id == handover.id).values(card=ts))
        if overflow:
            self.delivery.post(f"{key}:rest", handover.channel, Message(card.text, overflow), ts)

    def refresh(self, handover_id: str) -> None:
        """The card that this handover is on."""
        if not (handover := load_handover(self.database, handover_id)):
            return
        with turn_at(holder := handover.joined or handover.id):  # Or an older state could reach Slack last.
            if (case := Case.load(self.database, holder)) and case.handover.card:
                with suppress(SlackRefused):  # The card or its channel is gone, which must not undo what was done.
                    self.delivery.replace(case.handover.channel, case.handover.card, self._build(case)[0])

    def ping(self, key: str, handover: Handover, phrase: str, asker: str) -> None:
        """In the card's thread."""
        people = self.whom_to_ping(handover)
        text = say(self.language, "handovers.to", people=people) * bool(people)
        text += say(self.language, f"handovers.{phrase}", asker=asker)
        message = Message(say(self.language, "handovers.notification"), sections(text))
        self.delivery.post(key, handover.channel, message, handover.card)

    def whom_to_ping(self, handover: Handover) -> str:
        if handover.expert and not handover.ending:
            return mention(handover.expert)
        return self.teams.pings(handover.channel, handover.topic)

    def _build(self, case: Case) -> tuple[Message, list[Block]]:
        """The card, which is always one message, and what did not fit on it."""
        handover, language = case.handover, self.language
        room, others = self.directory.room(handover.channel), case.others(self.database)
        heading = say(
            language, "handovers.disputes" if case.is_disputed else "handovers.asks", asker=case.asker_markup(language)
        )
        question, *overflow = sections(quoted(escape(handover.question)))
        blocks = [*sections(f"{bold(heading)} {self.teams.pings(handover.channel, handover.topic)}"), question]
        blocks += context(self._background(case, room, language))[:1]
        blocks += sections(self._objections([case, *others]))[:1]
        ending = (
            self._while_open(case, others, room) if handover.state == "open" else self._once_settled(case, others, room)
        )
        listed = self._others(case, others)
        if handover.state == "open" and (
            written := case.draft_for(room) or (case.is_disputed and case.answer_for(room))
        ):
            title = say(language, "handovers.my_answer" if case.is_disputed else "handovers.draft")
            shown = [*sections(bold(title)), *answer_blocks(written, language)]
            (blocks if _fits([*blocks, *shown, *listed, *ending]) else overflow).extend(shown)
        if not _fits([*blocks, *listed, *ending]):
            listed = listed[-1:]
        parts = [*listed, *ending] if handover.state == "open" else [*ending, *listed]
        return Message(
            say(language, "handovers.notification"), [*blocks, *parts, *self._for_latecomers(case, others)]
        ), overflow

    def _while_open(self, case: Case, others: list[Case], room: Room) -> list[Block]:
        language, lines = self.language, []
        if case.handover.expert:
            lines.append(say(language, "handovers.claimed", expert=mention(case.handover.expert)))
        if said := [message for each in (case, *others) for message in each.said]:
            last = max(said, key=lambda message: message.ts)
            words = escape(shorten(" ".join(last.text.split()), 200))
            phrase = f"handovers.last_{last.kind.partition('_')[0]}" if words else "handovers.unseen_reply"
            lines.append(say(language, phrase, author=mention(last.author), text=words))
        return [*sections("\n".join(lines)), self._choices(case, others, has_draft=bool(case.draft_for(room)))]

    def _once_settled(self, case: Case, others: list[Case], room: Room) -> list[Block]:
        handover, language = case.handover, self.language
        expert = mention(handover.expert) if handover.expert else say(language, "handovers.someone")
        if handover.ending == "in_thread":
            state = "in_thread" if handover.answer else "solved"
        elif handover.state == "closed":
            state = handover.ending or ("withdrawn" if handover.expert == case.asked.asker else case.how_it_closes)
        else:
            state = "answered"
        blocks = sections(say(language, f"handovers.state_{state}", expert=expert))
        if handover.answer and (not handover.from_draft or case.draft_for(room)):
            blocks += sections(quoted(with_links(handover.answer)))[:1]
            if has_feature("learning"):
                is_saved = is_saved_as_it_stands(self.database, handover.answer)
                label = say(language, "handovers.save_again" if is_saved else "handovers.save")
                blocks.append(actions(button(label, "teach_handover", handover.id, None if is_saved else "primary")))
        return blocks

    def _objections(self, cases: list[Case]) -> str:
        objections = [each for case in cases if case.is_disputed for each in case.objections][:_MOST_LISTED]
        return "\n".join(
            say(
                self.language,
                "handovers.objects_because" if reason else "handovers.objects",
                person=mention(person),
                reason=escape(shorten(" ".join((reason or "").split()), 400)),
            )
            for person, reason in objections
        )

    def _others(self, case: Case, others: list[Case]) -> list[Block]:
        language, lines = self.language, []
        if not (others := [each for each in others if each.handover.ending not in ("withdrawn", "deleted")]):
            return []
        others.sort(key=lambda each: each.handover.state != "open")
        for other in others[:_MOST_LISTED]:
            asked, words = other.asked, shorten(" ".join(other.handover.question.split()), 120)
            where = link(self.directory.permalink(asked.channel, asked.ts, asked.thread), words)
            waits = case.handover.state != "open" and other.handover.state == "open"
            lines.append(
                f"• {other.asker_markup(language)}: {where} {say(language, 'handovers.still_waits') * waits}".strip()
            )
        more = say(language, "handovers.and_more", count=len(others) - _MOST_LISTED) if others[_MOST_LISTED:] else ""
        waiting = [each for each in (case, *others) if each.handover.state == "open"]
        note = ""
        if case.handover.state == "open" and len(waiting) > 1:
            place = "privately" if all(each.asked.is_private for each in waiting) else "publicly"
            note = say(language, f"handovers.goes_to_all_{place}", count=len(waiting))
        listed = sections("\n".join([bold(say(language, "handovers.also_asked")), *lines]))[:1]
        return [*listed, *context(f"{more} {note}".strip())]

    def _for_latecomers(self, case: Case, others: list[Case]) -> list[Block]:
        if case.handover.state == "open" or not (split := self._split_menu(case, others)):
            return []
        same = button(say(self.language, "handovers.send_same"), "send_same", case.handover.id, "primary")
        return [actions(*[same] * bool(case.handover.answer), *split)]

    def _split_menu(self, case: Case, others: list[Case]) -> list[Block]:
        waiting = [each for each in others if each.handover.state == "open"][:_MOST_LISTED]
        names = self.directory.names(each.asked.asker for each in waiting if each.asked.asker)
        options = {
            f"{case.handover.id} {each.asked.id}": shorten(
                f"{names.get(each.asked.asker, '')}: {each.handover.question}".lstrip(": "), 50
            )
            for each in waiting
        }
        return [menu(say(self.language, "handovers.split"), "split", options)] if options else []

    def _background(self, case: Case, room: Room, language: Language) -> str:
        asked, run = case.asked, case.run
        origin = link(
            self.directory.permalink(asked.channel, asked.ts, asked.thread), say(language, "handovers.origin")
        )
        lines = [f"{origin} · {say(language, 'handovers.origin_private')}" if asked.is_private else origin]
        if not case.origin(self.directory).is_staff_only:
            lines.append(say(language, "handovers.origin_outsiders"))
        reason = run.outcome.reason if isinstance(run.outcome, HandedOver) else "requested"
        if asked.extras.files:
            lines.append(say(language, "handovers.has_files"))
        if not documents_failed(run) and not case.is_disputed and not asked.is_deleted:
            lines.append(say(language, f"handovers.{reason}"))
        if isinstance(run.outcome, Answered) and run.outcome.unanswered:
            parts = escape(shorten(" / ".join(run.outcome.unanswered), 300))
            lines.append(say(language, "handovers.still_open", parts=parts))
        if run.unchecked:
            lines.append(escape(not_checked(run, language)))
        lines += map(escape, shortfall_lines((s for s in run.shortfalls if room.audience.may_read(s.label)), language))
        # A rewritten search can carry more of a private thread than the asker agreed to share.
        searches = [*run.trace.searches[1:], *filter(None, [run.trace.web_search])]
        if searches and not (asked.is_private and run.question.history) and not asked.extras.files:
            lines.append(say(language, "handovers.also_tried", searches=escape(shorten(" / ".join(searches), 300))))
        readable = (
            finding.evidence for finding in run.trace.findings if room.audience.may_read(finding.evidence.label)
        )
        near = (page for page in readable if page.probability > _WORTH_A_LOOK)
        if pages := list({page.title: link(page.url, shorten(page.title, 80)) for page in near}.values()):
            lines.append(say(language, "handovers.nearest", pages=", ".join(pages[:_NEAREST_PAGES])))
        return "\n".join(lines)

    def _choices(self, case: Case, sharing: list[Case], *, has_draft: bool) -> Block:
        handover, language = case.handover, self.language

        first = "correct" if case.is_disputed and has_feature("learning") else "write"

        def choice(name: str) -> Block:
            return button(say(language, f"handovers.{name}"), name, handover.id, "primary" if name == first else None)

        others = {
            f"{handover.id} {team_key(team)}": team.topic or say(language, "handovers.other_topics")
            for team in self.teams.all
            if (self.directory.channel_id(team.channel), team.topic) != (handover.channel, handover.topic)
        }
        names = (
            ["claim"] * (not handover.expert)
            + [*dict.fromkeys([first, "write"]), "ask_back"]
            + ["send_draft", "edit_draft"] * has_draft
        )
        passing = [menu(say(language, "handovers.pass"), "pass", others)] if others else []
        return actions(*map(choice, names), *passing, *self._split_menu(case, sharing), choice("close"))


def _fits(blocks: list[Block]) -> bool:
    return len(blocks) <= _CARD_BLOCKS and len(json.dumps(blocks, ensure_ascii=False)) <= _CARD_CHARACTERS


def team_key(team: Experts) -> str:
    return shorten(f"{team.channel} {team.topic or ''}", 120)


def cards_of(bot: Bot) -> Cards:
    return Cards(bot.database, bot.delivery, bot.directory, teams_of(bot), bot.settings.language)
