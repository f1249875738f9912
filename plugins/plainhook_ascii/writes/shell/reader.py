"""Reads a POSIX shell script into simple commands.

It follows quoting, substitutions, heredocs, pipes and `cd`, and gives up on the rest rather than
guess. The bash grammar of ast-grep would not do: it misreads heredocs, and may not be installed.
"""

import re

import attrs

from plainhook import Replacement
from plainhook_ascii.writes.shell.command import LINE_BREAK, Command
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
_GROUP_ENDS = ("", "}", "done", "fi", "esac")  # After `)`, a command has no program.


class Unreadable(Exception):
    """The script is malformed, or uses syntax that this reader does not follow."""


@attrs.frozen
class _Heredoc:
    """A heredoc whose `<<` has been read. Its `body` starts on the next line."""

    body: Word
    delimiter: str
    expands: bool
    strips_tabs: bool


class Reader:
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
            text = Word([*target.pieces, LINE_BREAK])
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
