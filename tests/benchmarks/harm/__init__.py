"""Measures the harm that plainhook and its peers do to real files. docs/harm.md has the method."""
