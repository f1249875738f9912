"""Leaves other languages their own punctuation: in their files, and on their lines elsewhere."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from plainhook import Context, FileReview, Replacement, hookimpl
from plainhook.files import relative_path
from plainhook_ascii.vetoes import syntax

# Languages that software is translated into. `lang/go/` and `i18n/ui.tsx` hold no translations.
_LANGUAGE_CODES = (
    "af am ar az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi"
    " hr hu hy id ig is it iw ja jp jv ka kk km kn ko ku ky lb lo lt lv mk ml mn mr ms mt my nb ne"
    " nl nn no oc or pa pl ps pt ro ru si sk sl so sq sr sv sw ta te tg th tk tl tr tt ua ug uk ur"
    " uz vi xh yo zh cn tw zu fil"
)
_TRANSLATION_FOLDER = r"/(?:_?locales?|locali[sz]ations?|i18n|l10n|langs?|translations?)(/.*)"
_LOCALE = r"[/._-]([a-z]{2,3})(?=(?:[-_][a-z\d]{2,4}){0,2}[/.])"  # `/fr/`, `.pt-br.`
_TRANSLATION_FILE = (
    r"\.lproj/|/res/values-[a-z]{2}(?:-[^/]+)?/"
    r"|\.(?:pot?|xlf|xliff|arb|strings|stringsdict|xcstrings)$"
)
# Spanish inverted marks, German low quotes, and French spacing inside guillemets or before `!`.
_NON_ENGLISH_MARK = r"[\xa1\xbf\u201e]|\xab[\xa0\u202f]|[\xa0\u202f][!?;\xbb]"
_WORD = r"[^\W\d_]+"
_LATIN = r"[A-Za-z\xc0-\u02ff\u1e00-\u1eff]+"
# At most two Greek letters without accents, alone or on a unit or a variable.
_SYMBOL = r"[A-Za-z]*[\u0391-\u03a9\u03b1-\u03c9\u03d1\u03d5\u03f5]{1,2}[A-Za-z]*"
# What looks like another language and is not: a name's particles, loanwords, and blank letters.
_NEUTRAL = (
    r"\b(?:de l(?:a|os)|v[ao]n de[nr]|della|di|du|el) (?=[A-Z])|\u1160"
    r"|\b(?:caf\xe9|na\xefve(?:ly|t\xe9|ty)?|r\xe9sum\xe9|fa\xe7ade|clich\xe9|d\xe9j\xe0 vu"
    r"|voil\xe0|\xe0 la|vis-\xe0-vis|d\xe9cor|prot\xe9g\xe9|fianc\xe9e?|jalape\xf1o|pi\xf1ata)s?\b"
)

# Common words that the other side does not have too, as Polish has `to`.
_COMMON_WORDS = {
    "English": "the of and with this that are you your it be will have has which can there they"
    " should from not but when what were would its than then only into said",
    "French": "le la les une des du est et pour dans que qui pas vous nous avec sur ce cette sont",
    "German": "der das und ist nicht ein eine mit auf den dem wird sie zu auch oder ich wir",
    "Spanish and Portuguese": "el los las una por para como pero es uma",
    "Italian and Dutch": "il gli che di della sono het een niet voor zijn",
    "Nordic, Polish and Indonesian": "och att som ikke og nie yang dan untuk",
}
_ENGLISH = frozenset(_COMMON_WORDS["English"].split())
_NON_ENGLISH = frozenset(" ".join(_COMMON_WORDS.values()).split()) - _ENGLISH
_NON_ENGLISH_BYTES = frozenset(word.encode() for word in _NON_ENGLISH)
# Makes ASCII letters lower case, and any other byte a space.
_WORD_BYTES = re.sub(rb"[^a-z]", b" ", bytes(range(256)).lower())
_ASCII_BYTES = bytes(range(128))
MAX_CACHED_PATHS = 256
MAX_SAMPLE_LENGTH = 30_000  # Characters that tell a file's language.
MIN_NON_ENGLISH_SHARE = 0.1  # Of a file's words. Less is a quotation or a test's input.


class _WordCount(NamedTuple):
    words: int
    english: int
    non_english: int
    """Common words of other languages, words with accents that are not names, other scripts."""
    other_script: bool

    @property
    def is_non_english(self) -> bool:
        return self.non_english > max(1, self.english, MIN_NON_ENGLISH_SHARE * self.words)


class KeepTranslations:
    """Vetoes replacements in translation files, and in text that is not English."""

    order = 400
    project_options = ()

    def __init__(self, context: Context) -> None:
        self._root = context.root

    @hookimpl
    def review_file_change(self, event: FileReview) -> None:
        """Go by the file's path, then by its whole text, then by each line."""
        text = event.change.after
        # Tags carry hidden text, and belong to no language.
        proposed = [each for each in event.replacements if not _is_tag(text, each.start)]
        if _holds_translations(self._root, event.change.path):
            event.veto(proposed, "the file holds translations")
            return
        if _is_non_english_text(text[:MAX_SAMPLE_LENGTH]):
            kept, reason = proposed, "the text is in another language"
        else:
            kept = list(_on_non_english_lines(text, proposed, 0, len(text)))
            reason = "the line is in another language"
        if kept and not event.change.fragment:
            english = _in_english_comments(event.change.path, text, kept)
            kept = [each for each in kept if each not in english]
        event.veto(kept, reason)

    review_reply = review_file_change


