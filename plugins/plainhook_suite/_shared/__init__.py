"""What several of the suite's plugins use."""
