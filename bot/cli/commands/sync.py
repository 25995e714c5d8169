from knowledge.errors import JibikiError


def command() -> None:
    """Bring the index up to date with the document folders."""
    from bot.cli.syncing import summary, sync_documents
    from bot.core import Core
    from bot.settings.file import load_settings

    settings = load_settings()
    if not settings.documents:
        raise JibikiError("No documents are set. Add [[documents]] with a path to jibiki.toml.")
    with Core(settings) as core:
        report = sync_documents(core.index)
    for skip in report.skipped:
        print(f"skipped  {skip.path}: {skip.cause}")
    print(summary(report))
