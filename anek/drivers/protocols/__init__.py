"""A module for each `type:` of agent behind a URL. config/agents.py lists them."""
