"""Finds the calls of git in a shell text, and reads their options as git does."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

import attrs

from plainhook_suite._shared.shell import SHELLS, Script, SimpleCommand
from plainhook_suite.safety.places import CommandPlace, with_places

_VALUED_GLOBALS = re.compile(r"-[Cc]|--(git-dir|work-tree|namespace|config(-env)?|attr-source)")
_BEFORE_SUBCOMMAND = re.compile(r"(?!(-h|--help|-v|--version)$)-|for-each-repo$")
_PROGRAM = re.compile(r"git(?:-([a-z-]+))?|hub|[$`].*\bgit(?:_\w+)?[)}`]?")
_VARIABLE = re.compile(r"\$\{?(?P<name>\w+)(?:\[[@*]\]|:?(?P<sign>[-=+])(?P<other>.*)(?=\}))?\}?")
_LOOP = re.compile(r"\bfor (\w+) in ([^;\n$`]+)[;\n]")
_PWD = re.compile(r"^(?:\$PWD\b|\$\{PWD\}|\$\(pwd\)|`pwd`)")
_BRACES = re.compile(r"(?<!\$)\{([^{},]*,[^{}]*)\}")
_MAX_BRACED_WORD, _MAX_ALTERNATIVES = 500, 100
_SUBSTITUTIONS = ("$(", "<(", "`")
_LISTS_EVERY_CHANGE = r"git (diff( HEAD)? --name-only( HEAD)?|ls-files( -m| --modified)?)( -z)?"
_MENTION = re.compile(r"(?=\b(git\b[^;&|\n]{0,500}))")

Expanded = tuple[SimpleCommand, list[str], CommandPlace]
"""A command, what its words expand to, and where it runs."""


@attrs.frozen
class Arguments:
    """A subcommand's arguments, with each known option under its first name."""

    options: frozenset[str]
    operands: tuple[str, ...]
    paths: tuple[str, ...]
    """The operands after `--`, which `operands` also has."""
    values: dict[str, str]

    def has(self, *options: str) -> bool:
        """Whether any of these options was given."""
        return not self.options.isdisjoint(options)


@attrs.frozen
class GitCall:
    """One run of git: its subcommand, the words after that, and where it runs."""

    subcommand: str
    words: tuple[str, ...]
    config: dict[str, str]
    """What `-c` sets, with the keys in lower case."""
    place: CommandPlace
    fed_by: "GitCall | None" = None
    """The call whose output is piped straight into this one."""

    def __str__(self) -> str:
        return " ".join(("git", self.subcommand, *self.words))

    def arguments(self, known: str) -> Arguments:
        """Read the words, given the options that matter, as in `force|f exclude|e=`.

        A final `=` marks an option that takes a value. As in git, options may follow operands,
        short ones may be bundled, and long ones may be abbreviated or undone with `--no-`.
        """
        specs = {name: spec for spec in known.split() for name in spec.rstrip("=").split("|")}
        options: set[str] = set()
        operands, values, rest = [], {}, iter(self.words)
        for word in takewhile(lambda each: each != "--", rest):
            if word == "-" or not word.startswith("-"):
                operands.append(word)
                continue
            for spec, value in _options_in(word, specs):
                name = re.split("[|=]", spec)[0]
                if word.startswith("--no-"):
                    options.discard(name)
                    break
                options.add(name)
                if spec.endswith("="):
                    values[name] = next(rest, "") if value is None else value
                    break
        paths = tuple(rest)
        return Arguments(frozenset(options), (*operands, *paths), paths, values)


def _options_in(word: str, specs: dict[str, str]) -> Iterator[tuple[str, str | None]]:
    """The known options in a word, each with the rest of the word, if more follows it."""
    if word.startswith("--"):
        name, equals, value = word[2:].removeprefix("no-").partition("=")
        longs = sorted((long for long in specs if long[1:] and long.startswith(name)), key=len)
        yield from ((specs[long], value if equals else None) for long in longs[:1])
    else:
        for index, letter in enumerate(word[1:], 2):
            if letter in specs:
                yield specs[letter], word[index:] or None


def expanded_commands(text: str, script: Script, start: CommandPlace) -> Iterator[Expanded]:
    """Each command, with its words as far as the text shows what they expand to."""
    variables: dict[str, list[str]] = {}
    loops = {name: words.replace('"', "").split() for name, words in _LOOP.findall(text)}
    for command, place in with_places(text, script, start):
        used = (found["name"] for word in command.words if (found := _VARIABLE.fullmatch(word)))
        rounds = [{name: [value]} for name in used for value in loops.get(name, ())]
        for each in rounds[:_MAX_ALTERNATIVES] or [{}]:
            words = _expanded(command, variables | each)
            yield command, words if command.literal else [_PWD.sub(".", w) for w in words], place
        variables |= _assigned(command)


