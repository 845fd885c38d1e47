"""Ways to reach an agent, behind one protocol."""
