"""Finds the words that make a persona fail, by experiment on the live agent."""
