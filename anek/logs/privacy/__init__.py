"""Replaces the personal data in logged messages with made-up values."""
