"""Writes draft features, and the persona of real users."""
