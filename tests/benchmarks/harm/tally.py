"""What one measurement yields."""

from collections import Counter

import attrs


@attrs.define
class Tally:
    """Counts by tool and by what was counted, and a line about each case of harm."""

    counts: Counter = attrs.field(factory=Counter)
    failures: list[tuple[str, str]] = attrs.field(factory=list)

    def count(self, tool, what, times=1):
        self.counts[tool, what] += times

    def fail(self, tool, what, details, times=1):
        self.count(tool, what, times)
        self.failures.append((tool, f"{what}: {details}"))

    def __add__(self, other):
        return Tally(self.counts + other.counts, self.failures + other.failures)


ORIGINAL = "original"
"""Stands in place of a tool's name for what is counted before any tool has run."""
