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
    from plainhook_ascii.syntax.language import Purpose
    from plainhook_ascii.syntax.names import language_of, language_of_fragment
    from plainhook_ascii.syntax.review import review
    from plainhook_ascii.syntax.rules import LAYOUT

    change = event.change
    path, text = change.path, change.after
    language = language_of_fragment(path) if change.fragment else language_of(path, text)
    purpose = Purpose(change.safe_only, change.existing, change.fragment)
    verdicts = review(text, event.replacements, language, purpose)
    vetoed: defaultdict[str, list[Replacement]] = defaultdict(list)
    adjusted = {}
    for replacement, verdict in zip(event.replacements, verdicts, strict=True):
        if isinstance(verdict, Replacement):
            adjusted[replacement] = verdict
        elif verdict:
            vetoed[verdict].append(replacement)
    for reason, replacements in vetoed.items():
        event.veto(replacements, reason)
    if adjusted:
        event.adjust(adjusted, LAYOUT)


review_reply = review_file_change


def objections(path: Path, text: str, proposed: Sequence[Replacement]) -> list[str]:
    """For each replacement in a file, the reason against it, or an empty string."""
    from plainhook_ascii.syntax.language import Purpose
    from plainhook_ascii.syntax.names import language_of
    from plainhook_ascii.syntax.review import review
    from plainhook_ascii.syntax.rules import LAYOUT

    verdicts = review(text, proposed, language_of(path, text), Purpose())
    return [v if isinstance(v, str) else LAYOUT for v in verdicts]


@lru_cache(maxsize=2)  # Each step of restoring asks about the same text.
def parses(path: Path, text: str) -> bool:
    """Whether a file's parser finds no error in its text. True if it has no parser."""
    from plainhook_ascii.syntax.names import language_of

    pieces = language_of(path, text).lex(text.removeprefix(BOM))
    return all(kind != "error" for _, _, kind in pieces)


def string_spans(path: Path, text: str) -> list[tuple[int, int]]:
    """Where the contents of a file's string literals are, in order and without overlap.

    Delimiters are left out, and so is code inside a string: `f"a {b} c"` gives two spans.
    Docstrings, heredocs and unquoted config values count. A document has none.
    """
    from plainhook_ascii.syntax.names import language_of
    from plainhook_ascii.syntax.survey import Survey

    body = text.removeprefix(BOM)
    shift = len(text) - len(body)
    survey = Survey(body, language_of(path, text), thorough=True)
    return [(start + shift, end + shift) for start, end in survey.string_spans()]
