"""The workflow suite: each feature is an optional plugin of its own."""
