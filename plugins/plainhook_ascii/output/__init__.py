"""Order 700 and 950: what the model reads and what the user sees."""
