"""A syntax tree from the bash grammar, steered around what that grammar misreads.

The grammar is given a copy of the text in which every position is kept, so that a node's source
can always be cut from the original.
"""

import re
from itertools import pairwise
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from ast_grep_py import Relation, SgNode

_QUOTED = r"""'[^'\n]*'|"(?:\\.|[^"\\\n])*"|\\."""
_HEREDOC = re.compile(rf"""<<(-?)[ \t]*((?:{_QUOTED}|[^\s;&|<>()'"\\`])+)""")
_REST_OF_LINE = re.compile(rf"(?:{_QUOTED}|[^\n])*\n?", re.DOTALL)
_LINE_END = re.compile(r"[ \t\r]*(?:#.*)?\n")
_SIGN = re.compile(r"==|=~|\$(?![\w({])|[][{}]\s+[][{}]")
_MAX_REPAIRS = 100


@attrs.frozen
class Heredoc:
    """A here-document. It `expands` variables unless its delimiter is quoted."""

    body: str
    expands: bool
    source: str
    """The body with its closing line."""


def parse(text: str) -> "SgNode":
    """The root of a text's syntax tree, with no repairs."""
    from ast_grep_py import SgRoot

    return SgRoot(text.encode(errors="replace").decode(), "bash").root()


def span(node: "SgNode") -> tuple[int, int]:
    """A node's start and end, in characters."""
    place = node.range()
    return place.start.index, place.end.index


def is_error_free(root: "SgNode") -> bool:
    """Whether a tree has neither an error nor a token that the parser had to invent."""
    return not root.find(any=[{"kind": "ERROR"}, {"regex": "^$", "inside": {"regex": "."}}])


class Tree:
    """A repaired syntax tree. Each heredoc shows as a `<`, and is in `heredocs` by position."""

    def __init__(self, text: str) -> None:
        self.text = self._copy = text
        self.heredocs: dict[int, Heredoc] = {}
        self.error_free = False
        self._lifted = 0
        """Where the last heredoc ended. A second one on the same line starts there."""
        for _ in range(_MAX_REPAIRS):
            self.root = parse(self._copy)
            if not (self._lift_heredoc() or self._mask_signs() or self._end_lines()):
                self.error_free = is_error_free(self.root)
                break

    def source(self, node: "SgNode") -> str:
        """A node's text in the original, without the repairs."""
        return self.text[slice(*span(node))]

    def _overwrite(self, start: int, end: int, text: str, filler: str = " ") -> None:
        self._copy = self._copy[:start] + text.ljust(end - start, filler) + self._copy[end:]

    def _lift_heredoc(self) -> bool:
        """Move the next heredoc out of the copy: the grammar misreads `<<EOF;` and bodies."""
        node = self.root.find(kind="heredoc_start") if "<<" in self._copy else None
        opening = node and _HEREDOC.match(self._copy, self._copy.rfind("<<", 0, span(node)[0]))
        line = opening and _REST_OF_LINE.match(self._copy, opening.end())
        if not (opening and line):
            return False
        delimiter = re.sub(r"""['"\\]""", "", opening[2])
        closing = "^" + ("\t*" if opening[1] else "") + re.escape(delimiter)
        start = max(line.end(), self._lifted)
        rest = self._copy[start:]
        end = re.search(closing + r"\r?$", rest, re.M) or re.search(closing + r"(?=\))", rest, re.M)
        body, source = (rest[: end.start()], rest[: end.end()]) if end else (rest, rest)
        self.heredocs[opening.start()] = Heredoc(body, delimiter == opening[2], source)
        self._overwrite(*opening.span(), "<", "_")
        self._overwrite(start, start + len(source), "")
        self._lifted = start + len(source) + 1
        return True

    def _mask_signs(self) -> bool:
        """Mask a lone `==`, `$` or bracket: in `echo == ; rm x` the grammar would miss `rm`."""
        if not _SIGN.search(self._copy):
            return False
        before = self._copy
        arguments: Relation = {"any": [{"kind": "command"}, {"kind": "ERROR"}]}
        for node in self.root.find_all(regex=r"^(==|=~|\$)$", inside=arguments):
            self._overwrite(*span(node), "", "_")
        for node in self.root.find_all(kind="word", regex=r"^\s*[\[\]{}]*\s+[\[\]{}]"):
            self._overwrite(*span(node), re.sub(r"[][{}]", "_", node.text()))
        return self._copy != before

    def _end_lines(self) -> bool:
        """Turn line ends inside a command into `;`: the grammar runs on after some pipelines."""
        if "\n" not in self._copy:
            return False
        before = self._copy
        kinds = ("command", "file_redirect", "redirected_statement", "declaration_command")
        for node in self.root.find_all(any=[{"kind": kind} for kind in kinds], regex="\n"):
            for child, _ in pairwise(each for each in node.children() if each.kind() != "comment"):
                if line_end := _LINE_END.match(self._copy, span(child)[1]):
                    self._overwrite(*line_end.span(), ";")
        return self._copy != before
