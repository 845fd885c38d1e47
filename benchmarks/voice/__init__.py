"""Measures the voice: its guards, its meaning check, its rules and a small local model."""
