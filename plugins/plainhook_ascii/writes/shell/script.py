"""Reads a POSIX shell script into simple commands, and writes changed words back.

It follows quoting, substitutions, heredocs, pipes and `cd`, and gives up on the rest rather than
guess. The bash grammar of ast-grep would not do: it misreads heredocs, and may not be installed.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

import attrs

from plainhook import Replacement, apply_replacements
from plainhook_ascii.writes.shell.printing import printed_pieces
from plainhook_ascii.writes.shell.words import Expansion, Literal, Piece, Quoting, Word, unquote

_BLANKS_AND_COMMENT = re.compile(r"(?:[ \t]|\\\n)*+(?:#[^\n]*)?")
_SEPARATOR = re.compile(r"&&|\|\||\|&|[;&|\n()]")
_REDIRECTION = re.compile(r"(\d*)(<<<|<<-|<<|<[&>]|>[&|>]|&>>?|[<>](?!\())")
_ARITHMETIC = re.compile(r"\(\((?:[^()'\"`\\]|\([^()'\"`\\]*+\))*+\)\)")
_VARIABLE = re.compile(r"\$(\{)?(?P<name>[A-Za-z_]\w*+)(?(1)\})", re.ASCII)
_OTHER_EXPANSION = re.compile(
    rf"""\$[0-9@*\#?$!-] | \${_ARITHMETIC.pattern} | \$\[[^][]*\] | `(?:[^`\\]|\\.)*+`
       | \$\{{ (?: [^{{}}'"`\\(] | \{{\w+\}} | "[^"{{}}'`\\(]*+" )*+ \}}""",
    re.VERBOSE | re.DOTALL,
)
_PLAIN_DOLLAR = r"\$(?![A-Za-z0-9_@*#?$!({[-]|\\\n)"
_BARE_TEXT = re.compile(rf"""(?:[^ \t\n;&|<>()'"\\$`]++|\\.|{_PLAIN_DOLLAR}(?!['"]))++""")
_DOUBLE_TEXT = re.compile(rf'(?:[^"\\$`]++|\\.|{_PLAIN_DOLLAR})++')
_HEREDOC_TEXT = re.compile(rf"(?:[^\n\\$`]++|\\.|{_PLAIN_DOLLAR})++\n?|\n")
_ANSI_C_TEXT = re.compile(r"""(?:[^'\\]++|\\[nt\\'"])++""")
_ANSI_C_CODE = re.compile(r"\\(?:[0-7]{1,3}|[xuU][0-9a-fA-F]{1,8}|c[^'\\]|.)", re.DOTALL)
_PATTERN = re.compile(r"[*?[{]|^~(?!/)")
_TABS = re.compile(r"\t*")
_LINE = re.compile(r"[^\n]*+")
_CONTINUED_LINE = re.compile(r"(?:[^\n\\]++|\\.)*+", re.DOTALL)
# What may stand before the program: a keyword, a wrapper, `timeout`'s duration or an assignment.
_LEADING_WORD = re.compile(
    r"(?:[!{]|if|then|elif|else|while|until|do|time|command|env|exec|nice|sudo|timeout|\d+[smh]?)\Z"
    r"|[A-Za-z_]\w*="
)
# A wrapper's options without a value, and with one: `sudo -E -u www tee`.
_WRAPPER_SWITCHES = ("-E", "-H", "-n", "--")
_WRAPPER_OPTIONS = ("-u", "-g")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_GROUP_ENDS = ("", "}", "done", "fi", "esac")  # After `)`, a command has no program.
_READS_ALL = (["-d", ""], ["-r", "-d", ""], ["-rd", ""], ["-d", "", "-r"])
_LINE_BREAK = Expansion("\n")
MAX_SCRIPT_DEPTH = 4


class Unreadable(Exception):
    """The script is malformed, or uses syntax that this reader does not follow."""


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
        return text and Word([piece for piece in text.pieces if piece is not _LINE_BREAK])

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


class Script:
    """The simple commands of a script, also those in substitutions. Raises `Unreadable`."""

    def __init__(self, source: str, runner: Command | None = None, depth: int = 0) -> None:
        self.source = source
        self.is_exact = True
        """False if the outer shell expands something in the script, as in `sh -c "echo $x"`."""
        if depth > MAX_SCRIPT_DEPTH:
            raise Unreadable("it is nested too deeply")
        try:
            reader = _Reader(source, runner.directory_changes if runner else ())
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


@attrs.frozen
class _Heredoc:
    """A heredoc whose `<<` has been read. Its `body` starts on the next line."""

    body: Word
    delimiter: str
    expands: bool
    strips_tabs: bool


class _Reader:
    """Each `read` method starts at the present position, and moves it past what it has read."""

    def __init__(self, source: str, directory_changes: tuple[Command, ...]) -> None:
        self._source, self._at = source, 0
        self._directory_changes = directory_changes
        self.has_indirect_output = False
        self.commands: list[Command] = []
        self.delimiters: set[str] = set()

    def read_commands(self, nested: bool) -> list[Command]:
        """Read to the end of the script, or if `nested` to the `)` that closes a substitution."""
        commands: list[Command] = []
        heredocs: list[_Heredoc] = []
        outer_directories = [self._directory_changes]  # One more for each open subshell.
        piped_from = None
        while True:
            command = self._read_command(piped_from, heredocs)
            command.is_substituted = nested
            if command.words:
                commands.append(command)
                piped_from = None
            if nested and command.program == "case":
                raise Unreadable("a pattern of `case` looks like the end of the substitution")
            if command.program in ("cd", "pushd", "popd"):
                self._directory_changes += (command,)

            separator = found[0] if (found := self._take(_SEPARATOR)) else ""
            self.has_indirect_output |= _makes_output_indirect(command, separator)
            if separator == "|":
                piped_from = command
            elif separator == "\n":
                while heredocs:
                    self._read_heredoc(heredocs.pop(0), nested)
            elif separator == "(":
                outer_directories.append(self._directory_changes)
            elif separator == ")" and (nested or len(outer_directories) > 1):
                self._directory_changes = outer_directories.pop()
            if not (separator and outer_directories):
                break
        if heredocs or (nested and outer_directories):
            raise Unreadable("a heredoc or a substitution is not closed")
        self.commands += commands
        return commands

    def _read_command(self, piped_from: Command | None, heredocs: list[_Heredoc]) -> Command:
        command = Command(self._directory_changes, piped_from)
        while self._take(_BLANKS_AND_COMMENT) and self._at < len(self._source):
            if redirection := self._take(_REDIRECTION):
                self._read_redirection(command, redirection[1], redirection[2], heredocs)
            elif self._take(_ARITHMETIC):  # The `<<` of `((a << 2))` opens no heredoc.
                command.words.append(Word([Expansion()]))
            elif _SEPARATOR.match(self._source, self._at):
                break
            else:
                command.words.append(self._read_word())
        return command

    def _read_redirection(
        self, command: Command, stream: str, operator: str, heredocs: list[_Heredoc]
    ) -> None:
        self._take(_BLANKS_AND_COMMENT)
        start, target, text = self._at, self._read_word(), None
        if operator == "<<<":
            text = Word([*target.pieces, _LINE_BREAK])
        elif operator.startswith("<<"):
            if not (target.is_known and target.value.isascii()):
                raise Unreadable("a heredoc has an odd delimiter")
            text = Word()
            is_quoted = self._source[start : self._at] != target.value
            heredocs.append(_Heredoc(text, target.value, not is_quoted, operator == "<<-"))
            self.delimiters.add(target.value)

        if operator.startswith("<") and stream in ("", "0"):
            command.here_text, command.piped_from = text, None
        elif not operator.startswith("<") and stream in ("", "1"):
            command.output = operator, target

    def _read_word(self) -> Word:
        word, start = Word(), self._at
        while True:
            if text := self._take(_BARE_TEXT):
                word.pieces.append(_literal(text, Quoting.BARE))
                word.may_split |= bool(_PATTERN.search(text[0]))
            elif self._skip("'"):
                self._read_single_quoted(word)
            elif self._skip("$'"):
                self._read_ansi_c(word)
            elif self._skip('"', '$"'):
                while not self._skip('"'):
                    word.pieces += self._read_expanding(_DOUBLE_TEXT, Quoting.DOUBLE)
            elif self._source.startswith(("$", "`", "<(", ">("), self._at):
                word.may_split |= self._source[self._at] in "$`"
                word.pieces += self._read_expansion()
            elif not self._skip("\\\n"):
                break
        if self._at == start:
            raise Unreadable("a word is missing")
        return word

    def _read_single_quoted(self, word: Word) -> None:
        start, end = self._at, self._source.find("'", self._at)
        if end < 0:
            raise Unreadable("a quote is not closed")
        word.pieces.append(Literal(start, end, Quoting.SINGLE, self._source[start:end]))
        self._at = end + 1

    def _read_ansi_c(self, word: Word) -> None:
        while not self._skip("'"):
            if text := self._take(_ANSI_C_TEXT):
                word.pieces.append(_literal(text, Quoting.ANSI_C))
            elif self._take(_ANSI_C_CODE):  # A digit after `\x4` would become part of the code.
                word.pieces.append(Expansion(closed=Replacement(self._at, self._at, "'$'")))
            else:
                raise Unreadable("a quote is not closed")

    def _read_expanding(self, plain_text: re.Pattern[str], quoting: Quoting) -> list[Piece]:
        """Read the next piece of a double-quoted string, or of a heredoc that expands."""
        if text := self._take(plain_text):
            return [_literal(text, quoting)]
        return [] if self._skip("\\\n") else self._read_expansion()

    def _read_expansion(self) -> list[Piece]:
        if found := self._take(_VARIABLE):
            closed = Replacement(found.start(), found.end(), f"${{{found['name']}}}")
            return [Expansion(closed=closed, variable=found["name"])]
        if found := self._take(_OTHER_EXPANSION):
            return [Expansion(unread=found[0])]
        if self._source.startswith("$((", self._at):
            raise Unreadable("arithmetic is nested too deeply")
        if not (opening := self._skip("$(", "<(", ">(")):
            raise Unreadable("a quote or an expansion is not closed")
        commands = self.read_commands(nested=True)
        # `$(cat <<'EOF' ... EOF)` is only a way to quote the heredoc's text.
        only = commands[0] if opening != ">(" and len(commands) == 1 else None
        if not only or only.output:
            return [Expansion()]
        text = only.printed_text
        printed = tuple(text.pieces if text else printed_pieces(only.arguments))
        if opening == "<(":
            return [Expansion(contents=printed)]
        return text.pieces if text else [Expansion(printed=printed)]

    def _read_heredoc(self, heredoc: _Heredoc, nested: bool) -> None:
        end, resume = self._find_delimiter(heredoc, nested)
        source, pieces = self._source, heredoc.body.pieces
        while self._at < end:
            if heredoc.strips_tabs and _ends_a_line(pieces):
                self._take(_TABS)
            if heredoc.expands:
                pieces += self._read_expanding(_HEREDOC_TEXT, Quoting.HEREDOC)
            else:
                start = self._at
                self._at = source.index("\n", start) + 1 if heredoc.strips_tabs else end
                text = source[start : self._at]
                pieces.append(Literal(start, self._at, Quoting.QUOTED_HEREDOC, text))
        if self._at > end:
            raise Unreadable("an expansion runs past the end of its heredoc")
        self._at = resume

    def _find_delimiter(self, heredoc: _Heredoc, nested: bool) -> tuple[int, int]:
        """Where a heredoc's body ends, and where the script goes on after the delimiter."""
        pattern, start = _CONTINUED_LINE if heredoc.expands else _LINE, self._at
        while start < len(self._source) and (line := pattern.match(self._source, start)):
            text = line[0].lstrip("\t") if heredoc.strips_tabs else line[0]
            if text.replace("\\\n", "") == heredoc.delimiter:
                return start, min(line.end() + 1, len(self._source))
            if nested and text.startswith(f"{heredoc.delimiter})"):
                return start, line.end() - len(text) + len(heredoc.delimiter)
            start = line.end() + 1
        raise Unreadable("a heredoc is not closed")

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._source, self._at):
            self._at = found.end()
        return found

    def _skip(self, *texts: str) -> str:
        """Pass over the first of `texts` that stands here, and return it."""
        text = next((text for text in texts if self._source.startswith(text, self._at)), "")
        self._at += len(text)
        return text


def _makes_output_indirect(command: Command, separator: str) -> bool:
    """As `f()`, `function f`, `words=(`, `} > file` and `done |` do."""
    if separator == "(":
        return bool(command.words) and (bool(command.program) or "=" in command.words[-1].value)
    is_diverted = separator == "|" or command.output is not None
    return command.program == "function" or (is_diverted and command.program in _GROUP_ENDS)


def _ends_a_line(pieces: list[Piece]) -> bool:
    return not pieces or (isinstance(pieces[-1], Literal) and pieces[-1].value.endswith("\n"))


def _literal(text: re.Match[str], quoting: Quoting) -> Literal:
    return Literal(text.start(), text.end(), quoting, unquote(text[0], quoting))
