"""Collects feature files as pytest tests, when asked to."""
