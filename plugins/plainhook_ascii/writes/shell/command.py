"""A simple command of a shell script, and what its words say of its program and its input."""

import re

import attrs

from plainhook_ascii.writes.shell.words import Expansion, Word

# What may stand before the program: a keyword, a wrapper, `timeout`'s duration or an assignment.
_LEADING_WORD = re.compile(
    r"(?:[!{]|if|then|elif|else|while|until|do|time|command|env|exec|nice|sudo|timeout|\d+[smh]?)\Z"
    r"|[A-Za-z_]\w*="
)
# A wrapper's options without a value, and with one: `sudo -E -u www tee`.
_WRAPPER_SWITCHES = ("-E", "-H", "-n", "--")
_WRAPPER_OPTIONS = ("-u", "-g")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")

LINE_BREAK = Expansion("\n")
"""What the shell adds to a here-string."""


@attrs.define(eq=False)
class Command:
    """A simple command, such as `FOO=1 cat >> log <<EOF`."""

    directory_changes: tuple["Command", ...]
    """The `cd` commands that are in force when this command runs."""
    piped_from: "Command | None" = None
    words: list[Word] = attrs.field(factory=list)
    here_text: Word | None = None
    """The heredoc or here-string that is the command's standard input."""
    output: tuple[str, Word] | None = None
    """Where standard output is redirected, such as `>>` and the file's name."""
    is_substituted: bool = False
    """Whether the command stands inside `$(...)` or `<(...)`."""

    @property
    def arguments(self) -> list[Word]:
        """The program and its arguments, without the keywords and assignments before them."""
        for index, word in enumerate(self.words):
            previous = self.words[index - 1].value if index else ""
            is_option = previous and word.value in _WRAPPER_SWITCHES + _WRAPPER_OPTIONS
            if not (_LEADING_WORD.match(word.value) or is_option or previous in _WRAPPER_OPTIONS):
                return self.words[index:]
        return []

    @property
    def program(self) -> str:
        """The program's name without its folder."""
        arguments = self.arguments
        return arguments[0].value.rpartition("/")[2] if arguments else ""

    @property
    def input_text(self) -> Word | None:
        """The command's standard input if the script holds it, also through `cat <<EOF |`."""
        source = self.piped_from
        return self.here_text or (source.printed_text if source and not source.output else None)

    @property
    def printed_text(self) -> Word | None:
        """For a `cat` that only copies its standard input, that text."""
        operands = [word.value for word in self.arguments[1:]]
        return self.input_text if self.program == "cat" and operands in ([], ["-"]) else None

    @property
    def input_word(self) -> Word | None:
        """As `input_text`, without the line break that the shell adds to a here-string."""
        text = self.input_text
        return text and Word([piece for piece in text.pieces if piece is not LINE_BREAK])

    @property
    def script_word(self) -> Word | None:
        """The script that the command runs, as in `bash -lc '...'`, `sh <<EOF` or `eval '...'`."""
        operands = iter(self.arguments[1:])
        if self.program == "eval" and len(self.arguments) == 2:
            return next(operands)
        if self.program not in _SHELLS:
            return None
        runs_operand = False
        for word in operands:
            if not word.value.startswith(("-", "+")):
                return word if runs_operand else None
            if not word.value.startswith("--"):
                runs_operand |= "c" in word.value
                if word.value.endswith(("o", "O")):  # As in `-euo pipefail`.
                    next(operands, None)
        return None if runs_operand else self.input_word
