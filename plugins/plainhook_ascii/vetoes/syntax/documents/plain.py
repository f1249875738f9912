"""What can be told of a Markdown text without loading its parser."""

from collections.abc import Sequence

from plainhook import Replacement, apply_replacements
from plainhook_ascii.vetoes.syntax.rules import URL, regex

# Lines that start with a letter, end in no blank, and hold nothing that any markup is made of.
_PLAIN = r"(?:\n|[A-Za-z][^\x00-\x1f\x7f\x85\u2028\u2029*_`\[\]<&\\~|${}#@^]*+(?<! )$)*+"
_HEADING_MARK = r"^\ufeff?[ >]*+(?:#++ .*[^\x00-\x7f]|(?:=++|-++)[ \t\r]*$)"


def may_have_heading(text: str) -> bool:
    """Whether a text has an underline, or a `#` heading that is not ASCII."""
    return bool(regex(_HEADING_MARK).search(text.replace("\r", "\n")))


def stays_plain(text: str, proposed: Sequence[Replacement]) -> bool:
    """Whether a text is words and punctuation before and after, which takes no parse to tell."""
    if not _is_plain(text):
        return False
    after = apply_replacements(text, proposed)
    return _is_plain(after) and len(regex("^.").findall(after)) == len(regex("^.").findall(text))


def _is_plain(text: str) -> bool:
    return bool(regex(_PLAIN).fullmatch(text)) and not regex(URL[0]).search(text)
