"""Finds the place that an edit means, and spells the edit as the file does."""

import unicodedata
from collections.abc import Callable
from functools import cache

from plainhook import BeforeTool, Context, Refused, Replacement, Rewrite, apply_replacements
from plainhook_ascii import _files as files
from plainhook_ascii._matching import (
    Span,
    from_lf,
    line_occurrences,
    occurrences,
    with_lf,
)
from plainhook_ascii._text_files import BOM, mostly_crlf
from plainhook_ascii.restore.carry import Carrier
from plainhook_ascii.restore.view import View

# OpenCode compares the lines of oldString with those of newString in a table.
_MOST_JOINED_LINES = 2000


def restore_edit(context: Context, event: BeforeTool, file: files.File) -> None:
    old, new = event.input.get("oldString"), event.input.get("newString")
    if not (isinstance(old, str) and isinstance(new, str) and old):
        return
    carrier, text = Carrier(context, event, file.path), file.text or ""
    if text and _restore_in(text, carrier, old, new):
        return
    if (after_earlier_calls := files.expected(context, event, file)) != text:
        _restore_in(after_earlier_calls, carrier, old, new)


def _restore_in(text: str, carrier: Carrier, old: str, new: str) -> bool:
    """Restore an edit of `text`, and return whether it fits there."""
    context, arguments = carrier.context, carrier.event.input
    spelt = carrier.lenses.is_spelt_out(old)
    if spelt and old in text:
        return True
    if not any(files.rewritable(context, each, "result") for each in (old, text)):
        return old in text
    if old.replace("\r", "") == new.replace("\r", ""):
        return True  # It changes line endings, and is applied to the exact bytes.

    real, old, new = with_lf(text), with_lf(old).removeprefix(BOM), with_lf(new).removeprefix(BOM)
    exact = occurrences(real, old) if spelt else []
    spans, lens = (exact, None) if exact else _find(carrier, real, old)
    if not spans:
        return False
    spellings = {real[start:end] for start, end in spans}
    if len(spans) > 1 and not arguments.get("replaceAll"):
        if spellings == {old}:
            return True  # The agent host will say so.
        raise Refused(
            f"oldString fits {len(spans)} places in {carrier.path.name}, whose characters differ "
            "from it only in looks. Add more surrounding context to make it unique."
        )

    spans = _apart(spans)
    restored = _restorer(carrier, real, spans, lens, old, new)
    news = [restored(real[start:end]) for start, end in spans]
    first, last = spans[0][0], spans[-1][1]
    if len(spans) == 1 or occurrences(real, real[slice(*spans[0])]) == spans:
        last, new = spans[0][1], news[0]
    elif real.count("\n", first, last) < _MOST_JOINED_LINES and context.options_of("preserve"):
        # One oldString cannot stand for several spellings, so it takes in all between them.
        parts = (
            Replacement(a - first, b - first, n) for (a, b), n in zip(spans, news, strict=True)
        )
        new = apply_replacements(real[first:last], parts)
    else:
        raise Refused(
            f"oldString fits places in {carrier.path.name} that were shown to you alike but are "
            "spelt differently. Edit them one at a time, with more surrounding context."
        )
    [(start, end)] = from_lf(text, [(first, last)])
    if text[start:end] != arguments["oldString"]:
        arguments["oldString"] = text[start:end]
        arguments["newString"] = _with_endings(new, text, start, end)
    return True


def _restorer(
    carrier: Carrier, real: str, spans: list[Span], lens: Rewrite | None, old: str, new: str
) -> Callable[[str], str]:
    """A function from a spelling of `old` to the `new` that goes with it."""

    @cache
    def restored(spelling: str) -> str:
        if lens is None or spelling == old:
            return new
        start, end = next(span for span in spans if real[slice(*span)] == spelling)
        before = after = ""
        if "\n" not in old:  # Hidden text at its edges can simply stay there.
            view = View(spelling, lens)
            before, after = view.hidden_at(0), view.hidden_at(len(view.text))
            if "\n" in new or not old.isascii():
                before = after = ""
        inner = spelling[len(before) : len(spelling) - len(after)]

        def whole(text: str) -> str:
            return real[:start] + before + text + after + real[end:]

        return before + carrier.carry(inner, new, lens, whole, old) + after

    return restored


def _find(carrier: Carrier, real: str, old: str) -> tuple[list[Span], Rewrite | None]:
    """The real spans that `old` is a view of, and the lens that shows them so."""
    split = False
    for lens in carrier.lenses.for_quote(old):
        view, quoted = View(real, lens), View(old, lens)
        if not (piece := quoted.text):
            continue
        for search in (_overlapping, line_occurrences):
            found = [_whole(view, *span) for span in search(view.text, piece)]
            split |= None in found
            spans = sorted({span for span in found if span})
            # Text that the lens hides says nothing of a place, so it must really be there.
            hidden = [
                text for start, end, text in quoted.pieces() if start == end and text.isalpha()
            ]
            if spans := [(a, b) for a, b in spans if all(text in real[a:b] for text in hidden)]:
                alike = len({real[start:end] for start, end in spans}) == 1
                return _apart(spans) if alike else spans, lens
    if split:
        raise Refused(
            f"oldString begins or ends inside what is one character in {carrier.path.name}, but "
            "was shown to you as several. Add more surrounding context."
        )
    return [], None


def _overlapping(text: str, piece: str) -> list[Span]:
    """The occurrences, and after each the first that overlaps it: it may be spelt otherwise."""
    spans = occurrences(text, piece)
    later = (text.find(piece, start + 1, end + len(piece) - 1) for start, end in spans)
    return spans + [(start, start + len(piece)) for start in later if start >= 0]


def _whole(view: View, start: int, end: int) -> Span | None:
    """The real span, with the hidden text that belongs to its lines or to its last letter."""
    if not (span := view.span(start, end)):
        return None
    text, before, after = view.text, view.hidden_at(start), view.hidden_at(end)
    opens = text[start] != "\n" and (start == 0 or text[start - 1] == "\n")
    closes = text[end : end + 1] in "\n" or unicodedata.category(after[:1] or " ")[0] == "M"
    before = before.removeprefix(BOM) if opens else ""
    return span[0] - len(before), span[1] + len(after) * (closes and text[end - 1] != "\n")


def _apart(spans: list[Span]) -> list[Span]:
    kept = spans[:1]
    for span in spans[1:]:
        if span[0] >= kept[-1][1]:
            kept.append(span)
    return kept


def _with_endings(new: str, text: str, start: int, end: int) -> str:
    """New text with the line endings of the span that it replaces, or else of the file."""
    model = text[start:end] if "\n" in text[start:end] else text
    return new.replace("\n", "\r\n") if mostly_crlf(model) else new
