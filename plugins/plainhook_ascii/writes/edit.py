"""Substitutes in the `newString` of an `edit`, judged at its place in the whole file."""

from plainhook_ascii.writes.writer import Writer


class Edit(Writer):
    """Sends the `newString` of an `edit` call to review."""

    tool_name = "edit"
