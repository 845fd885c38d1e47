"""Greets an unknown agent, and works out the config that reaches it."""
