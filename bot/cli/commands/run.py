def command() -> None:
    """Run the bot and its schedules, and keep the documents in sync."""
    from bot.cli.stopping import Stopper

    stopper = Stopper()

    import logging

    from bot.app.core import Core
    from bot.app.environment import required, variable
    from bot.app.settings import load_settings
    from bot.runtime.logs import start_logging
    from bot.runtime.monitoring import Monitor
    from bot.runtime.replicas import Replica
    from bot.runtime.serving import STOP_PATIENCE_SECONDS, make_bot, prepare, serve

    settings = load_settings()
    for token in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"):
        required(token)
    start_logging(structured=True)
    monitor = Monitor()
    if address := variable("JIBIKI_HTTP"):
        monitor.listen(address)
    with Core(settings, serving=True) as core, (replica := Replica(core.database)).alive():
        bot = make_bot(core)
        prepare(bot)
        with serve(bot, replica) as monitor.serving:
            stopper.wait(lambda: logging.getLogger(__name__).info("Jibiki is listening."), STOP_PATIENCE_SECONDS + 5)
            monitor.serving = None
        stopper.exit()
