"""Programs that run another command, and where in their arguments that command stands."""

import re
from collections.abc import Iterator
from itertools import dropwhile, groupby, takewhile

import attrs

from plainhook_suite._shared.shell.script import SimpleCommand

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "ash", "fish"})

Words = tuple[str, ...]


@attrs.frozen
class Wrapper:
    """Describes the arguments that a program such as `sudo` takes before its command."""

    value_options: str = ""
    """The options that take a value, as `-u` in `sudo -u me ls`."""
    operands: int = 0
    """How many operands come before the command: one in `timeout 5 ls`."""
    script_options: str = ""
    """The options whose value is shell text, as in `su -c 'ls'`."""
    no_run: str = ""
    """The options with which nothing is run, as in `command -v ls`."""
    joins: bool = False
    """Whether the words are joined and handed to a shell, as by `ssh`."""

    def command(self, words: Words) -> Words | str:
        """The command in the wrapper's arguments, as words or as shell text."""
        rest, operands = list(words), self.operands
        while rest and (rest[0].startswith("-") or operands):
            word = rest.pop(0)
            if word == "--" and not operands:
                break
            if not word.startswith("-"):
                operands -= 1
            for option, attached in _options(word):
                if option in self.no_run.split():
                    return ()
                if option in self.script_options.split():
                    return attached or "".join(rest[:1])
                if option in self.value_options.split():
                    if not attached:
                        del rest[:1]
                    break
        return " ".join(rest) if self.joins and rest else tuple(rest)


_CONTAINER = Wrapper("-e --env --env-file -u --user -w --workdir --index", operands=1)
_CONDA = Wrapper("-n --name -p --prefix --cwd")
_WRAPPERS = {
    **dict.fromkeys(["builtin", "busybox", "chronic", "coproc", "nohup", "setsid"], Wrapper()),
    **dict.fromkeys(["noglob", "unbuffer", "winpty", "bundle exec", "pipenv run"], Wrapper()),
    **dict.fromkeys(["poetry run", "pdm run", "pnpm exec", "yarn exec"], Wrapper()),
    **dict.fromkeys(["yarn workspaces foreach exec", "git bisect run"], Wrapper()),
    **dict.fromkeys(["conda run", "mamba run", "micromamba run"], _CONDA),
    **dict.fromkeys(["docker exec", "podman exec", "docker compose exec"], _CONTAINER),
    **dict.fromkeys(["npx", "npm exec"], Wrapper("-p --package -w", script_options="-c --call")),
    **dict.fromkeys(["nix develop -c", "nix develop --command"], Wrapper()),
    "caffeinate": Wrapper("-t -w"),
    "chroot": Wrapper(operands=1),
    "command": Wrapper(no_run="-v -V"),
    "direnv exec": Wrapper(operands=1),
    "doas": Wrapper("-u -C"),
    "env": Wrapper("-u --unset -C --chdir", script_options="-S --split-string"),
    "eval": Wrapper(joins=True),
    "exec": Wrapper("-a"),
    "flock": Wrapper("-w --timeout -E", operands=1, script_options="-c --command"),
    "git rebase": Wrapper("--onto -s -X", operands=2, script_options="-x --exec"),
    "git submodule foreach": Wrapper(joins=True),
    "ionice": Wrapper("-c --class -n --classdata"),
    "kubectl exec": Wrapper("-n --namespace -c --container", operands=1),
    "lerna exec": Wrapper("--scope --ignore --concurrency", joins=True),
    "nice": Wrapper("-n --adjustment"),
    "nix-shell --run": Wrapper(joins=True),
    "parallel": Wrapper("-j --jobs -n -N -I -a -S", joins=True),
    "repo forall -c": Wrapper(joins=True),
    "script": Wrapper(operands=1, script_options="-c --command"),
    "ssh": Wrapper("-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W", operands=1, joins=True),
    "stdbuf": Wrapper("-i -o -e"),
    "strace": Wrapper("-e -o -p -s"),
    "su": Wrapper("-s --shell -g", operands=1, script_options="-c --command"),
    "sudo": Wrapper("-u --user -g --group -C -D --chdir -h -p -R -T -U", no_run="-l --list -e"),
    "taskset": Wrapper(operands=1),
    "time": Wrapper("-f --format -o --output"),
    "timeout": Wrapper("-k --kill-after -s --signal", operands=1),
    "uv run": Wrapper("--with --python -p --project --directory --group --extra --package"),
    "watch": Wrapper("-n --interval", joins=True),
    "wsl": Wrapper("-d --distribution -u --user --cd"),
    "xargs": Wrapper("-a --arg-file -d --delimiter -E -I -L -n --max-args -P --max-procs -s"),
}
_TAKES_NO_VALUE = re.compile(r"-[rqA]|--(recursive|parallel|stream|silent|quiet|all|no-.*|.*=.*)")
_TMUX_STARTS = re.compile(r"new(w|-[sw].*)?|split.*|respawn.*|run(-shell)?")
_TMUX_KEYS = {"Enter": "\n", "C-m": "\n", "C-j": "\n", "C-c": "\n", "Space": " "}


