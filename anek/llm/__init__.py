"""Language models: one protocol, its adapters, and the limits around them."""
