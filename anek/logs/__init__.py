"""Real chat logs: what a suite covers of them, drafts for the rest, and real users' words."""
