"""Limits the size of the tools' output, and makes it safe for a terminal."""

import re
from collections.abc import Iterable

# With room left under 1 MiB for the summary and the warnings.
_MAX_BYTES = 960 * 1024
_MAX_WARNINGS = 20
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]|\r(?!\n)")


def printable(text: str) -> str:
    r"""Escape control characters, as `\x1b`. Dropping them would hide a part of a change."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def clipped(text: str, limit: int) -> str:
    """The first `limit` characters of a text, with `...` if there were more."""
    return text if len(text) <= limit else f"{text[:limit]}..."


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 file", "2 matches"."""
    plural = "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def within_budget(sections: Iterable[str]) -> list[str]:
    """Escape the sections. The one that passes 1 MiB in total is cut, and later ones emptied."""
    left, kept = _MAX_BYTES, []
    for section in sections:
        data = printable(section).encode()
        cut = "\n[cut: the output is limited to 1 MiB]\n" if len(data) > left >= 0 else ""
        kept.append(data[: max(left, 0)].decode(errors="ignore") + cut)
        left -= len(data)
    return kept


def capped_warnings(warnings: Iterable[str]) -> list[str]:
    """The distinct warnings, escaped. Past 20, the last one counts those left out."""
    distinct = [clipped(printable(warning), 600) for warning in dict.fromkeys(warnings)]
    if len(distinct) <= _MAX_WARNINGS:
        return distinct
    kept = distinct[: _MAX_WARNINGS - 1]
    return [*kept, f"{len(distinct) - len(kept):,} more warnings are not shown"]


def skip_line(skipped: dict[str, str]) -> str:
    """The line that reports a skipped match, from its `place` and `reason`."""
    return printable("Skipped {place}: {reason}".format(**skipped))
