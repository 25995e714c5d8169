"""The card that the experts see. It shows only what everyone in their channel may read."""

from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import update

from bot.app.context import Bot
from bot.app.features import has_feature
from bot.features.answers.exports import answer_blocks, documents_failed, not_checked, shortfall_lines
from bot.features.handovers.case import Case
from bot.features.handovers.experts import Teams, teams_of
from bot.features.handovers.settings import Experts
from bot.features.handovers.tables import handovers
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
_DRAFT_CHARACTERS = 4000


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
        card, overflow = self._build(case)
        ts = self.delivery.post(key, handover.channel, card)
        with self.database.transaction() as sql:
            sql.execute(update(handovers).where(handovers.c.id == handover.id).values(card=ts))
        if overflow:
            self.delivery.post(f"{key}:rest", handover.channel, Message(card.text, overflow), ts)

    def refresh(self, handover_id: str) -> None:
        case = Case.load(self.database, handover_id)
        if case and case.handover.card:
            with suppress(SlackRefused):  # The card or its channel is gone, which must not undo what was done.
                self.delivery.replace(case.handover.channel, case.handover.card, self._build(case)[0])

    def _build(self, case: Case) -> tuple[Message, list[Block]]:
        """The card, which is always one message, and what did not fit on it."""
        handover, language = case.handover, self.language
        room = self.directory.room(handover.channel)
        heading = say(language, "handovers.asks", asker=mention(case.asked.asker))
        question, *overflow = sections(quoted(escape(handover.question)))
        blocks = [*sections(f"{bold(heading)} {self.teams.pings(handover.channel, handover.topic)}"), question]
        blocks += context(self._background(case, room, language))[:1]
        expert = mention(handover.expert) if handover.expert else say(language, "handovers.someone")
        if handover.state == "open":
            draft = case.draft_for(room)
            if draft:
                shown = [*sections(bold(say(language, "handovers.draft"))), *answer_blocks(draft, language)]
                (blocks if len(str(shown)) <= _DRAFT_CHARACTERS else overflow).extend(shown)
            if handover.expert:
                blocks += sections(say(language, "handovers.claimed", expert=expert))
            blocks.append(self._choices(case, has_draft=bool(draft)))
        else:
            is_withdrawn = handover.state == "closed" and handover.expert == case.asked.asker
            blocks += sections(
                say(language, f"handovers.state_{'withdrawn' if is_withdrawn else handover.state}", expert=expert)
            )
            if handover.answer and (not handover.from_draft or case.draft_for(room)):
                blocks += sections(quoted(with_links(handover.answer)))[:1]
                if has_feature("learning"):
                    blocks.append(
                        actions(button(say(language, "handovers.save"), "teach_handover", handover.id, "primary"))
                    )
        return Message(say(language, "handovers.notification"), blocks), overflow

    def _background(self, case: Case, room: Room, language: Language) -> str:
        asked, run = case.asked, case.run
        origin = link(
            self.directory.permalink(asked.channel, asked.ts, asked.thread), say(language, "handovers.origin")
        )
        lines = [f"{origin} · {say(language, 'handovers.origin_private')}" if asked.is_private else origin]
        if not case.origin(self.directory).is_staff_only:
            lines.append(say(language, "handovers.origin_outsiders"))
        reason = run.outcome.reason if isinstance(run.outcome, HandedOver) else "requested"
        if not documents_failed(run):
            lines.append(say(language, f"handovers.{reason}"))
        if isinstance(run.outcome, Answered) and run.outcome.unanswered:
            parts = escape(shorten(" / ".join(run.outcome.unanswered), 300))
            lines.append(say(language, "handovers.still_open", parts=parts))
        if run.unchecked:
            lines.append(escape(not_checked(run, language)))
        lines += map(escape, shortfall_lines((s for s in run.shortfalls if room.audience.may_read(s.label)), language))
        # A rewritten search can carry more of a private thread than the asker agreed to share.
        searches = [*run.trace.searches[1:], *filter(None, [run.trace.web_search])]
        if searches and not (asked.is_private and run.question.history):
            lines.append(say(language, "handovers.also_tried", searches=escape(shorten(" / ".join(searches), 300))))
        readable = (
            finding.evidence for finding in run.trace.findings if room.audience.may_read(finding.evidence.label)
        )
        near = (page for page in readable if page.probability > _WORTH_A_LOOK)
        if pages := list({page.title: link(page.url, shorten(page.title, 80)) for page in near}.values()):
            lines.append(say(language, "handovers.nearest", pages=", ".join(pages[:_NEAREST_PAGES])))
        return "\n".join(lines)

    def _choices(self, case: Case, *, has_draft: bool) -> Block:
        handover, language = case.handover, self.language

        def choice(name: str) -> Block:
            return button(say(language, f"handovers.{name}"), name, handover.id, "primary" if name == "write" else None)

        others = {
            f"{handover.id} {team_key(team)}": team.topic or say(language, "handovers.other_topics")
            for team in self.teams.all
            if (self.directory.channel_id(team.channel), team.topic) != (handover.channel, handover.topic)
        }
        names = ["claim"] * (not handover.expert) + ["write"] + ["send_draft", "edit_draft"] * has_draft
        passing = [menu(say(language, "handovers.pass"), "pass", others)] if others else []
        return actions(*map(choice, names), *passing, choice("close"))


def team_key(team: Experts) -> str:
    return shorten(f"{team.channel} {team.topic or ''}", 120)


def cards_of(bot: Bot) -> Cards:
    return Cards(bot.database, bot.delivery, bot.directory, teams_of(bot), bot.settings.language)
