"""Shell words as their values, with the way to quote a changed value back into the command."""

import re
import shlex
from enum import Enum, auto
from itertools import zip_longest

import attrs

from plainhook import Replacement


class Quoting(Enum):
    """How a piece of a word is written in the command."""

    BARE = auto()
    SINGLE = auto()
    DOUBLE = auto()
    ANSI_C = auto()
    """As in `$'a\\nb'`."""
    HEREDOC = auto()
    """A body after `<<EOF`, in which `$`, backticks and backslashes are special."""
    QUOTED_HEREDOC = auto()
    """A body after `<<'EOF'`, in which nothing is special."""


# A backslash is special only before these characters, and a dollar sign is not before a space.
_SPECIAL_IN_DOUBLE = re.compile(r'\\(?=[\\$`"\n]|\Z)|\$(?![ \t\n])|[`"]')
_SPECIAL_IN_HEREDOC = re.compile(r"\\(?=[\\$`\n]|\Z)|\$(?![ \t\n])|`")
_ESCAPES = {
    Quoting.BARE: re.compile(r"\\(.)"),
    Quoting.DOUBLE: re.compile(r'\\([\\$`"])'),
    Quoting.HEREDOC: re.compile(r"\\([\\$`])"),
    Quoting.ANSI_C: re.compile(r"\\(.)"),
}
_STAND_IN = "value"
_ANSI_C_LETTERS = {"n": "\n", "t": "\t"}
_ANSI_C_SPECIAL = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\t": r"\t"})


def unquote(source: str, quoting: Quoting) -> str:
    """The value of source text that holds no expansion and none of its own quote marks."""
    if quoting is Quoting.ANSI_C:
        return _ESCAPES[quoting].sub(lambda found: _ANSI_C_LETTERS.get(found[1], found[1]), source)
    return _ESCAPES[quoting].sub(r"\1", source) if quoting in _ESCAPES else source


def quote(value: str, quoting: Quoting) -> str:
    """Source text that has this value in a place with this quoting."""
    match quoting:
        case Quoting.BARE:
            return shlex.quote(value)
        case Quoting.SINGLE:
            return value.replace("'", r"'\''")
        case Quoting.DOUBLE:
            return _SPECIAL_IN_DOUBLE.sub(r"\\\g<0>", value)
        case Quoting.ANSI_C:
            return value.translate(_ANSI_C_SPECIAL)
        case Quoting.HEREDOC:
            return _SPECIAL_IN_HEREDOC.sub(r"\\\g<0>", value)
    return value


@attrs.frozen
class Expansion:
    """A piece whose value only the shell knows, such as `$HOME`. It never changes."""

    value: str = _STAND_IN
    """What stands for the piece when the text round it is judged."""
    closed: Replacement | None = None
    """How to keep the piece from running into new text after it: `${HOME}` for `$HOME`."""
    variable: str = ""
    """The name of the variable, if the piece is no more than `$name` or `${name}`."""
    printed: tuple["Piece", ...] = ()
    """The text of a `$(printf ...)` or `$(echo ...)`, if it is plain."""
    contents: tuple["Piece", ...] = ()
    """The text of the file that a `<(cat <<EOF ...)` or `<(printf ...)` names, if it is plain."""
    unread: str = attrs.field(default="", eq=False)
    """The source of an expansion that the reader does not look into, such as `${title:-text}`."""

    @property
    def may_hide_text(self) -> bool:
        """False for ASCII that is known, such as the line break that `echo` adds."""
        return self.value == _STAND_IN or not self.value.isascii()


@attrs.define(eq=False)
class Literal:
    """Plain text, written from `start` to `end` of the command."""

    start: int
    end: int
    quoting: Quoting
    value: str
    original: str = attrs.field(default=attrs.Factory(lambda self: self.value, takes_self=True))
    is_format: bool = False
    """Whether `printf` reads the text as its format."""
    loses_backslashes: bool = False
    """Whether a `read` without `-r` takes the text in."""

    def set_text(self, text: str) -> None:
        """Change `value` so that the program gets, or `printf` prints, this text."""
        if self.is_format and text != self.original:
            text = text.replace("\\", "\\\\").replace("%", "%%")
            text = re.sub(r"\A-", r"\\055", text)  # A leading hyphen would be an option.
        self.value = text.replace("\\", "\\\\") if self.loses_backslashes else text


Piece = Literal | Expansion


@attrs.define(eq=False)
class Word:
    """One word of a command, or the body of a heredoc: `"a $b"` has two pieces."""

    pieces: list[Piece] = attrs.field(factory=list)
    may_split: bool = False
    """Whether the shell may make several words of it, as of `*.md` or an unquoted `$name`."""

    @property
    def value(self) -> str:
        """The word without its quoting, and with a stand-in for each expansion."""
        return "".join(piece.value for piece in self.pieces)

    @property
    def is_known(self) -> bool:
        """Whether `value` is exactly what the program receives."""
        return not self.may_split and all(isinstance(each, Literal) for each in self.pieces)

    def marked_value(self, marker: str) -> str:
        """The word without its quoting, and with a marker for each expansion."""
        return "".join(each.value if isinstance(each, Literal) else marker for each in self.pieces)

    def set_value(self, text: str, marker: str = "\0") -> None:
        """Share out a changed `marked_value` among the literals."""
        runs: list[list[Literal]] = [[]]
        for piece in self.pieces:
            if isinstance(piece, Expansion):
                runs.append([])
            else:
                runs[-1].append(piece)
        for run, part in zip(runs, text.split(marker, len(runs) - 1), strict=True):
            _share_out(part, run)

    def pieces_from(self, start: int) -> list[Piece]:
        """The pieces from a position in `value` on, such as after the `-m` of `-mtext`.

        A literal is cut in two there if need be. The text before the cut must hold no escape.
        """
        for index, piece in enumerate(self.pieces):
            if start <= 0:
                return self.pieces[index:]
            if start < len(piece.value) and isinstance(piece, Literal):
                cut = piece.start + start
                self.pieces[index : index + 1] = [
                    Literal(piece.start, cut, piece.quoting, piece.value[:start]),
                    Literal(cut, piece.end, piece.quoting, piece.value[start:]),
                ]
                return self.pieces[index + 1 :]
            start -= len(piece.value)
        return []

    def replacements(self) -> list[Replacement]:
        """The changes to the command that give each literal its present `value`."""
        changes = []
        for previous, piece in zip([None, *self.pieces], self.pieces, strict=False):
            if isinstance(piece, Literal) and piece.value != piece.original:
                starts_otherwise = piece.value[:1] != piece.original[:1]
                if starts_otherwise and isinstance(previous, Expansion) and previous.closed:
                    changes.append(previous.closed)
                source = quote(piece.value, piece.quoting)
                changes.append(Replacement(piece.start, piece.end, source))
        return changes


def _share_out(text: str, pieces: list[Literal]) -> None:
    """Cut a text into one part for each piece, as near as may be to where it was cut before.

    Any cuts give the same value, except in `<<-EOF`, whose pieces must stay whole lines.
    """
    start = 0
    for piece, following in zip_longest(pieces, pieces[1:]):
        if following is None:
            end = len(text)
        elif text.startswith(piece.value, start):
            end = start + len(piece.value)
        elif piece.value.endswith("\n"):
            end = text.find("\n", start) + 1 or len(text)
        else:
            end = max(text.find(following.value, start), start)
        piece.value, start = text[start:end], end
