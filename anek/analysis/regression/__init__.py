"""Tells a real regression from noise, and says which tries would decide what is open."""
