"""The `python` driver: an agent in anek's own process."""
