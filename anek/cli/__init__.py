"""The command line. Each module is one command, and imports what is slow only when it runs."""
