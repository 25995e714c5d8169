def command() -> None:
    """Take a tour on a sample company. Needs no keys or settings."""
    from bot.cli.demo import tour

    tour()
