"""Finds plugins, reads what they declare, and calls their hooks one at a time."""
