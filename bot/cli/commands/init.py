def command() -> None:
    """Write jibiki.toml and .env from a few questions. It also prints the link that creates the Slack app."""
    from bot.app.environment import config_path, secrets_path
    from bot.cli.init.asking import confirm
    from bot.cli.init.secrets_file import write_secrets
    from bot.cli.init.settings_file import wanted_secrets, write_settings
    from bot.cli.terminal import err
    from bot.slack.manifest import creation_link
    from bot.slack.tokens import APP_TOKEN, BOT_TOKEN

    settings, secrets = config_path(), secrets_path()
    if settings.exists() and not confirm(f"{settings} exists. Replace it?"):
        err.print(f"Kept {settings}.")
    else:
        write_settings(settings)
        err.print(f"Wrote {settings}.")

    err.print("\nOpen this link to create the Slack app, and pick your workspace:\n", style="bold")
    print(creation_link(), flush=True)
    err.print("\nThen copy two tokens from the app's pages. What you paste is not shown.", style="bold")
    for token in (BOT_TOKEN, APP_TOKEN):
        err.print(f"  {token.variable}: {token.where}")
    err.print()
    write_secrets(secrets, wanted_secrets())
    err.print(f"Secrets are in {secrets}, which only you can read.")
    err.print(
        "\nNext: type /invite @Jibiki in each of its channels, then run jibiki doctor and jibiki run.", style="bold"
    )
