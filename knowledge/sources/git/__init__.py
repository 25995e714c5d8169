from knowledge.sources.git.repository import Git

__all__ = ["Git"]
