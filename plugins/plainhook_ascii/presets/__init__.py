"""Named sets of options."""
