"""The shell of a read-only agent: what is not known to read is refused."""

import re

from plainhook import Refused
from plainhook_suite._shared import shell

# No argument makes one of these write or run anything, so a glob may supply some.
_HARMLESS = ("cat", "cd", "cut", "diff", "echo", "grep", "head", "ls", "nl", "pwd", "tail", "wc")
_GIT_READERS = (
    *("blame", "cat-file", "diff", "grep", "log", "ls-files", "ls-tree", "merge-base"),
    *("rev-list", "rev-parse", "shortlog", "show", "status", "describe", "for-each-ref"),
    "show-ref",
)
# Subcommands that also write, with the arguments with which they only list.
_GIT_LISTERS = {
    "branch": r"(?:(?:-[arv]+|--(?:all|list|remotes|show-current)) )*",
    "config": r"(?:--(?:local|global) )?(?:(?:--list|-l|list) |(?:--get|--get-all|get) [^-\s]\S* )",
    "reflog": r"(?:show (?:\S+ )*)?",
    "remote": r"(?:-v |--verbose |get-url \S+ )?",
    "stash": r"(?:list|show) (?:\S+ )*",
    "tag": r"(?:-n\d* |--sort=\S+ )*(?:(?:-l|--list) (?:--sort=\S+ |[^-\s]\S* )*)?",
    "worktree": r"list (?:--porcelain )?",
}
# The arguments with which the others would. A long option may be abbreviated.
_WRITING = {
    "find": r"-(delete|exec|execdir|ok|okdir|fls|fprint.*)",
    "git": r"--(ou|op|ext-|help).*|--o(=.*)?",
    "rg": r"--(pre|hostname-bin)(=.*)?",
    "sort": r"--(o|co).*|-[a-zA-Z]*o.*",
    "uniq": r"(?!-[cdiu]+$).*",
}
_ONLY_GLOBS = re.compile(r"""(\\.|'[^']*'|"(\\.|[^"\\$`])*\$?"|[^$`({'"\\])*""", re.DOTALL)
_DISCARDING = {(">", "/dev/null"), ("&>", "/dev/null"), (">&", "1"), (">&", "2")}
_PRINTS_LINES = re.compile(r"(\d+(,(\d+|\$))?p;?)+")
_ADVICE = (
    f"Use {', '.join(sorted([*_HARMLESS, *_WRITING.keys() - {'git'}]))}, sed -n 1,9p or git "
    f"{'/'.join([*_GIT_READERS, *_GIT_LISTERS])}, with no variables, loops or redirections."
)


def check_command(text: str) -> None:
    """Raise `Refused` unless a shell text only reads, as `git log | head` does."""
    if fault := _fault(text):
        raise Refused(f"This agent is read-only, and cannot run {fault[:120]!r}. {_ADVICE}")


def _fault(text: str) -> str:
    """The part of a text that is not known to only read, or ""."""
    script, rest = shell.read(text), text
    if not script.parsed:
        return text
    for command in script.commands:
        # Loops and tests set variables and evaluate them, without being commands.
        between, found, rest = rest.partition(command.text)
        if not (found and _only_joins(between)):
            return text
        if not _reads(command):
            return command.text
    return "" if _only_joins(rest) else text


def _only_joins(text: str) -> bool:
    return not text.strip(" \t\r\n;|&")


def _reads(command: shell.SimpleCommand) -> bool:
    redirects = {(each.operator, each.target) for each in command.redirects}
    if command.assignments or not command.words or redirects - _DISCARDING:
        return False
    program, *arguments = command.words  # Not `.program`, which takes ./ls for ls.
    if program in _HARMLESS:
        return command.literal or bool(_ONLY_GLOBS.fullmatch(command.text))
    if not (command.literal or _globs_are_files(command)):
        return False
    if program == "sed":
        return _sed_reads(arguments)
    if program == "git" and not _git_reads(arguments):
        return False
    writing = _WRITING.get(program)
    return bool(writing and not any(re.fullmatch(writing, each, re.DOTALL) for each in arguments))


def _globs_are_files(command: shell.SimpleCommand) -> bool:
    """Whether no file, whatever its name, could pass for an option that writes.

    For rg that would have to be `--pre=NAME.py` or the like, with such a program on PATH.
    """
    globs = [word for word in command.words if re.search(r"[*?[]", word)]
    is_safe = r"[\w.][\w./-]*/.*"
    if command.words[0] == "rg":
        is_safe += r"|[^-].*\.(?!exe|bat|cmd)\w+"
    is_plain = _ONLY_GLOBS.fullmatch(command.text) and command.words[0] in ("rg", "git", "sort")
    return bool(is_plain) and all(re.fullmatch(is_safe, each) for each in globs)


def _sed_reads(arguments: list[str]) -> bool:
    match arguments:
        case ["-n", script, *files] if _PRINTS_LINES.fullmatch(script):
            return not any(file.startswith("-") for file in files)
    return False


def _git_reads(arguments: list[str]) -> bool:
    while arguments[:1] in (["--no-pager"], ["-C"]):
        arguments = arguments[2 if arguments[0] == "-C" else 1 :]
    match arguments:
        case [subcommand, *options] if subcommand in _GIT_LISTERS:
            return bool(re.fullmatch(_GIT_LISTERS[subcommand], "".join(f"{o} " for o in options)))
        case ["grep", *options]:  # -O runs a program on the files that match.
            return not any(re.match(r"-\w*O", option) for option in options)
        case [subcommand, *_]:
            return subcommand in _GIT_READERS
    return False
