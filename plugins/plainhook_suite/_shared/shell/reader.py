"""Walks a syntax tree for the commands in it."""

import re
import shlex
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

import attrs

from plainhook_suite._shared.shell.script import Redirect, Script, SimpleCommand
from plainhook_suite._shared.shell.tree import Tree, is_error_free, parse, span
from plainhook_suite._shared.shell.words import is_literal, unescape, unquote
from plainhook_suite._shared.shell.wrappers import wrapped_by

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MAX_DEPTH = 20
_MAX_CHARACTERS = 256 * 1024
_COMMANDS = {"command", "declaration_command", "unset_command", "variable_assignments"}
_REDIRECTS = {"file_redirect", "herestring_redirect"}
_CHAINS = {"list", "pipeline", "negated_command"}
_BACKTICKS = r"\\.|`(?P<script>(?:\\.|[^`\\])*)`"
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


def read(text: str) -> Script:
    """Every simple command that a text would run, also in substitutions and wrappers."""
    reader = _ScriptReader()
    reader.script(text, _Inherited())
    return Script(tuple(reader.commands), reader.parsed)


@attrs.frozen
class _Inherited:
    """What a command inherits from the text around it."""

    redirects: tuple[Redirect, ...] = ()
    piped: bool = False
    wrappers: tuple[str, ...] = ()
    depth: int = 0


Visit = tuple["SgNode", _Inherited, list["SgNode"]]
"""A node, its setting, and the redirections that follow it."""


