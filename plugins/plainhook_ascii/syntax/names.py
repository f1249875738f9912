"""Tells a file's language from its name or its first line."""

from pathlib import PurePath

from plainhook_ascii.syntax import catalog, documents, formats
from plainhook_ascii.syntax.language import Language
from plainhook_ascii.syntax.rules import regex

_LANGUAGES = {
    name: language
    for language, names in (catalog.NAMES | documents.NAMES).items()
    for name in names.split()
}
_SHEBANG = r"\ufeff?#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+|\w+=\S*[ \t]+)*)?([A-Za-z-]*)"


def language_of(path: PurePath, text: str) -> Language:
    name = regex(r"\Arequirements[\w.-]*(?=\.txt\Z)").sub("requirements", path.name.lower())
    _, dot, extension = name.rpartition(".")
    if language := _LANGUAGES.get(name) or (dot and _LANGUAGES.get(dot + extension)):
        return language
    if shebang := regex(_SHEBANG).match(text):
        return _LANGUAGES.get(f"!{shebang[1].lower()}", formats.UNKNOWN)
    stem = name[:1] + regex(r"[.-].*").sub("", name[1:])
    return _LANGUAGES.get(f"{stem}.*", formats.UNKNOWN)


def language_of_fragment(path: PurePath) -> Language:
    """For part of a file, which may begin anywhere, even inside a string."""
    language = language_of(path, "")
    return language if language in documents.FRAGMENTS else formats.UNKNOWN
