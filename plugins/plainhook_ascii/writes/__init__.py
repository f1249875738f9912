"""Order 300: which text of each tool call is substituted."""
