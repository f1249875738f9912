"""Fills in a replacement.

The engine's own rewriting indents with spaces alone, ends lines in LF, drops semicolons and
re-indents the inside of strings, so only its matches are used.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import attrs

from plainhook_ast import marks
from plainhook_ast.engine import Match, Outline, Span
from plainhook_ast.errors import AstError
from plainhook_ast.pattern import VARIABLE, check_text, is_wildcard
from plainhook_ast.worktree import SourceFile

_TOKEN = re.compile(r"\w+|[^\s,;]")
_PLACEHOLDER = re.compile(rf"(\\?)({VARIABLE.pattern})")
_COMMA = re.compile(r"\s*,")
_NAME = re.compile(r"[^\W\d]\w*")

Inner = Callable[[Span], Iterable[tuple[Span, str]]]
"""Gives the edits that lie within a capture, each with its marked text."""


@attrs.frozen
class Template:
    """One operation's pattern and replacement. Raises `AstError` for an undefined variable."""

    pattern: str
    replacement: str
    constraints: str = ""

    def __attrs_post_init__(self) -> None:
        check_text("replacement", self.replacement)
        for escape, variable in _PLACEHOLDER.findall(self.replacement):
            if _canonical(variable) not in self._defined and not escape:
                raise AstError(
                    "INVALID_ARGUMENT",
                    f"the replacement uses the undefined variable {variable}; the pattern captures "
                    f"{', '.join(sorted(self._defined)) or 'nothing'}. For a literal one, write "
                    f"\\{variable}",
                )

    @property
    def _defined(self) -> set[str]:
        return {_canonical(v) for v in VARIABLE.findall(self.pattern) if not is_wildcard(v)}

    def unmentioned_code(self, source: SourceFile, match: Match) -> str:
        """The tokens of a match that the pattern lacks, such as an `else` or a comment."""
        known = Counter(_TOKEN.findall(VARIABLE.sub(" ", self.pattern).lower()))
        for name, uses in Counter(v.lstrip("$") for v in VARIABLE.findall(self.pattern)).items():
            if name in match.captures:  # Only one of its places is reported.
                captured = source.text(*match.captures[name]).lower()
                known.update(_TOKEN.findall(captured) * (uses - 1))
        spans = sorted(match.captures.values())
        inside = [(start, end) for start, end in spans if match.start <= start <= end <= match.end]
        edges = [match.start, *(edge for span in inside for edge in span), match.end]
        rest = " ".join(source.text(*gap) for gap in zip(edges[::2], edges[1::2], strict=True))
        tokens = _TOKEN.findall(rest)
        extra = Counter(map(str.lower, tokens)) - known
        return " ".join(dict.fromkeys(token for token in tokens if token.lower() in extra))

    def fill(self, source: SourceFile, match: Match, outline: Outline, inner: Inner) -> str:
        """A match's new text: the replacement with its captures filled in, and with `marks`."""
        template = _laid_out(self.replacement, source, match.start)
        template = _keep_call_layout(template, source, match)
        margin, filled, done = _margin(source, match.start), "", 0
        for found in _PLACEHOLDER.finditer(template):
            variable, is_literal = found[2], _canonical(found[2]) not in self._defined
            filled += template[done : found.start(0 if is_literal else 2)]
            done, comma = found.end(), _COMMA.match(template, found.end())
            if is_literal:
                filled += variable
            elif span := match.captures.get(variable.lstrip("$")):
                indent = _indent((margin + template[: found.start()]).rpartition("\n")[2])
                code_end = _before_comments(source, span, outline.comments)
                code = _moved(source, (span[0], code_end), span[0], indent, outline.strings, inner)
                comment = _moved(source, (code_end, span[1]), span[0], indent, (), inner)
                if filled.endswith("{") and code.startswith("{"):
                    filled += " "  # In an f-string, `{{` is a brace.
                    comment = comment or " "
                is_number = code.isdecimal() and not template.startswith(".", done)
                if not (variable.startswith("$$$") or _NAME.fullmatch(code) or is_number):
                    code = marks.NODE + code.rstrip() + marks.END + code[len(code.rstrip()) :]
                elif comma and variable.startswith("$$$"):
                    code, done = (code.removesuffix(",") + "," if code else ""), comma.end()
                if comment.strip() and template[done:].partition("\n")[0].strip():
                    comment += _line_end(source, span[0]) + indent
                filled += code + comment
            elif not variable.startswith("$$$"):
                reason = f"{variable} is undefined: the pattern has it only inside a token"
                raise AstError("INVALID_ARGUMENT", reason)
            elif comma:  # An empty list takes one of its commas along.
                done = len(template) - len(template[comma.end() :].lstrip())
            else:
                filled = re.sub(r",\s*\Z", "", filled)
        filled += template[done:]
        if self._needs_semicolon(source, match, marks.unmarked(filled)):
            filled += ";"
        if filled and (ending := re.search(rb"\r?\n\Z", source.data[match.start : match.end])):
            # A C directive takes in its line ending, without which it would swallow the next line.
            filled = filled.removesuffix("\n").removesuffix("\r") + ending[0].decode()
        return filled

    def _needs_semicolon(self, source: SourceFile, match: Match, filled: str) -> bool:
        """Whether the match took in a `;` that must be kept, as `let $A = $B` does."""
        captured = any(end == match.end for _, end in match.captures.values())
        mentioned = self.pattern.rstrip().endswith(";") or filled.rstrip().endswith(";")
        ends_in_one = source.data[match.end - 1 : match.end] == b";"
        return ends_in_one and bool(filled.strip()) and not (captured or mentioned)


