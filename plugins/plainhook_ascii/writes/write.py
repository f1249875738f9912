"""Substitutes in the content of a `write`, judged beside the file that it replaces."""

from plainhook_ascii.writes.writer import Writer


class Write(Writer):
    """Sends the `content` of a `write` call to review."""

    tool_name = "write"
