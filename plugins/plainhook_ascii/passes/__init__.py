"""Order 800 and 900: characters that are deleted after the tables have run."""
