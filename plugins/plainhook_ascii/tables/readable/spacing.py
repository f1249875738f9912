"""Tells where words begin and end, through the quotes, brackets and emphasis around them."""

import re

_WORD = r"(?:[^\W_]|[^\s\x00-\x7f\u2018-\u201f\ufeff])"
_QUOTE = r"""["'\u2019\u201d]"""
_END = rf"{_WORD}(?:\(\)|[)\]}}%*_`+#.!?])*{_QUOTE}?[)*.,:;!?]*\Z"
_START = rf"""[(\[{{*_`"'\u2018\u201c$#@~./-]{{0,4}}{_WORD}"""
# In code these look like the end of a word, but text begins after them: f" and \n.
_OPENING = r"""(?:\b[bfruBFLRU]{1,2}["']|\\[nrt])\Z"""
MAX_CONTEXT = 8


def word_ends_at(line: str, position: int) -> bool:
    """Whether a word ends just before `position`, as in `done`, `**done**` or `run()`."""
    span = max(0, position - MAX_CONTEXT), position
    looks_like_end = re.compile(_END).search(line, *span)
    return bool(looks_like_end and not re.compile(_OPENING).search(line, *span))


def word_starts_at(line: str, position: int) -> bool:
    """Whether a word starts at `position`, as in `done`, `(done` or `$HOME`."""
    return bool(re.compile(_START).match(line, position))
