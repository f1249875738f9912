"""Vetoes the substitutions that would change how a file parses or what it does.

`names` tells the language, `survey` cuts the file into stretches, each with a `rules.Rule`, and
`review` applies them. They load at first use, since most writes are ASCII and never need them.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from plainhook import FileReview, Replacement, hookimpl
from plainhook_ascii.text_files import BOM

order = 400
project_options = ()


@hookimpl
def review_file_change(event: FileReview) -> None:
    from plainhook_ascii.syntax.names import language_of, language_of_fragment
    from plainhook_ascii.syntax.review import review

    path, text = event.change.path, event.change.after
    language = language_of_fragment(path) if event.change.fragment else language_of(path, text)
    reasons = review(text, event.replacements, language)
    vetoed: defaultdict[str, list[Replacement]] = defaultdict(list)
    for replacement, reason in zip(event.replacements, reasons, strict=True):
        if reason:
            vetoed[reason].append(replacement)
    for reason, replacements in vetoed.items():
        event.veto(replacements, reason)


def objections(path: Path, text: str, proposed: Sequence[Replacement]) -> list[str]:
    """For each replacement in a file, the reason against it, or an empty string."""
    from plainhook_ascii.syntax.names import language_of
    from plainhook_ascii.syntax.review import review

    return review(text, proposed, language_of(path, text))


@lru_cache(maxsize=2)  # Each step of restoring asks about the same text.
def parses(path: Path, text: str) -> bool:
    """Whether a file's parser finds no error in its text. True if it has no parser."""
    from plainhook_ascii.syntax.names import language_of

    pieces = language_of(path, text).lex(text.removeprefix(BOM))
    return all(kind != "error" for _, _, kind in pieces)
