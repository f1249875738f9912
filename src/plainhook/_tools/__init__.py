"""Tools that plugins offer to the model: their records, names, arguments and permission."""