class _ScriptReader:
    def __init__(self) -> None:
        self.commands: list[SimpleCommand] = []
        self.parsed = True
        self._printed = ""
        """What the last command writes, if its source shows that."""

    def script(self, text: str, inherited: _Inherited) -> None:
        if inherited.depth > _MAX_DEPTH or len(text) > _MAX_CHARACTERS:
            self.parsed = False
            return
        tree = Tree(text)
        self.parsed &= tree.error_free
        # A stack, because a long chain of `&&` nests deeper than Python may recurse.
        stack: list[Visit] = [(tree.root, attrs.evolve(inherited, depth=inherited.depth + 1), [])]
        while stack:
            stack += reversed(list(self._visit(tree, *stack.pop())))

    def _visit(
        self, tree: Tree, node: "SgNode", inherited: _Inherited, after: list["SgNode"]
    ) -> Iterator[Visit]:
        kind, children = node.kind(), node.children()
        if kind == "redirected_statement" and children[0].kind() not in _REDIRECTS:
            yield children[0], inherited, children[1:] + after
        elif kind in _CHAINS:  # The grammar hangs the last command's redirections on the chain.
            for child in children:
                if child.kind() in ("|", "|&"):
                    inherited = attrs.evolve(inherited, piped=True)
                yield child, inherited, after if child is children[-1] else []
        elif kind in _COMMANDS or kind == "redirected_statement":
            yield from self._command(tree, children + after, inherited)
        elif kind == "variable_assignment" or kind in _REDIRECTS:
            yield from self._command(tree, [node, *after], inherited)
        elif kind in ("word", "command_substitution") and _has_backticks(node):
            self._expand(tree.source(node), _BACKTICKS, inherited)
        else:
            if kind == "function_definition":
                after = [child for child in children if child.kind() in _REDIRECTS] + after
                children = [child for child in children if child.kind() not in _REDIRECTS]
            redirects = tuple(self._redirect(tree, each, inherited)[0] for each in after)
            inner = attrs.evolve(inherited, redirects=inherited.redirects + redirects)
            if kind == "test_command" and after:  # No program runs, but a file may be opened.
                self._add(SimpleCommand((), tree.source(node), (), inner.redirects), inner.depth)
            yield from ((child, inner, []) for child in children if child.is_named())
            yield from ((child, inherited, []) for each in after for child in each.children())

    def _command(self, tree: Tree, parts: list["SgNode"], inherited: _Inherited) -> Iterator[Visit]:
        assignments: list[str] = []
        redirects, nodes, bodies = list(inherited.redirects), [], ""
        for part in parts:
            if part.kind() in _REDIRECTS:
                redirect, arguments = self._redirect(tree, part, inherited)
                redirects.append(redirect)
                nodes += arguments
            elif part.kind() == "variable_assignment" and not nodes:
                assignments.append(unquote(tree, part))
            elif part.kind() != "comment":
                nodes.append(part)
        start, end = span(parts[0])[0], span(parts[-1])[1]
        for position, heredoc in tree.heredocs.items():
            if start <= position < end and "\n" not in tree.text[position:end]:
                bodies += "\n" + heredoc.source
        command = SimpleCommand(
            _words(tree, nodes),
            tree.text[start:end] + bodies,
            tuple(assignments),
            tuple(redirects),
            inherited.piped,
            inherited.wrappers,
            all(is_literal(tree.source(node)) for node in nodes),
        )
        self._add(command, inherited.depth)
        inner = _Inherited(wrappers=inherited.wrappers, depth=inherited.depth)
        for part in parts:
            opened = part.kind() == "variable_assignment" or part.kind() in _REDIRECTS
            yield from ((each, inner, []) for each in (part.children() if opened else [part]))

    def _redirect(
        self, tree: Tree, node: "SgNode", inherited: _Inherited
    ) -> tuple[Redirect, list["SgNode"]]:
        """A redirection, and the arguments that the grammar files under it: `b` in `a >f b`."""
        operator, *rest = [c for c in node.children() if c.kind() != "file_descriptor"] or [node]
        if heredoc := tree.heredocs.get(span(operator)[0]):
            if heredoc.expands:
                self._expand(heredoc.body, _BACKTICKS + r"|\$\(", inherited)
            return Redirect("<<", heredoc.body), rest[1:]
        if operator.kind().endswith("&-") or not rest:
            return Redirect(operator.kind().rstrip("-"), "-"), rest
        return Redirect(operator.kind(), unquote(tree, rest[0])), rest[1:]

    def _expand(self, text: str, pattern: str, inherited: _Inherited) -> None:
        """Read the substitutions that the grammar misses, or runs together as with backticks."""
        inner, position = _Inherited(wrappers=inherited.wrappers, depth=inherited.depth), 0
        while found := re.compile(pattern, re.DOTALL).search(text, position):
            position = found.end()
            if found["script"]:
                self.script(re.sub(r"\\([$`\\])", r"\1", found["script"]), inner)
            elif found[0] == "$(":
                substitution = _substitution(text[found.start() :])
                self.script(substitution[2:-1], inner)
                self.parsed &= bool(substitution)
                position = found.start() + len(substitution or text)

    def _add(self, command: SimpleCommand, depth: int) -> None:
        """List a command, and then whatever it runs."""
        self.commands.append(command)
        given = [each.target for each in command.redirects if each.operator.startswith("<<")]
        stdin = given[-1] if given else self._printed if command.piped else ""
        for inner in filter(None, wrapped_by(command, stdin)):
            wrappers = (*command.wrappers, command.program)
            if isinstance(inner, str) or depth > _MAX_DEPTH:
                # Input that is itself the script is not there to be read by its commands.
                kept = tuple(each for each in command.redirects if each.target != inner)
                self.script(str(inner), _Inherited(kept, command.piped, wrappers, depth))
                continue
            assignments = tuple(takewhile(_ASSIGNMENT.match, inner))
            words, text = inner[len(assignments) :], shlex.join(inner)
            run = attrs.evolve(command, words=words, text=text, assignments=assignments)
            self._add(attrs.evolve(run, wrappers=wrappers), depth + 1)
        self._printed = _printed(command, stdin)


def _has_backticks(node: "SgNode") -> bool:
    """Whether a node is a backtick substitution, or a word in which the grammar missed one."""
    return node.text().startswith("`") if node.children() else "`" in node.text()


def _words(tree: Tree, nodes: list["SgNode"]) -> tuple[str, ...]:
    """The unquoted words. Those that the grammar split at a line continuation are joined."""
    words: list[str] = []
    position = None
    for node in nodes:
        start, end = span(node)
        joined = position is not None and tree.text[position:start] in ("", "\\\n")
        words.append((words.pop() if joined else "") + unquote(tree, node))
        position = end
    return tuple(words)


def _substitution(text: str) -> str:
    """The `$(...)` that a text starts with: up to the first `)` with which it parses."""
    for _, closing in zip(range(_MAX_DEPTH), re.finditer(r"\)", text), strict=False):
        if is_error_free(parse(text[: closing.end()])):
            return text[: closing.end()]
    return ""


def _printed(command: SimpleCommand, stdin: str) -> str:
    """What `echo`, `printf`, `cat` or `tee` writes, since it may be piped into a shell."""
    arguments = [word for word in command.words[1:] if word not in ("-e", "-n", "-")]
    match command.program:
        case "echo":
            return unescape(" ".join(arguments))
        case "printf":
            return unescape("\n".join(arguments))
        case "cat" | "tee":
            return stdin
    return ""
