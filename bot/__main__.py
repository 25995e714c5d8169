"""Sets the process up, before any library is imported, and runs the command."""

import gc
import os
import sys

from knowledge.memory import restart_on_plain_malloc, share_one_heap


def start() -> None:
    if sys.argv[1:] == ["run"]:
        restart_on_plain_malloc()
    share_one_heap()
    # Our matrices are small, and OpenBLAS's idle threads spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes a million objects that all stay. By default Python looks through them again and again.
    gc.set_threshold(100_000, 20, 20)
    from bot.cli.app import main

    try:
        main()
    finally:
        gc.freeze()  # And several times more as it exits.


if __name__ == "__main__":
    start()
