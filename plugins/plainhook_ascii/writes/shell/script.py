"""A shell script with the scripts inside it, whose changed words can be written back."""

import re
from collections.abc import Iterator
from contextlib import suppress

from plainhook import apply_replacements
from plainhook_ascii.writes.shell.command import Command
from plainhook_ascii.writes.shell.reader import Reader, Unreadable
from plainhook_ascii.writes.shell.words import Expansion, Literal, Piece, Word

_READS_ALL = (["-d", ""], ["-r", "-d", ""], ["-rd", ""], ["-d", "", "-r"])
MAX_SCRIPT_DEPTH = 4


class Script:
    """The simple commands of a script, also those in substitutions. Raises `Unreadable`."""

    def __init__(self, source: str, runner: Command | None = None, depth: int = 0) -> None:
        self.source = source
        self.is_exact = True
        """False if the outer shell expands something in the script, as in `sh -c "echo $x"`."""
        if depth > MAX_SCRIPT_DEPTH:
            raise Unreadable("it is nested too deeply")
        try:
            reader = Reader(source, runner.directory_changes if runner else ())
            reader.read_commands(nested=False)
        except RecursionError:
            raise Unreadable("it is nested too deeply") from None
        self.commands = reader.commands
        self.delimiters = reader.delimiters
        """The words that end the script's heredocs."""
        self.has_indirect_output = reader.has_indirect_output
        """Whether it has a function, an array, or a group that is redirected or piped."""
        self.inner: dict[Command, Script] = {}
        """The readable scripts that its commands run."""
        for command in self.commands:
            if word := command.script_word:
                with suppress(Unreadable):
                    self.inner[command] = Script(word.value, command, depth + 1)
                    for script in self.inner[command].scripts():
                        script.is_exact &= word.is_known

    def scripts(self) -> Iterator["Script"]:
        """This script and all those inside it."""
        yield self
        for script in self.inner.values():
            yield from script.scripts()

    def exact_commands(self) -> Iterator[Command]:
        """The commands in order, with those of each exact inner script."""
        for command in self.commands if self.is_exact else ():
            yield command
            if script := self.inner.get(command):
                yield from script.exact_commands()

    def expanded(self, pieces: list[Piece]) -> list[Piece]:
        """Put in the text of each `$(printf ...)`, and of each variable that has only this use.

        An example of such a variable is in `m="text"; f "$m"`.
        """
        resolved: list[Piece] = []
        for piece in pieces:
            name = piece.variable if isinstance(piece, Expansion) else ""
            resolved += (self._only_value(name) if name else []) or [piece]
        return [
            part
            for piece in resolved
            for part in (piece.printed if isinstance(piece, Expansion) else ()) or [piece]
        ]

    def _only_value(self, name: str) -> list[Piece]:
        """A variable's text, if the script sets it once and reads it once."""
        if len(re.findall(rf"\$\{{?\W?{name}\b", self.source)) != 1:
            return []
        assignments = len(re.findall(rf"\b{name}\+?=", self.source))
        reads = [c for c in self.commands if c.program == "read" and c.words[-1].value == name]
        if assignments + len(reads) != 1:
            return []
        if reads:
            return _text_read(reads[0])
        words = (word for each in self.commands if not each.arguments for word in each.words)
        assignment = next((word for word in words if word.value.startswith(f"{name}=")), None)
        return assignment.pieces_from(len(f"{name}=")) if assignment else []

    def render(self) -> str:
        """The script with the present value of every literal."""
        for command, script in self.inner.items():
            if (word := command.script_word) and (source := script.render()) != script.source:
                word.set_value(source)
        changes = {change for word in self._words() for change in word.replacements()}
        rendered = apply_replacements(self.source, sorted(changes))
        if changes and Script(rendered)._values() != self._values():
            raise Unreadable("the rewritten command would not have the same words")
        return rendered

    def _words(self) -> Iterator[Word]:
        for command in self.commands:
            yield from filter(None, [*command.words, command.here_text])

    def _values(self) -> list[str]:
        return [word.value for word in self._words()]


def _text_read(command: Command) -> list[Piece]:
    """The text that `read -d '' name <<EOF` puts in its variable."""
    options, text = [word.value for word in command.arguments[1:-1]], command.here_text
    if not text or options not in _READS_ALL:
        return []
    if options == ["-d", ""]:
        if "\\" in text.value:
            return []
        for piece in text.pieces:
            if isinstance(piece, Literal):
                piece.loses_backslashes = True
    return text.pieces
