"""The search for fair wordings that break passing scenarios."""
