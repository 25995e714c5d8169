"""How long comparing three models takes, beside the slowest of them: ./run python -m benchmarks.compare"""

import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from graphs.compare.graph import compare
from graphs.llm.gateway import Gateway
from graphs.llm.provider import Provider
from knowledge.store.database import Database
from tests.fakes import vendors

DELAYS = {vendors.Anthropic: 1.0, vendors.OpenAI: 1.5, vendors.Gemini: 2.0}


def main():
    with ExitStack() as stack:
        gateway = Gateway(Database(Path(stack.enter_context(tempfile.TemporaryDirectory()))), [], [])
        servers = [stack.enter_context(vendor()) for vendor in DELAYS]
        for server in servers:
            server.delay, server.script["text"] = DELAYS[type(server)], "It is 8,849 metres tall."
        ratios = []
        for _ in range(6):
            started = time.perf_counter()
            models = {type(server).__name__: Provider("m", server.base_url, server.key) for server in servers}
            *_, contrast = compare("How tall is Everest?", gateway, models)
            assert contrast.answered == len(models)
            ratios.append((time.perf_counter() - started) / max(DELAYS.values()))
    print(f"Times the slowest model: median {statistics.median(ratios[1:]):.2f}; first, with imports, {ratios[0]:.2f}")


if __name__ == "__main__":
    main()
