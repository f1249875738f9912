"""Marks in a filled replacement, around the parts that must each parse as a whole.

They are surrogates, which no file's text can hold, and so survive re-indenting and nesting.
"""

import re

NODE, RUN, END = "\ud800", "\ud801", "\ud802"
"""`NODE` opens a capture of one node, and `RUN` a replacement, which may be several."""
ANY = re.compile(f"[{NODE}{RUN}{END}]")


def unmarked(text: str) -> str:
    """The text without its marks."""
    return ANY.sub("", text)
