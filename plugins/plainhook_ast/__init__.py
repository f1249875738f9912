"""Structural search and refactoring, on ast-grep."""
