from knowledge.sources.notion.connector import Notion

__all__ = ["Notion"]
