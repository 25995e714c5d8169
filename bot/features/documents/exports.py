"""What other features may use."""

from bot.features.documents.live_settings import confirm_wider_settings, digest_of, sources_of, wider_settings
from bot.features.documents.services import index_of
from bot.features.documents.terminal import sync_before_answering, sync_documents
from bot.features.documents.tool import documents_tool

__all__ = [
    "confirm_wider_settings",
    "digest_of",
    "documents_tool",
    "index_of",
    "sources_of",
    "sync_before_answering",
    "sync_documents",
    "wider_settings",
]