def _in_english_comments(
    path: Path, text: str, replacements: list[Replacement]
) -> set[Replacement]:
    """Comments are judged without the code, since an English one may stand by a Russian string."""
    spans = syntax.comment_spans(path, text)
    all_comments = "\n".join(text[start:end] for start, end in spans)
    if _is_non_english_text(all_comments[:MAX_SAMPLE_LENGTH]):
        return set()
    starts, english = [each.start for each in replacements], set[Replacement]()
    for start, end in spans:
        inside = replacements[bisect_left(starts, start) : bisect_left(starts, end)]
        english |= set(inside).difference(_on_non_english_lines(text, inside, start, end))
    return english


def _is_tag(text: str, position: int) -> bool:
    return "\U000e0001" <= text[position : position + 1] <= "\U000e007f"


@lru_cache(MAX_CACHED_PATHS)  # Every reply has the same path, and most files are written again.
def _holds_translations(root: Path, file: Path) -> bool:
    """As `locales/pt-BR/app.json`, `lang/app.de.txt` and `fr.po` do."""
    path = f"/{relative_path(root, file).as_posix().lower()}"
    below = re.search(_TRANSLATION_FOLDER, path)
    has_locale = below and set(re.findall(_LOCALE, below[1])) & set(_LANGUAGE_CODES.split())
    return bool(has_locale or re.search(_TRANSLATION_FILE, path))


def _rough_count(text: str) -> tuple[int, int]:
    """The ASCII words, and at most how many words are not English. It clears most texts quickly."""
    encoded = text.encode(errors="replace")
    words = encoded.translate(_WORD_BYTES).split()
    non_ascii = encoded.translate(None, _ASCII_BYTES).decode()
    # A combining accent counts with the letter that it makes.
    letters = sum(unicodedata.category(each)[0] in "LM" for each in non_ascii)
    return len(words), letters + sum(map(_NON_ENGLISH_BYTES.__contains__, words))


@lru_cache(maxsize=2)  # A review asks again after each veto, of the text and of its comments.
def _is_non_english_text(text: str) -> bool:
    words, at_most = _rough_count(text)
    return at_most > max(1, MIN_NON_ENGLISH_SHARE * words) and _count(_words(text)).is_non_english


def _on_non_english_lines(
    text: str, replacements: list[Replacement], first: int, last: int
) -> Iterator[Replacement]:
    """Only the text from `first` to `last` counts."""
    end, non_english = 0, False
    for replacement in replacements:
        if replacement.start >= end:
            start = text.rfind("\n", first, replacement.start) + 1 or first
            end = text.find("\n", replacement.start, last) + 1 or last
            non_english = _is_non_english_line(text[start : min(end, start + MAX_SAMPLE_LENGTH)])
        if non_english:
            yield replacement


def _is_non_english_line(line: str) -> bool:
    """A line has few words, so beside an accent one that is not English will do."""
    if re.search(_NON_ENGLISH_MARK, line):
        return True
    _, at_most = _rough_count(line)
    if not at_most:
        return False
    words = _words(line)
    count, has_accent = _count(words), not all(map(str.isascii, words))
    is_non_english = count.is_non_english or (has_accent and count.non_english > count.english)
    return is_non_english or count.other_script


def _words(text: str) -> list[str]:
    # Signs that Unicode counts as letters, such as the information sign, become ASCII here.
    return re.findall(_WORD, re.sub(_NEUTRAL, "", unicodedata.normalize("NFKC", text)))


def _count(words: list[str]) -> _WordCount:
    lowered = [word.lower() for word in words]
    unusual = [word for word in words if not word.isascii() and not re.fullmatch(_SYMBOL, word)]
    other_script = [word for word in unusual if not re.fullmatch(_LATIN, word)]
    accented = [word for word in unusual if word[0].islower() and re.fullmatch(_LATIN, word)]
    common = [word for word in lowered if word in _NON_ENGLISH]
    # One of them may be a name in code, such as `el`, so they count only if they vary.
    non_english = len(other_script) + len(accented) + min(len(common), len(set(common)) ** 2)
    english = sum(word in _ENGLISH for word in lowered)
    return _WordCount(len(words), english, non_english, bool(other_script))
