from knowledge.errors import JibikiError


def command(question: str) -> None:
    """Put one question to every model under [[compare]]."""
    from bot.app.core import Core
    from bot.app.settings import load_settings
    from bot.cli.terminal import out, printable
    from bot.features.compare import phrasing
    from bot.features.compare.settings import CompareSettings
    from graphs.compare.graph import compare
    from graphs.compare.outcome import Contrast, Opinion
    from knowledge.language.text import language_of

    settings, language = CompareSettings.of(load_settings()), language_of(question)
    if refusal := phrasing.refusal(settings, question, language):
        raise JibikiError(refusal)
    with Core(settings) as core:
        for result in compare(question, core.gateway, settings.providers()):
            match result:
                case Opinion():
                    out.print(result.name, style="bold")
                    if result.text:
                        out.print(printable(result.text), soft_wrap=True)
                    out.print(f"{phrasing.about(result, language)}\n", style="dim", soft_wrap=True)
                case Contrast(answered=0):
                    raise JibikiError("No model answered.")
                case Contrast():
                    out.print(printable(phrasing.last_note(result, language)), soft_wrap=True)
