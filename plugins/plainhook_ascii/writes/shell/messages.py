"""Finds the words of a command that are prose: messages, titles and bodies."""

import re
from collections import deque
from collections.abc import Iterator

import attrs

from plainhook_ascii.writes.shell.command import Command
from plainhook_ascii.writes.shell.printing import printed_pieces
from plainhook_ascii.writes.shell.script import Script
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
    json: frozenset[str] = attrs.field(default="", converter=_options)
    """Those that name a file of JSON, which may have the keys `title` and `body`."""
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
    "gh api": _ProseOptions(fields="-f --raw-field -F --field", json="--input"),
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
PROGRAMS = ("git", "gh", "glab")
_COMMAND_START = r"(?:\A|[;&|(){\n]|\b(?:then|else|do) )[ \t]*+((?:git|gh|glab) [^;&|(){\n]*)"


@attrs.frozen
class Message:
    """A message, title or body that a `command` posts, and the file `name` to judge it under."""

    command: Command
    name: str
    pieces: list[Piece]
    is_exact: bool = True
    """Whether new text can be quoted in the place of its literals."""
    file: str = ""
    """The file that it is read from, if any."""


def messages_in(outermost: Script) -> Iterator[Message]:
    """Each message of a script and of the scripts inside it."""
    for script in outermost.scripts():
        for command in script.commands:
            for message in _prose_in(command) if command.program in PROGRAMS else ():
                pieces = script.expanded(message.pieces)
                if not script.is_exact:  # The outer shell may put any text in.
                    yield attrs.evolve(message, pieces=[*pieces, Expansion()], is_exact=False)
                else:
                    yield attrs.evolve(message, pieces=pieces)


def seems_to_post(source: str) -> bool:
    """Whether a script that cannot be read has a command such as `git commit` in it."""
    commands = (found.split() for found in re.findall(_COMMAND_START, source))
    return any(_take_subcommand(program, deque(words)) for program, *words in commands)


def _prose_in(command: Command) -> Iterator[Message]:
    values = deque(word.value for word in command.arguments[1:])
    if not (options := _take_subcommand(command.program, values)):
        return
    words = command.arguments[len(command.arguments) - len(values) :]
    body_name = _MARKDOWN_NAME if options.markdown else _PLAIN_NAME
    # `"$@"` and `"${options[@]}"` may hold a message with its option.
    if any(word.pieces == [Expansion()] for word in words):
        yield Message(command, body_name, [Expansion()])
    paragraphs: list[Piece] = []
    for option, word, start in _option_values(deque(words), options):
        value, pieces = word.value[start:], word.pieces_from(start)
        if option in options.file:
            yield _from_file(command, body_name, pieces)
        elif option in options.json:
            message = _from_file(command, _MARKDOWN_NAME, pieces)
            text = Word(message.pieces)
            if re.search(r'"(title|body)"\s*:', text.value) or message.pieces == [Expansion()]:
                yield attrs.evolve(message, is_exact=False)
        elif option in options.fields:
            for key, name in (("title=", _PLAIN_NAME), ("body=", _MARKDOWN_NAME)):
                if value.startswith(f"{key}@"):  # `@` names a file.
                    yield _from_file(command, name, word.pieces_from(start + len(key) + 1))
                elif value.startswith(key):
                    pieces = word.pieces_from(start + len(key))
                    yield Message(command, name, pieces, is_exact=not word.may_split)
        elif command.program == "git" and not word.may_split:  # Each `-m` is one paragraph.
            paragraphs += [*pieces, Expansion("\n\n")]
        else:
            name = _PLAIN_NAME if option in options.plain else _MARKDOWN_NAME
            yield Message(command, name, pieces, is_exact=not word.may_split)
    if paragraphs:
        yield Message(command, _PLAIN_NAME, paragraphs[:-1])


def _from_file(command: Command, name: str, path: list[Piece]) -> Message:
    """The message in a file, which is known if that is standard input or a `<(...)`."""
    match path:
        case [Expansion(contents=contents)]:
            return Message(command, name, [*contents] or [Expansion()])
    if (file := Word(path).value) in _STANDARD_INPUT:
        return Message(command, name, _standard_input(command) or [Expansion()])
    return Message(command, name, [Expansion()], file=file)


def _standard_input(command: Command) -> list[Piece]:
    if text := command.input_text:
        return text.pieces
    source = command.piped_from
    return printed_pieces(source.arguments) if source and not source.output else []


def _take_subcommand(program: str, words: deque[str]) -> _ProseOptions | None:
    """Remove the words up to the end of the subcommand, and return its options."""
    subcommand = [program]
    while words and len(subcommand) < 3:
        word = words.popleft()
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
    known = options.plain | options.markdown | options.file | options.fields | options.json
    switches = f"[{options.switches}]*+" if options.switches else ""
    while words and (word := words.popleft()).value != "--":
        found = re.match(rf"(--[\w-]+)(=|\Z)|-{switches}(\w)", word.value)
        option = found and (found[1] or f"-{found[3]}")
        if not (found and option and option in known):
            continue
        start = found.end()
        if start == len(word.value) and not found[2] and words:
            word, start = words.popleft(), 0
        yield option, word, start
