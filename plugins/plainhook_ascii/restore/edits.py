"""Finds the place that an `edit` means, and gives the edit the file's own characters."""

import unicodedata
from functools import cache

from plainhook import Refused, Replacement, Rewrite, apply_replacements
from plainhook.files import (
    BOM,
    Span,
    StringEdit,
    line_occurrences,
    mostly_crlf,
    occurrences,
    spans_from_lf,
    with_lf,
)
from plainhook_ascii.restore.restorer import Restorer
from plainhook_ascii.restore.rewritten import RewrittenText

# OpenCode compares the lines of oldString with those of newString in a table.
_MAX_JOINED_LINES = 2000


def restore_edit(restorer: Restorer, edit: StringEdit) -> None:
    """Restore an edit against the first version of its file that it fits."""
    if edit.old and not edit.file.unexamined:
        for text in edit.versions():
            if text and _restore_in(text, restorer, edit):
                return


def _restore_in(text: str, restorer: Restorer, edit: StringEdit) -> bool:
    """Restore an edit of a file that holds `text`, and return whether the edit fits there."""
    old, new, name = edit.old, edit.new, edit.path.name
    is_literal = restorer.rewrites.is_literal(old)
    if is_literal and old in text:
        return True
    may_be_rewritten = any(restorer.context.would_rewrite(each, "result") for each in (old, text))
    if not (may_be_rewritten or restorer.rewrites.may_be_escaped(old)):
        return old in text
    if old.replace("\r", "") == new.replace("\r", ""):
        return True  # The edit changes line endings, and is applied to the exact bytes.

    real, old, new = with_lf(text), with_lf(old).removeprefix(BOM), with_lf(new).removeprefix(BOM)
    exact = occurrences(real, old) if is_literal else []
    spans, rewrite = (exact, None) if exact else _find(restorer, real, old)
    if not spans:
        return False
    if len(spans) > 1 and not edit.replaces_all:
        if all(real[start:end] == old for start, end in spans):
            return True  # The agent host will say that the edit is ambiguous.
        raise Refused(
            f"oldString fits {len(spans)} places in {name}, whose characters differ "
            "from it only in looks. Add more surrounding context to make it unique."
        )

    spans = _without_overlap(spans)
    new_texts = _new_texts(restorer, real, spans, rewrite, old, new)
    start, end, new = _as_one_replacement(real, spans, new_texts, name)
    [(start, end)] = spans_from_lf(text, [(start, end)])
    if text[start:end] != edit.old:
        # The new text gets the line endings of the text that it replaces, or else of the file.
        uses_crlf = mostly_crlf(text[start:end] if "\n" in text[start:end] else text)
        edit.requote(text[start:end], new.replace("\n", "\r\n") if uses_crlf else new)
    return True


def _as_one_replacement(real: str, spans: list[Span], texts: list[str], name: str) -> Replacement:
    """The one `oldString` and `newString` that put each of `texts` at its span."""
    first, first_end = spans[0]
    if len(spans) == 1 or occurrences(real, real[first:first_end]) == spans:
        return Replacement(first, first_end, texts[0])
    # One oldString cannot match both an en dash and an em dash, so it takes in all between them.
    last = spans[-1][1]
    if real.count("\n", first, last) >= _MAX_JOINED_LINES:
        raise Refused(
            f"oldString fits places in {name} that were shown to you alike but are "
            "spelt differently. Edit them one at a time, with more surrounding context."
        )
    parts = [
        Replacement(start - first, end - first, text)
        for (start, end), text in zip(spans, texts, strict=True)
    ]
    return Replacement(first, last, apply_replacements(real[first:last], parts))


def _new_texts(
    restorer: Restorer, real: str, spans: list[Span], rewrite: Rewrite | None, old: str, new: str
) -> list[str]:
    """For each span of `real` that the model quoted as `old`, `new` with that span's characters."""

    @cache
    def restored(found: str) -> str:
        if rewrite is None or found == old:
            return new
        start, end = next((start, end) for start, end in spans if real[start:end] == found)
        prefix = suffix = ""
        if "\n" not in old + new and old.isascii():  # Hidden text at the edges can stay there.
            shown = RewrittenText(found, rewrite)
            prefix, suffix = shown.hidden_at(0), shown.hidden_at(len(shown.text))
        inner = found[len(prefix) : len(found) - len(suffix)]

        def whole_file(text: str) -> str:
            return real[:start] + prefix + text + suffix + real[end:]

        return prefix + restorer.restore(inner, new, rewrite, whole_file, old) + suffix

    return [restored(real[start:end]) for start, end in spans]


def _find(restorer: Restorer, real: str, old: str) -> tuple[list[Span], Rewrite | None]:
    """The spans of `real` that look like `old` under some rewrite, and that rewrite."""
    splits_a_character = False
    for rewrite in restorer.rewrites.for_quote(old):
        file, quoted = RewrittenText(real, rewrite), RewrittenText(old, rewrite)
        if not quoted.text:
            continue
        # Letters that the rewrite hides take no part in the search, so they are checked after it.
        letters = [text for start, end, text in quoted.pieces() if start == end and text.isalpha()]
        for search in (_overlapping_occurrences, line_occurrences):
            found = [_real_span(file, *span) for span in search(file.text, quoted.text)]
            splits_a_character |= None in found
            spans = [
                (start, end)
                for start, end in sorted(set(filter(None, found)))
                if all(text in real[start:end] for text in letters)
            ]
            if spans:
                all_equal = len({real[start:end] for start, end in spans}) == 1
                return _without_overlap(spans) if all_equal else spans, rewrite
    if splits_a_character:
        raise Refused(
            f"oldString begins or ends inside what is one character in {restorer.path.name}, but "
            "was shown to you as several. Add more surrounding context."
        )
    return [], None


def _overlapping_occurrences(text: str, piece: str) -> list[Span]:
    """The occurrences, and the first that overlaps each: `--` fits an em dash and `--` twice."""
    spans = occurrences(text, piece)
    later = (text.find(piece, start + 1, end + len(piece) - 1) for start, end in spans)
    return spans + [(start, start + len(piece)) for start in later if start >= 0]


def _real_span(file: RewrittenText, start: int, end: int) -> Span | None:
    """The real span, with the hidden text that belongs to its lines or to its last letter."""
    if not (span := file.span(start, end)):
        return None
    (real_start, real_end), text = span, file.text
    starts_a_line = start == 0 or text[start - 1] == "\n"
    if starts_a_line and text[start] != "\n":
        real_start -= len(file.hidden_at(start).removeprefix(BOM))
    after = file.hidden_at(end)
    ends_a_line = text[end : end + 1] in ("", "\n")
    is_combining_mark = bool(after) and unicodedata.category(after[0]).startswith("M")
    if (ends_a_line or is_combining_mark) and text[end - 1] != "\n":
        real_end += len(after)
    return real_start, real_end


def _without_overlap(spans: list[Span]) -> list[Span]:
    kept = spans[:1]
    for span in spans[1:]:
        if span[0] >= kept[-1][1]:
            kept.append(span)
    return kept
