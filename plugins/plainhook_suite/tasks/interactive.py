"""Finds commands that need a terminal, which a task does not have."""

import re

from plainhook_suite._shared.shell import SHELLS, Script, SimpleCommand

_EDITORS = {"vi", "vim", "nvim", "view", "vimdiff", "nano", "pico", "emacs", "micro", "hx", "joe"}
_MONITORS = {"top", "htop", "btop", "tig", "lazygit"}
_INTERPRETERS = r"i?python[\d.]*|pypy3?|node|deno|irb|ruby|lua|ghci|psql|mysql|sqlite3|redis-cli"
_BATCH = r"--(?:version|help|headless|batch|script)|-batch|-[eE]s?"
_PATCHING = {"add", "checkout", "commit", "reset", "restore", "stash"}


def why_interactive(script: Script) -> str:
    """Why a script needs a terminal, as `vim a` or `git add -p` does, with advice; or ""."""
    for command in script.commands:
        if "tmux" in command.wrappers:  # A pane is a terminal.
            continue
        if advice := _advice(command, script):
            words = " ".join(command.words)
            return f"`{words:.80}` is interactive, and a task has no terminal. {advice}"
    return ""


def _advice(command: SimpleCommand, script: Script) -> str:
    program, arguments = command.program, command.words[1:]
    if program == "git":
        return _git_advice(arguments, script)
    if any(re.fullmatch(_BATCH, word) for word in arguments):
        return ""
    if program in _EDITORS:
        return "Change files with the edit tool."
    if program in _MONITORS and not any(re.match(r"-\w*[bl]", word) for word in arguments):
        return "Use a command that prints and ends."
    if program in SHELLS or re.fullmatch(_INTERPRETERS, program):
        fed = command.piped or any(each.operator[0] == "<" for each in command.redirects)
        # These add arguments that the text does not show.
        fed |= "xargs" in command.wrappers or "parallel" in command.wrappers
        if not fed and set(arguments) <= {"-i", "-l", "--login"}:
            return "Give it a script to run."
    return ""


def _git_advice(arguments: tuple[str, ...], script: Script) -> str:
    words = list(arguments)
    while words and words[0].startswith("-"):
        del words[: 2 if words[0] in ("-C", "-c") else 1]
    subcommand, options = "".join(words[:1]), set(words[1:])
    text = " ".join(command.text for command in script.commands)
    if subcommand == "rebase" and options & {"-i", "--interactive"}:
        if "--autosquash" not in options and not re.search(r"(?i)sequence[._]editor=", text):
            return "Leave out -i, or set GIT_SEQUENCE_EDITOR to a script."
    elif subcommand in _PATCHING and words[1:2] != ["show"]:
        asks = {"-p", "--patch", "--interactive", *(["-i"] if subcommand == "add" else [])}
        if options & asks and not any(command.piped for command in script.commands):
            return "Name whole files, or use `git apply`."
    return ""
