"""Jibiki beside txtai, on the same models, pages and questions."""
