"""anek.config.yaml, and the flags that override it."""
