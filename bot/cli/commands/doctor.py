from knowledge.errors import JibikiError


def command() -> None:
    """Check the set-up, and say how to fix what fails. It covers tokens, channels, models, sources and schedules."""
    from collections import Counter

    from rich.text import Text

    from bot.cli.doctor.examination import examine
    from bot.cli.terminal import out

    colours = {"ok": "green", "off": "dim", "warn": "yellow", "FAIL": "bold red"}
    counts: Counter[str] = Counter()
    for finding in examine():
        counts[finding.level] += 1
        level = (f"{finding.level:4}", colours[finding.level])
        out.print(Text.assemble(level, "  ", (f"{finding.subject}: ", "bold"), finding.text), soft_wrap=True)
        if finding.fix:
            out.print(f"      Fix: {finding.fix}", soft_wrap=True)
    if counts["FAIL"]:
        raise JibikiError(f"{counts['FAIL']} of {counts.total()} checks failed.")
    out.print("\nReady. Start the bot with jibiki run.")
