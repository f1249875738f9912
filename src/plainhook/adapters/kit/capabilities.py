"""What an agent host lets plugins do. Each adapter declares its own set.

The conformance suite runs a test only where its capabilities are declared, and reports a skip
elsewhere. The table in docs/hosts.md is checked against the same sets.
"""

from enum import Enum


class Capability(Enum):
    """One thing that an adapter can do. The value is the heading of its row in docs/hosts.md."""

    WRITES = "Writes, edits and patches, with every veto"
    REFUSALS = "Refusals (`safety`, `floorGuard`)"
    RESULTS = "Reports rewritten, long results cut"
    READS = 'With `results.scope = "all"`, reads rewritten and restored'
    REPAIRS = "An edit that does not match is repaired"
    RAW_RESULTS = "Raw result kept for programs"
    FAILURES = "A failed call's text changed"
    TRANSCRIPT = "Outgoing transcript rewritten, history not"
    DISPLAY = "`display`"
    TOOLS = "Plugins' tools"
    IMAGES = "Their images"
    GATES = "A failed gate makes the turn go on"
    POSTS = "A waiting message arrives with the next run"
    WAKING = "A task or schedule wakes an idle session"
    RETRIES = "`recovery` from a provider's error"
    EVENTS = "Runs and steps reported, for `usage`"
    CATALOG = "Agents, skills and slash commands"
