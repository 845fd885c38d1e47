"""What each command does, wired from the parts below. The CLI, the UI and `anek.run` share it."""
