"""Every way to read a run. Each one is a pure function of its results."""
