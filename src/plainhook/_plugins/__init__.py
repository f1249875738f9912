"""Finds plugins, reads what they declare, keeps them running, and calls their hooks in order."""
