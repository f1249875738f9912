"""Leaves other languages their own punctuation: in translation files, and on lines of theirs."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from plainhook import Context, FileReview, Replacement, hookimpl

_TRANSLATION_PATH = re.compile(
    r"(?:^|/)(?:_?locales?|locali[sz]ations?|i18n|l10n|langs?|translations?|[^/]+\.lproj)/"
    r"|(?:^|/)res/values-[a-z]{2}(?:-[^/]+)?/"
    r"|\.(?:pot?|xlf|xliff|arb|strings|stringsdict|xcstrings)$",
    re.IGNORECASE,
)
_FOREIGN_MARK = re.compile(r"[\xa1\xbf\u201e]|\xab[\xa0\u202f]")
_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile(r"[A-Za-z\xc0-\u02ff\u1e00-\u1eff]+")
# At most two Greek letters without accents, alone or on a unit or a variable.
_SYMBOL = re.compile(r"[A-Za-z]*[\u0391-\u03a9\u03b1-\u03c9\u03d1\u03d5\u03f5]{1,2}[A-Za-z]*")
_ONLY_ENGLISH = re.compile(r"\b(?:the|and|with|that|this|from|which|you|thanks) ", re.IGNORECASE)
_OFTEN_ENGLISH = re.compile(r"\b(?:to|of|by|is|for) ", re.IGNORECASE)
_MOST_LOANWORDS = 2
_TAG = re.compile(r"[\U000e0001-\U000e007f]")


class KeepTranslations:
    order = 400
    project_options = ()

    def __init__(self, context: Context) -> None:
        self._root = context.root

    @hookimpl
    def review_file_change(self, event: FileReview) -> None:
        text = event.change.after
        # Tags carry hidden text, and belong to no language.
        proposed = [r for r in event.replacements if not _TAG.match(text, r.start)]
        if self._holds_translations(event.change.path):
            event.veto(proposed, "the file holds translations")
        else:
            event.veto(_on_foreign_lines(text, proposed), "the line is in another language")

    review_reply = review_file_change

    def _holds_translations(self, path: Path) -> bool:
        # The folders above the project say nothing about its files.
        if path.is_relative_to(self._root):
            path = path.relative_to(self._root)
        return bool(_TRANSLATION_PATH.search(path.as_posix()))


def _on_foreign_lines(text: str, replacements: list[Replacement]) -> Iterator[Replacement]:
    end, foreign = 0, False
    for replacement in replacements:
        if replacement.start >= end:
            start = text.rfind("\n", 0, replacement.start) + 1
            end = text.find("\n", replacement.start) + 1 or len(text)
            foreign = _is_foreign(text[start:end])
        if foreign:
            yield replacement


def _is_foreign(line: str) -> bool:
    """Whether a line has non-ASCII letters that are not symbols, names or loanwords in English."""
    if _FOREIGN_MARK.search(line):
        return True
    # Signs that Unicode counts as letters, such as the information sign, become ASCII here.
    words = _WORD.findall(unicodedata.normalize("NFKC", line))
    unusual = [word for word in words if not word.isascii() and not _SYMBOL.fullmatch(word)]
    if not unusual:
        return False
    if not all(_LATIN.fullmatch(word) for word in unusual):
        return True
    lower_case = sum(not word[0].isupper() for word in unusual)
    if _ONLY_ENGLISH.search(line):
        return lower_case > _MOST_LOANWORDS
    only_names = not lower_case and unusual[0] != words[0]
    return not (only_names and _OFTEN_ENGLISH.search(line))
