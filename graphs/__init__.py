"""Decides. Knows nothing of Slack."""
