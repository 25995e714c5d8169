"""Keeps the bot running: jobs, the clock, replicas, logs, monitoring and backups."""