def git_calls(text: str, script: Script, commands: Sequence[Expanded]) -> Iterator[GitCall]:
    """Every call that a text may make. Where it is unclear what will run, a mention counts."""
    pipeline: list[SimpleCommand] = []
    for command, words, place in commands:
        if command.piped and command.wrappers and _is_fed_every_change(pipeline):
            words = [*words, "."]
        feeders = _call(pipeline[-1].words, place) if command.piped and pipeline else iter(())
        yield from (attrs.evolve(call, fed_by=next(feeders, None)) for call in _call(words, place))
        runs_operand = command.program in (*SHELLS, "source", ".")
        for word in command.words[: 2 if runs_operand else 1]:
            if word.startswith(_SUBSTITUTIONS):  # What it prints is run.
                yield from _mentions(word)
        if command.piped and command.program in SHELLS and _has_no_operand(command):
            for writer in pipeline:
                if writer.program not in ("echo", "printf", "grep"):
                    yield from _mentions(" ".join(writer.words))
        pipeline = [*pipeline, command] if command.piped else [command]
    if not script.parsed:
        yield from _mentions(text.replace("\\\n", ""))


def _call(words: Sequence[str], place: CommandPlace) -> Iterator[GitCall]:
    program = _PROGRAM.fullmatch(SimpleCommand(tuple(words[:1]), "").program)
    if not program:
        return
    rest, config = [*filter(None, program.groups()), *words[1:]], {}
    while rest and _BEFORE_SUBCOMMAND.match(rest[0]):
        option = rest.pop(0)
        operand = rest.pop(0) if _VALUED_GLOBALS.fullmatch(option) and rest else ""
        if option == "-c":
            key, equals, value = operand.partition("=")
            config[key.lower()] = value if equals else "true"
        elif option == "-C":
            place = place.within(operand)
        elif option not in ("--no-pager", "-P"):
            place = CommandPlace()
    if rest and (alias := config.get(f"alias.{rest[0].lower()}")):
        yield from _mentions(" ".join([alias if alias[0] == "!" else f"git {alias}", *rest[1:]]))
    elif rest:
        yield GitCall(rest[0], tuple(rest[1:]), config, place)


def _mentions(text: str) -> Iterator[GitCall]:
    """The git calls that a text names anywhere, even in quotes, as in `echo "git clean -f"`."""
    for mention in _MENTION.findall(text):
        yield from _call(re.sub(r"""["'`()\\]""", " ", mention).split(), CommandPlace())


def _is_fed_every_change(pipeline: list[SimpleCommand]) -> bool:
    """Whether a pipeline ends as `git diff --name-only | xargs` does, with no filter between."""
    if len(pipeline) < 2 or pipeline[-1].program != "xargs":
        return False
    return bool(re.fullmatch(_LISTS_EVERY_CHANGE, " ".join(pipeline[-2].words)))


def _has_no_operand(command: SimpleCommand) -> bool:
    return all(word.startswith("-") for word in command.words[1:])


def _assigned(command: SimpleCommand) -> dict[str, list[str]]:
    declares = command.program in ("export", "local", "readonly", "declare")
    pairs = (word.partition("=") for word in (command.words if declares else command.assignments))
    return {name: value.strip("()").split() for name, equals, value in pairs if equals}


def _expanded(command: SimpleCommand, variables: dict[str, list[str]]) -> list[str]:
    """The words as far as the text shows what they expand to, with `.` for every change."""
    if command.literal:
        return list(command.words)
    words: list[str] = []
    for word in command.words:
        if variable := _VARIABLE.fullmatch(word):
            other = variable["other"].strip("\"'").split() if variable["sign"] else [word]
            words += other if variable["sign"] == "+" else variables.get(variable["name"], other)
        elif re.fullmatch(rf"(\$\(|`){_LISTS_EVERY_CHANGE}[)`]", word):
            words.append(".")
        else:
            words += islice(_alternatives(word), _MAX_ALTERNATIVES)
    return words


def _alternatives(word: str) -> Iterator[str]:
    """`a{b,c}` is `ab` and `ac`. A word with a space was quoted, and its braces with it."""
    if " " in word or len(word) > _MAX_BRACED_WORD or not (group := _BRACES.search(word)):
        yield word
        return
    for each in group[1].split(","):
        yield from _alternatives(word[: group.start()] + each + word[group.end() :])
