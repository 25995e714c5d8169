from pathlib import Path

from knowledge.errors import JibikiError


def command(folder: Path) -> None:
    """Write the learned answers as Markdown. Each audience gets a file."""
    from collections import defaultdict

    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.features.documents.exports import sources_of
    from bot.features.learning.services import learned_of
    from knowledge.audience import widens
    from knowledge.index.withholding import EXPORT_TITLE

    settings = load_settings()
    with Core(settings) as core:
        answers, sources = learned_of(core).all(), [each for each in sources_of(core) if not each.is_remote]
    pages = defaultdict(list)
    for saved in answers:
        state = "Overdue since" if saved.review_on < settings.today() else "Review on"
        about = (
            f"Confirmed by {saved.owner_name or 'a former expert'} on {saved.confirmed_on}. {state} {saved.review_on}."
        )
        pages[saved.label].append(f"## {saved.question}\n\n{saved.answer}\n\n*{about}*\n")
    around = [source for source in sources if folder.resolve().is_relative_to(source.folder.resolve())]
    home = max(around, key=lambda source: len(source.folder.resolve().parts), default=None)
    too_wide = [label for label in pages if home and widens(label, home.label)]
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    for label, entries in pages.items():
        if label not in too_wide:
            path = folder / f"learned-{label.lstrip('#')}.md"
            path.unlink(missing_ok=True)
            path.touch(mode=0o600, exist_ok=False)
            path.write_text("\n".join([f"# {EXPORT_TITLE.format(label=label)}\n", *entries]), encoding="utf-8")
            print(path)
    if not pages:
        print("No answers have been saved yet.")
    if home and too_wide:
        raise JibikiError(
            f"The answers for {', '.join(too_wide)} were not written: {folder} is in the documents of {home.name}, "
            f"whose audience is {home.label}. Export to a folder outside the documents."
        )
