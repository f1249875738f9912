"""Carries a file's real characters over to the text that the model sends in its place."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

import attrs

from plainhook import BeforeTool, Context, Note, Refused, Replacement, Rewrite, apply_replacements
from plainhook_ascii._alignment import Alignment, SharedRun, TooDifferent, align
from plainhook_ascii.restore.rewrites import KnownRewrites
from plainhook_ascii.restore.rewritten import RewrittenText
from plainhook_ascii.vetoes.syntax import parses

_ESCAPABLE = frozenset("\"'`\\")
_EMPTY = ('""', "''", "``", "><", "\n\n")
_OPERATOR = frozenset("-<>=")
_MAX_RESTORED = 400_000
_MAX_QUOTED = 200
_MAX_WORD_LENGTH = 40


class _Restoration(NamedTuple):
    replacement: Replacement
    certain: bool


@attrs.frozen
class Restorer:
    """Restores the new text of one call to one file."""

    context: Context
    event: BeforeTool
    path: Path

    @cached_property
    def rewrites(self) -> KnownRewrites:
        """The rewrites through which the model may know the file."""
        return KnownRewrites(self.context, self.context.read_view(self.path))

    def restore(
        self,
        real: str,
        sent: str,
        rewrite: Rewrite,
        whole: Callable[[str], str] = str,
        quoted: str = "",
    ) -> str:
        """Restore in `sent` what it repeats of `real`, for which the model wrote `quoted`.

        `whole` gives the file that a new text would leave.
        """
        old, new = RewrittenText(real, rewrite), RewrittenText(sent, rewrite)
        if len(old.replacements) > _MAX_RESTORED:
            raise TooDifferent
        remembered = set(quoted).difference(real) if quoted else set()
        alignment = align(old.text, new.text, range(len(old.text)) if remembered else old.starts)
        if quoted and sent.count("\n") < real.count("\n"):
            self._refuse_a_guessed_deletion(old, alignment)
        found = [*_shown(old, new, alignment), *self._hidden(old, new, alignment, quoted)]
        if remembered:
            found += _remembered(old, new, alignment.reversed(), remembered)
        chosen = self._parsing(sent, list(_apart(sorted(found))), whole)
        self._note(sent, chosen)
        return apply_replacements(sent, chosen)

    def _note(self, sent: str, restored: list[Replacement]) -> None:
        counts = Counter((text, sent[start:end]) for start, end, text in restored)
        self.event.notes += [
            Note(str(self.path), "restored", text, shown, count)
            for (text, shown), count in counts.items()
        ]

    def _refuse_a_guessed_deletion(self, old: RewrittenText, alignment: Alignment) -> None:
        """Of two neighbouring lines that only look alike, nothing tells which one is to go."""
        lines = zip(re.finditer("(?m)^.*", old.text), old.real.split("\n"), strict=False)
        for (upper, first), (lower, second) in pairwise(lines):
            alike = upper[0] == lower[0] and first != second
            if alike and bool(alignment.find(*upper.span())) != bool(alignment.find(*lower.span())):
                raise Refused(
                    f"This removes one of several lines in {self.path.name} that were shown to you "
                    f"alike. Quote them as they really are:\n"
                    f"{first[:_MAX_QUOTED]}\n{second[:_MAX_QUOTED]}"
                )

    def _hidden(
        self, old: RewrittenText, new: RewrittenText, alignment: Alignment, quoted: str
    ) -> Iterator[_Restoration]:
        """Put back text that the model never saw, or refuse if its place is gone."""
        spelt = {text for start, end, text in new.pieces() if start == end}
        hidden = Counter(text for start, end, text in old.pieces() if start == end)
        known = {text for text, count in hidden.items() if quoted.count(text) >= count}
        for at, end, text in old.pieces():
            if at != end or text in known:
                continue
            left = alignment.find(at - 1, at) if at and old.text[at - 1] != "\n" else None
            right = alignment.find(at, at + 1) if old.text[at : at + 1] not in "\r\n" else None
            run = left or right or alignment.find(at, at)
            place = run.new + (run is left) if run else 0
            own = new.hidden_at(place) if run else ""
            if own and text in own:
                continue
            # Beside a quote or bracket that is gone, it would end up in some other value.
            settled = (left or _is_soft(old.text, at - 1)) and (right or _is_soft(old.text, at))
            settled = settled and not _is_filled(old.text, at, new.text, place)
            position = new.position(place, after_hidden=False)
            if run and position is not None and not own and (settled or self._is_filler(text)):
                yield _Restoration(Replacement(position, position, text), True)
            elif text not in spelt and not self._is_filler(text):
                raise Refused(self._unseen(old, at))

    def _is_filler(self, text: str) -> bool:
        """Whether it is something that would be deleted from a file too, such as a bidi mark."""
        return not self.context.rewrite(text, "file").strip(" \ufe0e\ufe0f\ufeff")

    def _unseen(self, old: RewrittenText, at: int) -> str:
        position = old.position(at, after_hidden=False) or 0
        start = max(old.real.rfind("\n", 0, position) + 1, position - _MAX_QUOTED // 2)
        line = old.real[start : start + _MAX_QUOTED].partition("\n")[0].rstrip("\r")
        return (
            f"This would drop text in {self.path.name} that was removed from what you were shown. "
            "Keep that line as you saw it, or change it first with an edit that quotes it as it "
            f"really is:\n{line}"
        )

    def _parsing(
        self, sent: str, found: list[_Restoration], whole: Callable[[str], str]
    ) -> list[Replacement]:
        """The restorations, less those that would keep the file from parsing.

        The suspects are guesses in a changed line, and then characters that cannot be seen: a
        model that retypes a line to be rid of a no-break space must succeed.
        """
        everything = [replacement for replacement, _ in found]
        certain = [replacement for replacement, is_certain in found if is_certain]
        visible = [replacement for replacement in certain if replacement.text.isprintable()]
        if len(visible) == len(everything):
            return everything
        for chosen in (everything, certain, visible):
            if parses(self.path, whole(apply_replacements(sent, chosen))):
                return chosen
        return everything  # The fault is in the model's own text.


def _shown(old: RewrittenText, new: RewrittenText, alignment: Alignment) -> Iterator[_Restoration]:
    for start, end, text in old.pieces():
        if start == end:
            continue
        run = alignment.find(start, end) or _in_changed_word(
            old.text, new.text, alignment, start, end
        )
        if not run:
            continue
        span = new.span(run.new, run.new + run.size)
        if not span or new.real[span[0] : span[1]] != old.text[start:end]:
            continue  # The model spelt a character of its own here.
        if not run.certain and _grew(old, new, run):
            continue
        escaped = old.text[start] in _ESCAPABLE and _is_escaped(new.text, run.new)
        added = escaped and not _is_escaped(old.text, start) and new.real[span[0] - 1] == "\\"
        yield _Restoration(Replacement(span[0] - added, span[1], text), run.certain)


def _in_changed_word(
    old: str, new: str, alignment: Alignment, start: int, end: int
) -> SharedRun | None:
    """A value such as the `v` of `stepvdone`, if its end of the word is still there."""
    if not old[start:end].isalnum():
        return None
    first = start - _word_length(old[max(start - _MAX_WORD_LENGTH, 0) : start][::-1])
    last = end + _word_length(old[end : end + _MAX_WORD_LENGTH])
    # It takes a letter beside it as proof: `v` is a check mark, and also begins `very`.
    head = first, min(end + (first == start), last)
    tail = max(start - (last == end), first), last
    for edge, (low, high) in ((first, head), (last, tail)):
        if high - low > end - start and (anchor := alignment.find(edge, edge)):
            shift = anchor.new - edge
            if low + shift >= 0 and new.startswith(old[low:high], low + shift):
                return SharedRun(start, start + shift, end - start, False)
    return None


def _word_length(text: str) -> int:
    return len(list(takewhile(str.isalnum, text)))


def _remembered(
    old: RewrittenText, new: RewrittenText, backwards: Alignment, characters: set[str]
) -> Iterator[_Restoration]:
    """Where the model repeats a character that it once sent, the file has its value."""
    for (start, end, text), (a, b, _) in zip(new.pieces(), new.replacements, strict=True):
        run = backwards.find(start, end) if start < end and characters.intersection(text) else None
        if run and (span := old.span(run.new, run.new + run.size)):
            yield _Restoration(Replacement(a, b, old.real[span[0] : span[1]]), run.certain)


def _grew(old: RewrittenText, new: RewrittenText, run: SharedRun) -> bool:
    """Whether the model made a longer sign of it, as `->` of an arrow that it saw as `>`."""
    start, end, stop = run.old, run.old + run.size, run.new + run.size
    was = old.text[max(start - 1, 0) : start], old.text[end : end + 1]
    now = new.text[max(run.new - 1, 0) : run.new], new.text[stop : stop + 1]
    if not _OPERATOR.issuperset(old.text[start:end]) or _OPERATOR.intersection(was):
        return False
    return now[0] == "!" != was[0] or not _OPERATOR.isdisjoint(now)


def _is_escaped(text: str, at: int) -> bool:
    start = at
    while start and text[start - 1] == "\\":
        start -= 1
    return (at - start) % 2 == 1


def _is_filled(old: str, at: int, new: str, place: int) -> bool:
    """Whether the model took hidden text for an empty string or line, and wrote its own there."""
    was = old[max(at - 1, 0) : at] or "\n", old[at : at + 1] or "\n"
    now = new[max(place - 1, 0) : place] or "\n", new[place : place + 1] or "\n"
    return "".join(was).replace("\r", "\n") in _EMPTY and any(map(str.isalnum, now))


def _is_soft(text: str, at: int) -> bool:
    """Whether this neighbour of hidden text is a word, which may change, or the line's edge."""
    return not 0 <= at < len(text) or text[at] in "\r\n" or text[at].isalnum()


def _apart(restorations: list[_Restoration]) -> Iterator[_Restoration]:
    end = 0
    for restoration in restorations:
        if restoration.replacement.start >= end:
            end = restoration.replacement.end
            yield restoration
