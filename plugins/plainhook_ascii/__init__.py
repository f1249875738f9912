"""The built-in plugins that turn text into ASCII, and those that keep files safe from it."""
