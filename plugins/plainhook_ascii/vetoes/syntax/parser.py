"""Parses code with ast-grep, where that is installed and the text is not too much for it."""

import re
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_TOKENS = 500_000
"""A syntax tree takes up to 450 bytes for each token. Ordinary source has this many in 2 MB."""

# Turns each byte of a word into `w`, a blank into a space, and any other byte into a dot.
_WORDS_MARKED = re.sub(rb"[\w\x80-\xff]", b"w", bytes(range(256)).replace(b"\t", b" "))
_BYTE_CLASSES = re.sub(rb"[^w ]", b".", _WORDS_MARKED)


@cache
def is_installed() -> bool:
    """Whether ast-grep is there. It has no wheel for some platforms."""
    return find_spec("ast_grep_py") is not None


def parse(text: str, grammar: str) -> "SgNode | None":
    """The root of a text's syntax tree. None without ast-grep, or over `MAX_TOKENS`."""
    if not is_installed() or not fits(text):
        return None
    from ast_grep_py import SgRoot

    # A lone surrogate becomes one question mark, so positions hold.
    return SgRoot(text.encode(errors="replace").decode(), grammar).root()


def fits(text: str) -> bool:
    """Whether a text has at most `MAX_TOKENS` words, marks and line ends, also in its strings."""
    if len(text) <= MAX_TOKENS:
        return True
    classes = text.encode(errors="replace").translate(_BYTE_CLASSES)
    return classes.count(b".") + classes.replace(b".", b" ").count(b"w ") <= MAX_TOKENS
