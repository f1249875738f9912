"""What `plainhook doctor` is told by each adapter that can be installed."""

import attrs


@attrs.frozen
class Finding:
    """One thing that was checked. It is a fault if it has a `remedy`."""

    topic: str
    text: str
    remedy: str = ""
