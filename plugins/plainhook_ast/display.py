"""Keeps what is shown bounded, and safe for a terminal."""

import re
from collections.abc import Iterable

# With room left under 1 MiB for the summary and the warnings.
_MAX_BYTES = 960 * 1024
_MAX_WARNINGS = 20
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]|\r(?!\n)")


def printable(text: str) -> str:
    """Control characters are spelt out, since dropping them would hide a part of a change."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}..."


def counted(number: int, noun: str) -> str:
    plural = "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def within_budget(sections: Iterable[str]) -> list[str]:
    """The sections, cut short and then emptied once together they pass the limit."""
    left, kept = _MAX_BYTES, []
    for section in sections:
        data = printable(section).encode()
        cut = "\n[cut: the output is limited to 1 MiB]\n" if len(data) > left >= 0 else ""
        kept.append(data[: max(left, 0)].decode(errors="ignore") + cut)
        left -= len(data)
    return kept


def capped_warnings(warnings: Iterable[str]) -> list[str]:
    distinct = [clipped(printable(warning), 600) for warning in dict.fromkeys(warnings)]
    if len(distinct) <= _MAX_WARNINGS:
        return distinct
    kept = distinct[: _MAX_WARNINGS - 1]
    return [*kept, f"{len(distinct) - len(kept):,} more warnings are not shown"]


def skip_line(skipped: dict[str, str]) -> str:
    return printable("Skipped {place}: {reason}".format(**skipped))
