"""The `a2a` driver: an agent that speaks the Agent2Agent protocol."""
