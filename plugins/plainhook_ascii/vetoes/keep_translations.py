"""Leaves other languages their own punctuation: in their files, and on their lines elsewhere."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from plainhook import Context, FileReview, Replacement, hookimpl
from plainhook_ascii import _files as files

_LOCALE = r"[a-z]{2}(?:[-_][a-z]{2,4})?"
_TRANSLATION_PATH = re.compile(
    r"(?:^|/)(?:_?locales?|locali[sz]ations?|i18n|l10n|langs?|translations?)/"
    rf"(?:.*[/._-])?{_LOCALE}[/.]"
    r"|\.lproj/|(?:^|/)res/values-[a-z]{2}(?:-[^/]+)?/"
    r"|\.(?:pot?|xlf|xliff|arb|strings|stringsdict|xcstrings)$",
    re.IGNORECASE,
)
_FOREIGN_MARK = re.compile(r"[\xa1\xbf\u201e]|\xab[\xa0\u202f]|[\xa0\u202f][!?;\xbb]")
_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile(r"[A-Za-z\xc0-\u02ff\u1e00-\u1eff]+")
# At most two Greek letters without accents, alone or on a unit or a variable.
_SYMBOL = re.compile(r"[A-Za-z]*[\u0391-\u03a9\u03b1-\u03c9\u03d1\u03d5\u03f5]{1,2}[A-Za-z]*")
_TAG = re.compile(r"[\U000e0001-\U000e007f]")

# Common words that the other side does not have too, as Polish has `to`.
_ENGLISH = re.compile(
    r"the|of|and|with|this|that|are|you|your|it|be|will|have|has|which|can|there|they|should"
)
_FOREIGN = re.compile(
    r"le|la|les|une|des|du|est|et|pour|dans|que|qui|pas|vous|nous|avec|sur|ce|cette|sont"  # French
    r"|der|das|und|ist|nicht|ein|eine|mit|auf|den|dem|wird|sie|zu|auch|oder|ich|wir"  # German
    r"|el|los|las|una|por|para|como|pero|es|uma"  # Spanish and Portuguese
    r"|il|gli|che|di|della|sono|het|een|niet|voor|zijn"  # Italian and Dutch
    r"|och|att|som|ikke|og|nie|yang|dan|untuk"  # Nordic languages, Polish and Indonesian
)
_SAMPLE = 100_000  # Characters that tell a file's language.
_FOREIGN_SHARE = 0.1  # Of a file's words. Less is a quotation or a test's input.


class _Count(NamedTuple):
    words: int
    english: int
    foreign: int
    """Common words of other languages, words with accents that are not names, other scripts."""
    other_script: bool

    @property
    def is_foreign(self) -> bool:
        return self.foreign > max(1, self.english, _FOREIGN_SHARE * self.words)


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
        if _TRANSLATION_PATH.search(files.within(self._root, event.change.path).as_posix()):
            event.veto(proposed, "the file holds translations")
        elif _count(text[:_SAMPLE]).is_foreign:
            event.veto(proposed, "the text is in another language")
        else:
            event.veto(_on_foreign_lines(text, proposed), "the line is in another language")

    review_reply = review_file_change


def _on_foreign_lines(text: str, replacements: list[Replacement]) -> Iterator[Replacement]:
    end, foreign = 0, False
    for replacement in replacements:
        if replacement.start >= end:
            start = text.rfind("\n", 0, replacement.start) + 1
            end = text.find("\n", replacement.start) + 1 or len(text)
            foreign = _is_foreign_line(text[start:end])
        if foreign:
            yield replacement


def _is_foreign_line(line: str) -> bool:
    """A line has few words, so beside an accent one that is not English will do."""
    count = _count(line)
    has_accent = not all(map(str.isascii, _WORD.findall(unicodedata.normalize("NFKC", line))))
    is_foreign = count.is_foreign or (has_accent and count.foreign > count.english)
    return is_foreign or count.other_script or bool(_FOREIGN_MARK.search(line))


def _count(text: str) -> _Count:
    # Signs that Unicode counts as letters, such as the information sign, become ASCII here.
    words = _WORD.findall(unicodedata.normalize("NFKC", text))
    lowered = [word.lower() for word in words]
    unusual = [word for word in words if not word.isascii() and not _SYMBOL.fullmatch(word)]
    other_script = [word for word in unusual if not _LATIN.fullmatch(word)]
    accented = [word for word in unusual if word[0].islower() and _LATIN.fullmatch(word)]
    common = [word for word in lowered if _FOREIGN.fullmatch(word)]
    # One of them may be a name in code, such as `el`, so they count only if they vary.
    foreign = len(other_script) + len(accented) + min(len(common), len(set(common)) ** 2)
    english = sum(bool(_ENGLISH.fullmatch(word)) for word in lowered)
    return _Count(len(words), english, foreign, bool(other_script))
