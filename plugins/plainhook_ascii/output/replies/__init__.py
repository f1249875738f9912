"""What `transcript` and `display` share: the rules for the assistant's own text."""
