from pathlib import Path


def command(folder: Path) -> None:
    """Write the learned answers as Markdown, one file for each audience."""
    from collections import defaultdict

    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.features.learning.services import learned_of

    settings = load_settings()
    with Core(settings) as core:
        answers = learned_of(core).all()
    pages = defaultdict(list)
    for saved in answers:
        state = "Overdue since" if saved.review_on < settings.today() else "Review on"
        about = (
            f"Confirmed by {saved.owner_name or 'a former expert'} on {saved.confirmed_on}. {state} {saved.review_on}."
        )
        pages[saved.label].append(f"## {saved.question}\n\n{saved.answer}\n\n*{about}*\n")
    folder.mkdir(parents=True, exist_ok=True)
    for label, entries in pages.items():
        path = folder / f"learned-{label.lstrip('#')}.md"
        path.write_text("\n".join([f"# Learned answers ({label})\n", *entries]), encoding="utf-8")
        print(path)
    if not pages:
        print("No answers have been saved yet.")
