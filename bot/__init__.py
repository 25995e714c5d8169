"""Talks to people, in Slack and in the terminal."""
