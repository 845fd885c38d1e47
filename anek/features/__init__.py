"""Gherkin files to bound scenarios."""
