from knowledge.sources.drive.connector import Drive

__all__ = ["Drive"]
