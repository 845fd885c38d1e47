"""What a hunt found: a pure function of its run, which the hunt itself also follows."""
