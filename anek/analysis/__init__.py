"""What a run means: pure functions from a Run to its Results."""
