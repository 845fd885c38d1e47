"""Runs a command and saves what it cost: python stopwatch.py FILE COMMAND...

It is a small process of its own, because Linux starts a child's peak memory at its parent's.
"""

import json
import os
import sys
import time

if __name__ == "__main__":
    file, *command = sys.argv[1:]
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    cost = {
        "seconds": time.perf_counter() - started,
        "cpu": usage.ru_utime + usage.ru_stime,
        "megabytes": usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
    }
    with open(file, "w") as saved:  # noqa: PTH123
        json.dump(cost, saved)
    sys.exit(os.waitstatus_to_exitcode(status))
