"""Recognises the report of a command that succeeded, and makes its decoration plain.

The commands are a list of what may be rewritten, since no list of what prints files is complete.
"""

import re
import shlex
from collections.abc import Iterable
from itertools import groupby

from plainhook import AfterTool, Context, apply_replacements


def _commands(programs: str, subcommands: str) -> list[str]:
    """Every pairing: `npm yarn` and `ls` give `npm ls` and `yarn ls`."""
    return [f"{program} {sub}" for program in programs.split() for sub in subcommands.split()]


_REPORTS = (
    *("tree", "pytest", "py.test", "jest", "vitest", "mocha", "ava", "rspec", "phpunit", "ctest"),
    *_commands("npm pnpm yarn bun", "install i ci add remove uninstall update test t"),
    *_commands("npm pnpm yarn", "ls list audit outdated why"),
    *_commands("cargo", "build b check c test t tree install add update fetch"),
    *_commands("pip pip3", "install uninstall download"),
    *_commands("uv poetry", "sync lock add remove install build tree"),
    *_commands("go", "build test get"),
    *_commands("dotnet", "build restore test"),
    *_commands("bundle composer", "install update"),
    *_commands("vite next", "build"),
    *_commands("docker", "build pull"),
    *("uv pip install", "deno test", "playwright test", "node --test", "pipdeptree"),
)
_LAUNCHERS = (("npx",), ("bunx",), ("python", "-m"), ("python3", "-m"))
"""Words that only start the program after them."""
_FILTERS = ("head", "tail")
_FILTER_ARGUMENT = re.compile(r"-n|--lines|(?:-n?|\+|--lines=)?[-+]?\d+")
_JOINED_STREAMS = re.compile(r"\s2>\s*(?:&1|/dev/null)(?![^\s|&])")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*")
# With these a test runner prints what the user's own code does.
_SHOWS_OWN_OUTPUT = re.compile(r"-s|--no-?capture|--capture=.*|--show-output|--json")

_COLOUR = r"\x1b\[[0-9;]*m"
_MARK = r"[^\w\x00-\x7f\u2010-\u201f\ufeff]|\u2139"
_DECORATION = re.compile(rf"(?:[ \t]|{_COLOUR}|{_MARK})*")
_FRAME = re.compile(r"[\u2500-\u257f]")
# A pipe hides the exit status, and not every agent host gives one.
_FAILURE = re.compile(
    r"(?mi)^[ \t]*[\u2715-\u2718\u274c\xd7]|\b[1-9]\d* (?:failed|failing|failures?|errors?)\b"
    r"|^\W*(?:(?-i:FAIL(?:ED)?\b|E {3})|not ok\b|error\b|npm (?:ERR!|error)|fail [1-9]|Traceback)"
)


def is_report(event: AfterTool, more_programs: Iterable[str]) -> bool:
    """Whether a result is that of a shell command which succeeded and only prints reports."""
    texts = [part.text for part in event.result.content if part.text]
    if event.tool != "shell" or all(map(str.isascii, texts)):
        return False
    if event.result.metadata.get("exit", 0) != 0:
        return False
    known = [program.split() for program in (*_REPORTS, *more_programs)]
    if not _only_reports(str(event.input.get("command", "")), known):
        return False
    return not any(_FAILURE.search(re.sub(_COLOUR, "", text)) for text in texts)


def _only_reports(command: str, known: list[list[str]]) -> bool:
    """Whether a command line is reports, with at most `cd`, `2>&1` and `| tail` around them."""
    if re.search(r"[`\n]|\$\(", command := command.strip()):
        return False
    lexer = shlex.shlex(_JOINED_STREAMS.sub(" ", command), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        tokens = list(lexer)
    except ValueError:
        return False

    operator, has_report = "&&", False
    for is_operator, group in groupby(tokens, lambda token: not token.strip("();<>|&")):
        words = list(group)
        if is_operator:
            operator = " ".join(words)
        elif operator in ("|", "|&"):
            if words[0] not in _FILTERS or not all(map(_FILTER_ARGUMENT.fullmatch, words[1:])):
                return False
        elif operator not in ("&&", ";"):
            return False
        elif words[0] != "cd":
            if not _is_known(words, known):
                return False
            has_report = True
    return has_report


def _is_known(words: list[str], known: list[list[str]]) -> bool:
    """Whether one command, such as `CI=1 .venv/bin/python -m pytest -q`, prints a report."""
    while words and _ASSIGNMENT.fullmatch(words[0]):
        words = words[1:]
    if not words or any(map(_SHOWS_OWN_OUTPUT.fullmatch, words)):
        return False
    bare = [words[0].rpartition("/")[2], *words[1:]]
    launched = [bare[len(each) :] for each in _LAUNCHERS if tuple(bare[: len(each)]) == each]
    return any(each[: len(start)] == start for each in (words, bare, *launched) for start in known)


def plain_decoration(context: Context, text: str) -> str:
    """Rewrite the frames, arrows and status marks that lead each line, and nothing after them."""
    lines = text.splitlines(keepends=True)
    boxed = _boxed_lines(lines)
    return "".join(
        line if line.isascii() or number in boxed else _plain_line(context, line)
        for number, line in enumerate(lines)
    )


def _plain_line(context: Context, line: str) -> str:
    end = _decoration_end(line)
    leading = [each for each in context.replacements(line, "result") if each.end <= end]
    return apply_replacements(line, leading)


def _decoration_end(line: str) -> int:
    """Where a line's decoration ends. A mark that touches the text may be part of a name."""
    lead = _DECORATION.match(line)[0]  # type: ignore[index]
    if len(lead) == len(line.rstrip("\r\n")):
        return len(lead)
    # In `tree`, what follows the last branch is a file's name, even if it starts with an emoji.
    if branch := re.search(r"[\u2514\u251c]\u2500\u2500 ", lead):
        return branch.end()
    return max(lead.rfind(" "), lead.rfind("\t")) + 1


def _boxed_lines(lines: list[str]) -> set[int]:
    """The lines of each box or table, which a plain left edge would leave half converted."""
    boxed: set[int] = set()
    for has_frame, group in groupby(enumerate(lines), lambda each: bool(_FRAME.search(each[1]))):
        block = dict(group)
        if has_frame and any(_FRAME.search(line, _decoration_end(line)) for line in block.values()):
            boxed |= block.keys()
    return boxed
