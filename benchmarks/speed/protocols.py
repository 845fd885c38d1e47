"""The CPU time of a trial in each protocol, against the plain http driver's.

From the checkout: python -m benchmarks.speed.protocols

Each protocol reads what its real server sent for a reply of 200 tokens. The http driver reads a
stream of as many tokens and bytes. Where the protocol does not stream, it also reads one body.
"""

import argparse
import json
import re
from contextlib import closing

from benchmarks.speed.measuring import (
    ANEK,
    describe_machine,
    empty_project,
    measure,
    print_head,
    print_row,
    require,
)
from tests.conformance import test_real_servers, traffic
from tests.conformance.scripted_model import LONG
from tests.support.agent_peers import SSE, sse
from tests.support.agent_runs import configure
from tests.support.servers import Response, Server

_TAPE = "test_a_long_reply_is_whole"
_TOKENS = re.findall(r" ?\w+", LONG)


def _route(request_line):
    return re.sub(r"[0-9a-f-]{36}", "", " ".join(request_line.split()[:2]))


def _replaying(tape):
    answers = {_route(exchange["request"]): exchange for exchange in reversed(tape)}

    def handle(request):
        exchange = answers[_route(f"{request.method} {request.path}")]
        return traffic.respond(exchange, exchange["body"].encode())

    return handle


def _plain_stream(length):
    bare = [sse({"delta": token, "id": ""}) for token in _TOKENS]
    padding = "x" * max((length - sum(map(len, bare))) // len(bare), 0)
    body = b"".join(sse({"delta": token, "id": padding}) for token in _TOKENS)
    return Response(body, headers=SSE)


def _milliseconds_per_trial(entry, path, handler, trials):
    """Start-up is taken off, by a run of one trial."""
    seconds = []
    with closing(Server(handler)) as server, empty_project() as project:
        configure(project, entry | {"url": server.url + path})
        for count in (1, trials + 1):
            steps = f'When I say exactly "Go on"\nThen the response should contain "{LONG[-15:]}"'
            scenarios = [f"Scenario: {number}\n{steps}" for number in range(count)]
            project.write("features/long.feature", "\n".join(["Feature: L", *scenarios]).encode())
            seconds.append(measure([*ANEK, "run", "--concurrency", 10], project.root).cpu)
            passed = project.results["summary"]["passed"]
            require(f"the trials that passed with {json.dumps(entry)}", passed, count)
    return (seconds[1] - seconds[0]) / trials * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="Names of recordings.")
    options = parser.parse_args()
    print(describe_machine())
    print_head("Server", "type", "CPU ms a trial", "http, a stream", "Ratio", "http, one body")

    def plain(answer, **keys):
        return _milliseconds_per_trial(
            {"type": "http", **keys}, "", lambda _: answer, options.trials
        )

    one_body = plain(Response({"reply": LONG}))
    recorded = sorted(path.name.partition(".")[0] for path in traffic.RECORDINGS.iterdir())
    for name in options.only or recorded:
        target, tape = getattr(test_real_servers, f"Test{name}"), traffic.load(name)[_TAPE]
        path = target.urls[0] if name != "AgnoTeam" else ""
        own = _milliseconds_per_trial(target.entry, path, _replaying(tape), options.trials)
        longest = max(tape, key=lambda exchange: len(exchange["body"]))
        stream = plain(_plain_stream(len(longest["body"])), response_path="delta")
        whole = "" if "event-stream" in longest["type"] else f"{one_body:.1f}"
        figures = f"{own:.1f}", f"{stream:.1f}", f"{own / stream:.2f}", whole
        print_row(name, target.entry["type"], *figures)


if __name__ == "__main__":
    main()
