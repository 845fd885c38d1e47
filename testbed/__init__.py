"""TechCorp Support Bot: a small agent to try anek on."""
