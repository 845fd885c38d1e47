"""How fast anek is. docs/speed.md holds the figures and the method."""
