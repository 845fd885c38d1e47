"""How often `anek explain` blames words for a random failure, and finds a cause through noise.

    python benchmarks/false_causes.py

It runs explain's own search against seeded stand-in agents.
"""

import asyncio
import random
from statistics import median

from anek.explain import BUDGET
from anek.explain.alignment import part_by_alignment
from anek.explain.difference import Difference
from anek.explain.search import Search

PLAIN = "I forgot my password and I need help with my account, please."
WORDED = "Hola, I forgot mi contraseña and I need ayuda with my cuenta, por favor."
DIFFERENCE = Difference([part_by_alignment(PLAIN, WORDED, checked=False)])
CASES = 2000


class NoisyAgent:
    def __init__(self, chance, with_word, without_word):
        self.chance, self.rates, self.left = chance, (without_word, with_word), BUDGET

    async def fails(self, lines):
        self.left -= 1
        return self.chance.random() < self.rates["contraseña" in lines[0]]


async def measure(with_word, without_word):
    chance = random.Random(0)
    named = right = 0
    calls = []
    for _ in range(CASES):
        search = Search(DIFFERENCE, NoisyAgent(chance, with_word, without_word))
        if await search.conclude() == "cause":
            named += 1
            right += "contraseña" in search.failing_lines[0]
        calls.append(BUDGET - search.attempts.left)
    holds = f"{right / CASES:.1%}" if with_word > without_word else "-"
    rates = f"{with_word:>10.0%}{without_word:>9.0%}"
    print(f"{rates}{named / CASES:>15.1%}{holds:>16}{median(calls):>14g}")


if __name__ == "__main__":
    print("fails with  without  names a cause  with that word  median calls")
    for rates in [(0.1, 0.1), (0.3, 0.3), (0.5, 0.5), (0.8, 0.8), (1, 0), (1, 0.1), (0.8, 0.1)]:
        asyncio.run(measure(*rates))
