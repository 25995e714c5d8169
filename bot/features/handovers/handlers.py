"""Brings an unanswered question to the experts, and their answer back."""

from bot.features.handovers import actions, reminders, store, thread_replies
from bot.runtime.handlers import Feature

FEATURE = Feature(
    clicks=actions.CLICKS | thread_replies.CLICKS,
    forms={"expert_answer": actions.on_answer_written},
    on_posted=thread_replies.on_posted,
    on_deleted=thread_replies.on_deleted,
    due=reminders.due,
    status=reminders.status,
    erase=store.erase_expert,
)
