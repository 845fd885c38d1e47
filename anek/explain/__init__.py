"""Finds the words that make a persona fail, by experiment on the live agent."""

BUDGET = 200
"""The most agent calls for each failure, by default."""
LIMIT = 100
"""The most failures to look at, by default."""
