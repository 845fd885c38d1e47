"""Measures coverage, topics, the forecast and privacy on public data."""
