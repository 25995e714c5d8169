from knowledge.errors import JibikiError


def command() -> None:
    """Bring the index up to date with every source of documents."""
    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.app.unreadable import why_unread
    from bot.cli.terminal import err, printable
    from bot.features.documents.services import index_of
    from bot.features.documents.settings import DocumentSettings
    from bot.features.documents.terminal import skipped, summary, sync_documents, unavailable
    from knowledge.sources.state import unused_patterns

    settings = DocumentSettings.of(load_settings())
    if not settings.documents:
        raise JibikiError("No documents are set. Add [[documents]] with a path to jibiki.toml.")
    with Core(settings) as core:
        report = sync_documents(core)
        for source in (source for source in index_of(core).sources if source.is_remote):
            for pattern in unused_patterns(core.database, source):
                err.print(printable(f'In {source.name}, exclude "{pattern}" matches nothing.'))

    def placed(source: str, path: str) -> str:
        return f"{source.rstrip('/')}/{path}" if len(settings.documents) > 1 else path

    has_remote = any(source.is_remote for source in settings.sources)
    for verb, (name, path) in report.changes:
        print(printable(f"{verb:7}  {path}" + (f"  ({name})" if has_remote and len(settings.documents) > 1 else "")))
    for skip in report.skipped + report.withheld:
        print(skipped(skip, placed(skip.source.name, skip.path)))
    for skip in report.outdated:
        print(printable(f"kept     {placed(skip.source.name, skip.path)}: {why_unread('en', *skip.causes)}"))
    if report.others:
        kinds = ", ".join(f"{count} {suffix or 'with no suffix'}" for suffix, count in report.others.most_common(12))
        print(f"Not documents: {printable(kinds)}{', and more' if len(report.others) > 12 else ''}.")
    print(summary(report), flush=True)
    if report.withheld:
        print("To let their folder's audience read the withheld files, run jibiki confirm.")
    if report.unavailable:
        *others, last = map(unavailable, report.unavailable)
        for line in others:
            err.print(f"jibiki: {line}")
        raise JibikiError(last)
