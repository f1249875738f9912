"""Finds the words of a command that are prose: messages, titles and bodies."""

import re
from collections import deque
from collections.abc import Iterator

import attrs

from plainhook.files import TextFile, Workspace
from plainhook_ascii.writes.shell.edits import ShellEdit
from plainhook_ascii.writes.shell.printing import printed_pieces
from plainhook_ascii.writes.shell.script import Command, Script
from plainhook_ascii.writes.shell.words import Expansion, Piece, Word

# The vetoes choose their rules by a file's name, so each kind of text is judged under one.
_PLAIN_NAME = "COMMIT_EDITMSG"
_MARKDOWN_NAME = "body.md"


def _options(names: str) -> frozenset[str]:
    return frozenset(names.split())


@attrs.frozen(kw_only=True)
class _ProseOptions:
    """The options of one subcommand that take prose."""

    plain: frozenset[str] = attrs.field(default="", converter=_options)
    markdown: frozenset[str] = attrs.field(default="", converter=_options)
    file: frozenset[str] = attrs.field(default="", converter=_options)
    """Those that name a file to read the text from, where `-` is standard input."""
    fields: frozenset[str] = attrs.field(default="", converter=_options)
    """Those that take `key=value`, which is prose for the keys `title` and `body`."""
    switches: str = ""
    """The letters that take no value, and so may lead a cluster: the `a` of `-am`."""


_GIT = _ProseOptions(plain="-m --message", file="-F --file", switches="aefinopqsv")
_GH_POST = _ProseOptions(
    plain="-t --title --subject", markdown="-b --body", file="-F --body-file", switches="dfws"
)
_SUBCOMMANDS = {
    "git (commit|tag|notes|merge)": _GIT,
    "gh (pr|issue) (create|new|edit|comment|merge)": _GH_POST,
    "gh pr review": _ProseOptions(markdown="-b --body", file="-F --body-file", switches="acr"),
    "gh (pr|issue) (close|reopen)": _ProseOptions(markdown="-c --comment", switches="d"),
    "gh release (create|new|edit)": _ProseOptions(
        plain="-t --title", markdown="-n --notes", file="-F --notes-file", switches="dp"
    ),
    "gh api": _ProseOptions(fields="-f --raw-field -F --field"),
    "glab (mr|issue) (create|new|update)": _ProseOptions(
        plain="-t --title", markdown="-d --description", switches="fy"
    ),
    "glab (mr|issue) (note|comment)": _ProseOptions(markdown="-m --message"),
    "glab mr (merge|accept)": _ProseOptions(plain="-m --message --squash-message", switches="drsy"),
    "glab release create": _ProseOptions(
        plain="-n --name -T --tag-message", markdown="-N --notes", file="-F --notes-file"
    ),
}
# Options that may stand before the subcommand, with their value as the next word.
_GLOBAL_OPTIONS = _options("-C -c --git-dir --work-tree --namespace -R --repo")
_STANDARD_INPUT = ("-", "/dev/stdin")


def message_edits(script: Script, workspace: Workspace) -> Iterator[ShellEdit]:
    """An edit for each message, title and body in a script."""
    for command in script.commands:
        if command.program in ("git", "gh", "glab"):
            for name, pieces in _prose_in(command):
                yield ShellEdit(workspace, name, script.expanded(pieces), stand_in=TextFile())


def _prose_in(command: Command) -> Iterator[tuple[str, list[Piece]]]:
    """Each text of a command, with the file name under which to judge it."""
    words = deque(command.arguments[1:])
    if not (options := _take_subcommand(command.program, words)):
        return
    paragraphs: list[Piece] = []
    for option, word, start in _option_values(words, options):
        value = word.value[start:]
        if option in options.file:
            if value in _STANDARD_INPUT and (pieces := _standard_input(command)):
                yield _MARKDOWN_NAME if options.markdown else _PLAIN_NAME, pieces
        elif option in options.fields:
            for key, name in (("title=", _PLAIN_NAME), ("body=", _MARKDOWN_NAME)):
                if value.startswith(key) and not value.startswith(f"{key}@"):  # `@` names a file.
                    yield name, word.pieces_from(start + len(key))
        elif command.program == "git":  # Each `-m` is a paragraph of one message.
            paragraphs += [*word.pieces_from(start), Expansion("\n\n")]
        else:
            yield (
                _PLAIN_NAME if option in options.plain else _MARKDOWN_NAME,
                word.pieces_from(start),
            )
    if paragraphs:
        yield _PLAIN_NAME, paragraphs[:-1]


def _standard_input(command: Command) -> list[Piece]:
    if text := command.input_text:
        return text.pieces
    source = command.piped_from
    return printed_pieces(source.arguments) if source and not source.output else []


def _take_subcommand(program: str, words: deque[Word]) -> _ProseOptions | None:
    """Remove the words up to the end of the subcommand, and return its options."""
    subcommand = [program]
    while words and len(subcommand) < 3:
        word = words.popleft().value
        if word in _GLOBAL_OPTIONS and words:
            words.popleft()
        elif not word.startswith("-"):
            subcommand.append(word)
            for pattern, options in _SUBCOMMANDS.items():
                if re.fullmatch(pattern, " ".join(subcommand)):
                    return options
    return None


def _option_values(words: deque[Word], options: _ProseOptions) -> Iterator[tuple[str, Word, int]]:
    """Each prose option, the word that holds its value, and where in the word the value starts.

    The forms are `-m x`, `-mx`, `-am x`, `--message x` and `--message=x`.
    """
    known = options.plain | options.markdown | options.file | options.fields
    switches = f"[{options.switches}]*+" if options.switches else ""
    while words and (word := words.popleft()).value != "--":
        found = re.match(rf"(--[\w-]+)(=|\Z)|-{switches}(\w)", word.value)
        option = found and (found[1] or f"-{found[3]}")
        if not (found and option and option in known):
            continue
        start = found.end()
        if start == len(word.value) and not found[2] and words:
            word, start = words.popleft(), 0
        if not word.may_split:
            yield option, word, start
