"""Reads options from config files, and checks them against the types that plugins declare."""
