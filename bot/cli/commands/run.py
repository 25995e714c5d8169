def command() -> None:
    """Run the bot and its schedules, and keep the documents in sync."""
    from bot.cli.stopping import Stopper

    stopper = Stopper()

    import logging

    from bot.cli.syncing import sync_before_serving
    from bot.core import Core
    from bot.logs import start_logging
    from bot.monitoring import Monitor
    from bot.replicas import Replica
    from bot.serving import STOP_PATIENCE_SECONDS, make_bot, serve
    from bot.settings.environment import required, variable
    from bot.settings.file import load_settings

    settings = load_settings()
    for token in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"):
        required(token)
    start_logging(structured=True)
    monitor = Monitor()
    if address := variable("JIBIKI_HTTP"):
        monitor.listen(address)
    with Core(settings, serving=True) as core, (replica := Replica(core.database)).alive():
        bot = make_bot(core)
        sync_before_serving(core.index)
        core.warm_up()
        with serve(bot, replica) as monitor.serving:
            stopper.wait(lambda: logging.getLogger(__name__).info("Jibiki is listening."), STOP_PATIENCE_SECONDS + 5)
            monitor.serving = None
        stopper.exit()
