"""Order 400: which proposed replacements must not be made."""
