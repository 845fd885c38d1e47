"""Moves bytes, for agents and model providers alike: proxies, certificates and the client."""
