"""The `jibiki` command, and the runners of init, doctor and demo."""
