"""`anek ui`: the report page, served with what it takes to start, follow and review runs."""
