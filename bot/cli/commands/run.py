from knowledge.errors import JibikiError


def command() -> None:
    """Run the bot and its schedules, and keep the documents in sync."""
    import signal
    import threading

    from bot.cli.syncing import sync_before_serving
    from bot.cli.terminal import err
    from bot.core import Core
    from bot.serving import make_bot, serve
    from bot.settings.environment import required
    from bot.settings.file import load_settings

    settings = load_settings()
    for token in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"):
        required(token)
    with Core(settings, serving=True) as core:
        only_bot = core.database.lock("run")
        if not only_bot.acquire(wait=False):
            raise JibikiError(f"Jibiki is already running on {settings.data_folder}.")
        bot = make_bot(core)
        sync_before_serving(core.index)
        core.warm_up()
        stop = threading.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: stop.set())
        with serve(bot):
            err.print("Jibiki is listening.")
            stop.wait()
