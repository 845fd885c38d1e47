"""The `model` driver: an agent that anek hosts, from a model, a prompt and tools."""
