"""Vetoes the substitutions that would change how a file parses or what it does.

`names` tells the language, `survey` cuts the file into stretches, each with a `rules.Rule`, and
`review` applies them. They load at first use, since most writes are ASCII and never need them.
"""

from collections import defaultdict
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


def parses(path: Path, text: str) -> bool:
    """Whether a file's parser finds no error in its text. True if it has no parser."""
    from plainhook_ascii.syntax.names import language_of

    pieces = language_of(path, text).lex(text.removeprefix(BOM))
    return all(kind != "error" for _, _, kind in pieces)
