"""Order 100 to 170: the ASCII value of each character."""
