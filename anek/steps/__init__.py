"""The step vocabulary: the registry and the built-in steps."""
