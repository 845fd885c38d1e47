"""Agents, or two runs, side by side."""
