"""Questions a minute from one replica and from two, when each waits mostly for the model."""

import argparse
import time

from benchmarks.office import Office, report
from tests.fakes.slack import eventually


def per_minute(office: Office, mentions: int) -> float:
    started = time.monotonic()
    questions = [office.ask() for _ in range(mentions)]
    for question in questions:
        eventually(lambda question=question: office.slack.replies(question), 600)
    return 60 * mentions / (time.monotonic() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mentions", type=int, default=320)
    parser.add_argument("--model-seconds", type=float, default=5, help="for each call; a question makes three")
    options = parser.parse_args()
    with Office(shared=True) as office:
        rates = []
        for _ in range(2):
            office.replica().start()
            office.model.delay = 0
            per_minute(office, 20)  # Warms up.
            office.model.delay = options.model_seconds
            rates.append(per_minute(office, options.mentions))
        doubled = sum(len(office.slack.replies(question)) > 1 for question in office.asked)
    one, two = rates
    report({"One replica": f"{one:.0f}", "Two": f"{two:.0f}", "Ratio": f"{two / one:.2f}", "Doubled": doubled})


if __name__ == "__main__":
    main()
