"""How much of a provider's 20 requests a second a whole `anek run` uses, over real sockets.

Run it from the checkout: python -m benchmarks.rate_limit [TRIALS]
"""

import sys
import threading
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.judges import judge_answer
from tests.support.model_server import ModelServer, failure
from tests.support.project import Project
from tests.support.rate_limits import TWENTY_A_SECOND
from tests.support.servers import Bot


def measure(limit, latency, headers, trials):
    """The trials that passed, the share of the rate used, and how many calls were turned away."""
    taken, counting = [], threading.Lock()

    def answer(call):
        with counting:
            if not limit.allows(time.monotonic()):
                return failure(429, "slow down", headers)
            taken.append(time.monotonic())
        time.sleep(latency)
        return judge_answer(call)

    model, bot = ModelServer(answer), Bot(lambda _: f"Done at {time.monotonic_ns()}.")
    with TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.scenario('When the user says "Hi"', 'Then the goal should be achieved with "done"')
        project.spawn("run", "--agent", bot.chat, "--repeat", trials, *model.flags).communicate()
        passed = project.results["summary"]["passed"]
    model.close()
    bot.close()
    # The first second's allowance is there from the start, so that second counts too.
    seconds = taken[-1] - taken[0] + 1
    return passed, len(taken) / seconds / 20, len(model.calls) - len(taken)


def main():
    trials = int(sys.argv[1]) if sys.argv[1:] else 400
    print("| Limit | Latency | Retry-After | Trials passed | Rate used | 429s |")
    print("|---|---|---|---|---|---|")
    for name, latency, wait in product(TWENTY_A_SECOND, (0, 0.8), ("none", "1")):
        headers = {} if wait == "none" else {"Retry-After": wait}
        passed, share, refused = measure(TWENTY_A_SECOND[name](), latency, headers, trials)
        row = [
            name,
            f"{latency * 1000:.0f} ms",
            wait,
            f"{passed}/{trials}",
            f"{share:.0%}",
            refused,
        ]
        print(f"| {' | '.join(map(str, row))} |", flush=True)


if __name__ == "__main__":
    main()
