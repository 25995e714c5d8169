from knowledge.sources.website.crawl import Website

__all__ = ["Website"]
