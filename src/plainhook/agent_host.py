"""What plugins may know about the agent host that plainhook runs in."""

import attrs


@attrs.define(eq=False)
class AgentHost:
    """An adapter describes its agent host with this. The defaults are those of a bare `Host`."""

    name: str = "library"
    local_files: bool = True
    """Whether the file tools work on this machine's disk, under the host's root."""
    repairs_edits: bool = True
    """Whether an edit that does not match its file still reaches the before hooks."""
