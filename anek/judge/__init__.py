"""The one judge: what it is asked, how its answers are read, and what they add up to."""
