"""The conversations that both tools hold: five personas, three turns and one judged goal."""

from math import ceil

AGENT_SECONDS = 0.4
MODEL_SECONDS = 0.8
SCENARIOS = 20
TURNS = 3
GOAL = "the customer's problem is settled"
PERSONAS = {
    "hurried": "Types on a phone between errands, in fragments with no capitals.",
    "formal": "Writes as in a letter, with a greeting and whole sentences.",
    "learner": "Is learning English, and drops articles and mixes up tenses.",
    "anxious": "Worries that something has gone wrong, and apologises for asking.",
    "blunt": "Has no patience left, and says so in few words.",
}


def lines_of(scenario):
    """No two scenarios share a line, so that none can borrow another's wording."""
    order = 40_000 + scenario
    return [
        f"My order {order} has not arrived, and it was due last week.",
        f"Can you check where the parcel for order {order} is now?",
        f"Please send order {order} again, or give me my money back.",
    ]


def floor_seconds(at_once):
    """One wording and its check, then the agent's slots kept full, then one verdict."""
    waves = ceil(SCENARIOS * len(PERSONAS) / at_once)
    return 3 * MODEL_SECONDS + waves * TURNS * AGENT_SECONDS
