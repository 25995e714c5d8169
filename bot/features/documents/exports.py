"""What other features may use."""

from bot.features.documents.services import index_of
from bot.features.documents.terminal import sync_before_answering, sync_documents
from bot.features.documents.tool import documents_tool

__all__ = ["documents_tool", "index_of", "sync_before_answering", "sync_documents"]
