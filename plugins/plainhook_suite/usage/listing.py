"""Usage as plain text, for the command and the terminal UI."""

from itertools import islice
from math import ceil

from plainhook_suite.usage.storage import Amount, UsageReport

_HEADINGS = ("Cost", "Steps", "Input", "Output", "Reasoning", "Cache read", "Cache write")
_BAR = 20
_SESSIONS = 10


def lines(report: UsageReport) -> list[str]:
    """Tables of the days, each with a bar, of the models, and of the most expensive sessions."""
    if not report.days:
        return ["No usage recorded."]
    sessions = dict(islice(report.sessions.items(), _SESSIONS))
    more = len(report.sessions) - len(sessions)
    return [
        *_table("Day", {**report.days, "Total": report.total}, _bars(report)),
        "",
        *_table("Model", report.models, {}),
        "",
        *_table("Session", sessions, {}),
        *([f"and {more} more"] if more else []),
    ]


def summary(amount: Amount) -> str:
    """An amount in two lines, for a toast."""
    cached = amount.cache_read + amount.cache_write
    return (
        f"${amount.cost:,.4f} in {amount.steps:,} model step{'' if amount.steps == 1 else 's'}\n"
        f"Tokens: {amount.input:,} in, {amount.output + amount.reasoning:,} out, {cached:,} cached"
    )


def _bars(report: UsageReport) -> dict[str, str]:
    """Each day's bar: by cost, or by tokens where the agent host knows no prices."""
    sizes = {day: a.cost if report.total.cost else a.tokens for day, a in report.days.items()}
    largest = max(sizes.values()) or 1
    return {day: "#" * ceil(size / largest * _BAR) for day, size in sizes.items()}


def _table(heading: str, amounts: dict[str, Amount], bars: dict[str, str]) -> list[str]:
    rows: list[tuple[str, ...]] = [(heading, *_HEADINGS)]
    for name, a in amounts.items():
        counts = (a.steps, a.input, a.output, a.reasoning, a.cache_read, a.cache_write)
        rows.append((ascii(name)[1:-1], f"${a.cost:,.4f}", *(f"{count:,}" for count in counts)))
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths), bars.get(name, "")]).rstrip()
        for name, *cells in rows
    ]