def wrapped_by(command: SimpleCommand, stdin: str) -> Iterator[Words | str]:
    """What a command runs, as words or as shell text. `stdin` is its input, as far as is known."""
    program, arguments = command.program, command.words[1:]
    if program in SHELLS:
        yield _script(arguments, stdin)
    elif program in ("cmd", "pwsh", "powershell"):  # Simple commands read alike in these.
        rest = dropwhile(lambda word: word.lower() not in ("/c", "-c", "-command"), arguments)
        yield " ".join(list(rest)[1:])
    elif program in ("mise", "dotenv", "op", "doppler", "aws-vault") and "--" in arguments:
        yield arguments[arguments.index("--") + 1 :]
    elif program == "tmux":
        yield from _tmux(arguments)
    elif program == "trap":
        yield from [word for word in arguments if not word.startswith("-")][:1]
    elif program in ("find", "fd"):
        for index, word in enumerate(arguments, 1):
            if re.fullmatch("-(exec|ok)(dir)?|-[xX]|--exec(-batch)?", word):
                yield tuple(takewhile(lambda each: each not in (";", "+"), arguments[index:]))
    for name, wrapper in _WRAPPERS.items():
        first, *subcommands = name.split()
        if first == program and (own := _after(subcommands, arguments)):
            yield wrapper.command(own) or (stdin if program == "ssh" else ())


def _after(subcommands: list[str], arguments: Words) -> Words:
    """The arguments after these subcommands, each of which may follow options and their values.

    Those options are not listed, so the word after all but the commonest is taken for its value.
    """
    wanted, is_value = list(subcommands), False
    for index, word in enumerate(arguments):
        if not wanted:
            return arguments[index:]
        if word == wanted[0]:
            del wanted[0]
        elif not (word.startswith("-") or is_value):
            break
        is_value = word.startswith("-") and not _TAKES_NO_VALUE.fullmatch(word)
    return ()


def _tmux(arguments: Words) -> Iterator[Words | str]:
    """What a sequence of tmux commands starts in a pane, or types into one."""
    for _, words in groupby(Wrapper("-f -L -S -T").command(arguments), lambda word: word == ";"):
        name, *rest = words
        if name in ("send", "send-keys"):
            keys = Wrapper("-t -N").command(tuple(rest))
            yield "".join(_TMUX_KEYS.get(key, key) for key in keys)
        elif _TMUX_STARTS.fullmatch(name):
            command = Wrapper("-c -e -F -l -n -p -s -t -x -y").command(tuple(rest))
            yield command[0] if len(command) == 1 else command  # Only a lone word goes to a shell.


def _script(arguments: Words, stdin: str) -> str:
    """The text that a shell runs: its operand with `-c`, or else its input."""
    rest, letters = list(arguments), ""
    while rest and rest[0].startswith(("-", "+")):
        option = rest.pop(0)
        letters += option[1:] if re.match("-[^-]", option) else ""
        if re.fullmatch("[-+][a-z]*[oO]|--rcfile|--init-file", option):
            del rest[:1]
    if "n" in letters:  # It only checks the syntax.
        return ""
    if "c" in letters:
        return "".join(rest[:1])
    return stdin if "s" in letters or not rest else ""


def _options(word: str) -> Iterator[tuple[str, str]]:
    """Each option in a word, with its possible value: `-ab` gives `(-a, b)` and `(-b, "")`."""
    if word.startswith("--"):
        option, _, value = word.partition("=")
        yield option, value
    elif word.startswith("-"):
        yield from ((f"-{word[index]}", word[index + 1 :]) for index in range(1, len(word)))
