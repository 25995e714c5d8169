from knowledge.sources.confluence.connector import Confluence

__all__ = ["Confluence"]
