"""Works out the config that reaches an unknown agent, and proves it with a short chat."""