def _canonical(variable: str) -> str:
    """A variable's usual form: `$A` for `$$A`, which captures the same."""
    return variable if variable.startswith("$$$") else f"${variable.lstrip('$')}"


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _margin(source: SourceFile, offset: int) -> str:
    """The indentation of the line that `offset` is on."""
    start = source.line_start(offset)
    return _indent(source.text(start, min(offset, start + 1000)))


def _laid_out(template: str, source: SourceFile, offset: int) -> str:
    """The template with the margin, the tabs and the line ending of the place where it goes."""
    first, *rest = re.split(r"\r?\n", template)
    if not rest:
        return first
    margin = _margin(source, offset)
    steps = [len(line) - len(line.lstrip(" ")) for line in rest if line.strip()]
    if _uses_tabs(source, margin) and (step := min(filter(None, steps), default=0)):
        rest = [re.sub(rf"^( {{{step}}})+", lambda m: "\t" * (len(m[0]) // step), x) for x in rest]
    return _line_end(source, offset).join([first, *(line and margin + line for line in rest)])


def _line_end(source: SourceFile, offset: int) -> str:
    last = source.data.rfind(b"\n", 0, source.line_end(offset))
    return "\r\n" if source.data.endswith(b"\r\n", 0, last + 1) else "\n"


def _keep_call_layout(template: str, source: SourceFile, match: Match) -> str:
    """Lay out `f($$$A, b)` with one argument to a line, if the matched call was."""
    call = re.fullmatch(r"(.*[(\[{])\$\$\$(\w+)(?:, *(.+?))?([)\]}];?)", template)
    if not (call and (span := match.captures.get(call[2]))):
        return template
    opening = re.search(r"[(\[{](\r?\n[ \t]*)\Z", source.text(match.start, span[0]))
    closing = re.fullmatch(r"(,?)(\r?\n[ \t]*)[)\]}];?", source.text(span[1], match.end))
    closes_early = re.search(r"[)\]}]", re.sub(r"[(\[{].*[)\]}]", "", call[3] or ""))
    if closes_early or not (opening and closing):
        return template
    ends_in_comma = closing[1] or re.search(r",\s*(?:(?:#|//).*)?\Z", source.text(*span))
    more = f",{opening[1]}{call[3]}" if call[3] else ""
    comma = "," if (more and ends_in_comma) or closing[1] else ""
    return f"{call[1]}{opening[1]}$$${call[2]}{more}{comma}{closing[2]}{call[4]}"


def _before_comments(source: SourceFile, span: Span, comments: Sequence[Span]) -> int:
    """Where a capture's code ends, before any comments that run to the end of a line."""
    start, end = span
    index = bisect_left(comments, end, key=lambda comment: comment[0]) - 1
    while index >= 0 and start <= comments[index][0] and end <= comments[index][1]:
        end, index = start + len(source.data[start : comments[index][0]].rstrip()), index - 1
    return end


def _uses_tabs(source: SourceFile, margin: str) -> bool:
    return "\t" in margin if margin else source.data.count(b"\n\t") > source.data.count(b"\n  ")


def _moved(
    source: SourceFile, span: Span, origin: int, margin: str, strings: Sequence[Span], inner: Inner
) -> str:
    """Captured text whose later lines have moved with `origin` to a line indented by `margin`."""
    line_start = f"\n{_margin(source, origin)}(?=[^\r\n])"

    def is_quoted(start: int, end: int) -> bool:
        return any(first < end and start < last for first, last in strings)

    def own(start: int, end: int) -> str:
        def shift(line: re.Match[bytes]) -> bytes:
            at = line.start()
            return line[0] if is_quoted(at, at + 1) else b"\n" + margin.encode()

        lines = re.compile(line_start.encode()).finditer(source.data, start, min(end + 1, span[1]))
        pieces: list[bytes] = []
        for line in lines:
            pieces += source.data[start : line.start()], shift(line)
            start = line.end()
        return b"".join([*pieces, source.data[start:end]]).decode()

    text, position = "", span[0]
    for (start, end), new in inner(span):
        moved = new if is_quoted(start, end) else re.sub(line_start, f"\n{margin}", new)
        text, position = text + own(position, start) + marks.RUN + moved + marks.END, end
    return text + own(position, span[1])
