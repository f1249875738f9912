"""Fills in a replacement.

The engine's own rewriting indents with spaces alone, ends lines in LF, drops semicolons and
re-indents the inside of strings, so only its matches are used.
"""

import re
from collections.abc import Sequence

import attrs

from plainhook_ast.engine import Match, Span
from plainhook_ast.errors import AstError
from plainhook_ast.pattern import VARIABLE, WORD, check_text
from plainhook_ast.worktree import Source


@attrs.frozen
class Template:
    pattern: str
    replacement: str

    def __attrs_post_init__(self) -> None:
        check_text("replacement", self.replacement)
        defined = {_spelling(v) for v in VARIABLE.findall(self.pattern) if not _is_wildcard(v)}
        for variable in VARIABLE.findall(self.replacement):
            if _spelling(variable) not in defined:
                raise AstError(
                    "INVALID_ARGUMENT",
                    f"the replacement uses the undefined variable {variable}; the pattern "
                    f"captures {', '.join(sorted(defined)) or 'nothing'}",
                )

    def fill(
        self, source: Source, match: Match, strings: Sequence[Span] = ()
    ) -> tuple[str, list[str]]:
        """A match's new text, and any warnings. Lines inside `strings` keep their indentation."""
        template = _laid_out(self.replacement, source, match.start)
        margin = _margin(source, match.start)
        warnings, filled, done = self._losses(source, match), "", 0
        for variable in VARIABLE.finditer(template):
            filled, done = filled + template[done : variable.start()], variable.end()
            if span := match.captures.get(variable[0].lstrip("$")):
                line = (margin + template[: variable.start()]).rpartition("\n")[2]
                moved = _moved(source, span, _indent(line), strings)
                if strings and moved != _moved(source, span, _indent(line), ()):
                    warnings.append("a multi-line string keeps its old indentation and contents")
                filled += moved
            elif not variable[0].startswith("$$$"):
                reason = f"{variable[0]} is undefined: the pattern has it only inside a token"
                raise AstError("INVALID_ARGUMENT", reason)
            elif filled.rstrip().endswith(("[", ",")) and template[done:].lstrip().startswith(","):
                # In a JavaScript array this would parse, as a hole.
                reason = f"{variable[0]} is empty at {source.place(match.start)}, leaving a comma"
                raise AstError("FILE_PARSE_ERROR", reason)
        filled += template[done:]
        if self._owes_semicolon(source, match, filled):
            filled += ";"
        if filled and (ending := re.search(rb"\r?\n\Z", source.data[match.start : match.end])):
            # A C directive takes in its line ending, without which it would swallow the next line.
            filled = filled.removesuffix("\n").removesuffix("\r") + ending[0].decode()
        return filled, warnings

    def _owes_semicolon(self, source: Source, match: Match, filled: str) -> bool:
        """`let $A = $B` takes in a semicolon that neither it nor its replacement mentions."""
        captured = any(end == match.end for _, end in match.captures.values())
        mentioned = self.pattern.rstrip().endswith(";") or filled.rstrip().endswith(";")
        ends_in_one = source.data[match.end - 1 : match.end] == b";"
        return ends_in_one and bool(filled.strip()) and not (captured or mentioned)

    def _losses(self, source: Source, match: Match) -> list[str]:
        """A match may hold more than its pattern: an `else`, an `async`, a comment."""
        if not self.replacement or any(map(_is_wildcard, VARIABLE.findall(self.pattern))):
            return []
        captured = [source.text(*span) for span in match.captures.values()]
        known = set(WORD.findall(" ".join([self.pattern, self.replacement, *captured])))
        words = dict.fromkeys(WORD.findall(source.text(match.start, match.end)))
        lost = " ".join(word for word in words if word not in known)
        return [f"this drops what the pattern does not mention: {lost:.100}"] if lost else []


def _spelling(variable: str) -> str:
    """`$$A` captures what `$A` does."""
    return variable if variable.startswith("$$$") else f"${variable.lstrip('$')}"


def _is_wildcard(variable: str) -> bool:
    return variable.lstrip("$")[:1] in ("", "_")


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _margin(source: Source, offset: int) -> str:
    """The indentation of the line that `offset` is on."""
    start = source.line_start(offset)
    return _indent(source.text(start, min(offset, start + 1000)))


def _laid_out(template: str, source: Source, offset: int) -> str:
    """The template with the margin, the tabs and the line ending of the place where it goes."""
    first, *rest = re.split(r"\r?\n", template)
    if not rest:
        return first
    margin = _margin(source, offset)
    steps = [len(line) - len(line.lstrip(" ")) for line in rest if line.strip()]
    if _uses_tabs(source, margin) and (step := min(filter(None, steps), default=0)):
        rest = [re.sub(rf"^( {{{step}}})+", lambda m: "\t" * (len(m[0]) // step), x) for x in rest]
    crlf = source.data.endswith(
        b"\r\n", 0, source.data.rfind(b"\n", 0, source.line_end(offset)) + 1
    )
    lines = [first, *(line and margin + line for line in rest)]
    return ("\r\n" if crlf else "\n").join(lines)


def _uses_tabs(source: Source, margin: str) -> bool:
    return "\t" in margin if margin else source.data.count(b"\n\t") > source.data.count(b"\n  ")


def _moved(source: Source, span: Span, margin: str, strings: Sequence[Span]) -> str:
    """A capture whose later lines have moved with its first to a line indented by `margin`."""
    start, end = span
    old = _margin(source, start).encode()

    def shift(line: re.Match[bytes]) -> bytes:
        quoted = any(first <= start + line.start() < last for first, last in strings)
        return line[0] if quoted else b"\n" + margin.encode()

    return re.sub(b"\n" + old + rb"(?=[^\r\n])", shift, source.data[start:end]).decode()
