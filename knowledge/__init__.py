"""Gathers evidence and concludes nothing."""
