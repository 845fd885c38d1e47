"""Reading what users write: text, YAML, Python files and the bundled defaults."""
