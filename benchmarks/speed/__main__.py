"""Times anek beside promptfoo, and checks each target. The exit code is 1 if one is missed.

From the checkout: python -m benchmarks.speed
"""

import argparse
import shutil
import sys
from pathlib import Path

from benchmarks.speed.measuring import compile_bytecode, describe_machine, print_head, print_row
from benchmarks.speed.targets import PARTS
from benchmarks.speed.tools import Promptfoo

_VERDICTS = {True: "pass", False: "**miss**", None: ""}


def main():
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--promptfoo", default="promptfoo", help="its executable; node is on PATH")
    parser.add_argument("--tries", type=int, default=3, help="runs of each row that CPU decides")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    given = parser.parse_args()
    if not (program := shutil.which(given.promptfoo)) or not shutil.which("node"):
        parser.error("it needs Node 22 or newer, and: npm install --global promptfoo@0.126")

    promptfoo = Promptfoo(str(Path(program).absolute()))
    print(f"{describe_machine()}; {promptfoo.version()}")
    compile_bytecode()
    print_head("Measure", "anek", "anek, OpenAI wire", "promptfoo", "Ratio", "Target", "Result")
    missed = False
    for name in given.only:
        for row in parts[name](promptfoo, given.tries):
            figures = [*row.figures, "", ""][:3]
            print_row(row.measure, *figures, row.ratio, row.target, _VERDICTS[row.met])
            missed |= row.met is False
    sys.exit(missed)


if __name__ == "__main__":
    main()
