"""Rewriting: the tables fused into one step, the passes around it, and changes to files."""
