"""Tells a file's language from its name or its first line."""

from pathlib import PurePath

from plainhook_ascii.vetoes.syntax import catalog, documents, formats, highlighted
from plainhook_ascii.vetoes.syntax.language import Language
from plainhook_ascii.vetoes.syntax.rules import prefix, regex

_LANGUAGES = {
    name: language
    for language, names in (catalog.NAMES | documents.NAMES).items()
    for name in names.split()
}
_SHEBANG = r"\ufeff?#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+|\w+=\S*[ \t]+)*)?([A-Za-z-]*)"


def language_of(path: PurePath, text: str) -> Language:
    """By the whole name, extension, shebang line, Pygments' names and then stem, in that order."""
    name = regex(r"\Arequirements[\w.-]*(?=\.txt\Z)").sub("requirements", path.name.lower())
    _, dot, extension = name.rpartition(".")
    if language := _LANGUAGES.get(name) or (dot and _LANGUAGES.get(dot + extension)):
        return language
    if shebang := regex(_SHEBANG).match(text):
        return _LANGUAGES.get(f"!{shebang[1].lower()}") or highlighted.for_file(name)
    stem = prefix(r".[^.-]*", name)  # `dockerfile` of `dockerfile.dev`, `.env` of `.env.local`
    if (language := highlighted.for_file(name)) is not formats.UNKNOWN:
        return language
    return _LANGUAGES.get(f"{stem}.*", formats.UNKNOWN)


def language_of_fragment(path: PurePath) -> Language:
    """The language for part of a file, which may begin anywhere, even inside a string."""
    language = language_of(path, "")
    if language in documents.NAMES.keys() - {documents.NOTEBOOK}:
        return documents.FRAGMENT
    return language if language is formats.UNKNOWN else formats.FRAGMENT
