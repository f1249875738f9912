"""Tells the model what its write became, since the transcript replays only what it sent.

[plainhook] Substituted 2x U+2014 EM DASH with '-'. Left U+2192 RIGHTWARDS ARROW (it is part of
the code). If what was left is only decoration, reword it in ASCII.
"""

from collections import Counter
from pathlib import PurePath

from plainhook import AfterTool, Note, Part, Trigger, hookimpl
from plainhook_ascii.output.char_names import name, quote

_MAX_REASONS = 2
_MAX_TEXT_LENGTH = 120
_DONE = ("substituted", "escaped", "restored", "redirected", "relinked")
_OPENINGS = {
    "substituted": "Substituted",
    "escaped": "Escaped",
    "restored": "Restored the file's own",
    "redirected": "Used the real path",
    "relinked": "A heading's anchor is",
    "unexamined": "Did not examine",
    "left": "Left",
}
_REWORD = "If what was left is only decoration, reword it in ASCII."


class Notice:
    """Adds one line to a call's result, from the notes that its review left."""

    order = 950
    project_options = True

    @hookimpl
    def register_triggers(self) -> list[Trigger]:
        return [Trigger("tool_execute_after", "notes")]

    @hookimpl
    def tool_execute_after(self, event: AfterTool) -> None:
        notes = event.notes
        if event.failed or not notes:
            return
        # The line stays short: with several sentences, each names only its commonest character.
        limit = 2 if len({note.outcome for note in notes}) == 1 else 1
        sentences = [
            f"{opening} {_list(told, limit) if outcome in _DONE else _by_reason(told)}."
            for outcome, opening in _OPENINGS.items()
            if (told := [note for note in notes if note.outcome == outcome])
        ]
        if any(note.outcome == "left" for note in notes):
            sentences.append(_REWORD)
        event.result.content.append(Part("text", f"[plainhook] {' '.join(sentences)}"))


def _list(notes: list[Note], limit: int) -> str:
    """Name the `limit` commonest notes, counted over all the call's files, and count the rest."""
    counts: Counter[str] = Counter()
    for note in notes:
        counts[_describe(note)] += note.count
    named = counts.most_common(limit)
    listed = ", ".join(f"{count}x {what}" if count > 1 else what for what, count in named)
    rest = counts.total() - sum(count for _, count in named)
    return f"{listed} and {rest} more" if rest else listed


def _by_reason(notes: list[Note]) -> str:
    """As `_list`, with one example for each of the commonest reasons."""
    counts: Counter[str] = Counter()
    for note in notes:
        counts[note.reason] += note.count
    named = counts.most_common(_MAX_REASONS)
    groups = [
        f"{_list([note for note in notes if note.reason == reason], 1)} ({_short(reason)})"
        for reason, _ in named
    ]
    rest = counts.total() - sum(count for _, count in named)
    return "; ".join([*groups, f"and {rest} more"] if rest else groups)


def _describe(note: Note) -> str:
    if note.outcome == "redirected":
        return f"{_short(note.old)} for {_short(note.new)}"
    if note.outcome == "relinked":
        return f"#{_short(note.new)} (not #{_short(note.old)})"
    subject = _short(PurePath(note.path).name if note.outcome == "unexamined" else name(note.old))
    if note.outcome == "substituted":
        return f"{subject} with {_short(quote(note.new))}"
    if note.outcome == "escaped":
        return f"{subject} as {_short(note.new)}" if note.new else f"{subject} in new quotes"
    if note.outcome == "restored":
        return f"{subject} (you sent {_short(quote(note.new))})"
    return subject


def _short(text: str) -> str:
    """Cut and escape a path, a reason or a value, which may have any length and any script."""
    text = "".join(c if " " <= c <= "~" else ascii(c)[1:-1] for c in text[: _MAX_TEXT_LENGTH + 1])
    return text if len(text) <= _MAX_TEXT_LENGTH else f"{text[: _MAX_TEXT_LENGTH - 3]}..."
