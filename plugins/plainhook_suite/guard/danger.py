"""Recognises gate commands that open the machine to the network or run code from it."""

import re

from plainhook_suite._shared.shell import SHELLS, SimpleCommand, read

_SOCKET = re.compile(r"/dev/(?:tcp|udp)/")
_NETCATS = {"nc", "ncat", "netcat", "nc.traditional", "nc.openbsd"}
_FETCHERS = {"curl", "wget", "fetch", "telnet", *_NETCATS}
_DECODERS = {"base64", "base32", "basenc", "xxd", "openssl"}
_SHELL_SETTINGS = {"pipefail", "errexit", "nounset", "xtrace"}  # The values of `-o`.
_INTERPRETER = re.compile(r"python[\d.]*|node|bun|deno|perl|ruby|php|pwsh|eval|source|\.")
_SUBSTITUTION = re.compile(r"[$<]\(|`")


def danger_in(run: str) -> str:
    """Why a command is refused, to follow "it", as in "makes a named pipe". "" if it is safe."""
    script = read(run)
    if not script.parsed:
        if _SOCKET.search(run):
            return "redirects to a network socket"
        return "cannot be read as shell; put it in a script and name that"
    has_fetched = False  # Whether anything has been downloaded or decoded so far.
    for command in script.commands:
        if danger := _danger_of(command):
            return danger
        reads_fetched = has_fetched and _reads(command)
        if _interprets(command) and (reads_fetched or _runs_fetched_text(command)):
            return "runs downloaded or decoded text"
        has_fetched |= command.program in _FETCHERS | _DECODERS
    return ""


def _danger_of(command: SimpleCommand) -> str:
    program, arguments = command.program, command.words[1:]
    targets = [each.target for each in command.redirects if not each.operator.startswith("<<")]
    if any(map(_SOCKET.search, (*targets, *command.assignments))):
        return "redirects to a network socket"
    if program == "mkfifo" or (program == "mknod" and "p" in arguments):
        return "makes a named pipe"
    if program == "socat":
        return "relays a socket"
    if program in _NETCATS and _has(arguments, r"-[a-zA-Z]*[ec].*|--(?:sh-|lua-)?exec.*"):
        return "has netcat run a program"
    if program in SHELLS and _has(arguments, "-[a-z]*i[a-z]*") and not _has(arguments, r"-\w*c\w*"):
        return "starts an interactive shell"
    return ""


def _interprets(command: SimpleCommand) -> bool:
    return command.program in SHELLS or bool(_INTERPRETER.fullmatch(command.program))


def _reads(command: SimpleCommand) -> bool:
    """Whether an interpreter takes its program from a pipe: `| sh` does, `| node a.js` does not."""
    arguments = command.words[1:]
    from_input = all(word.startswith("-") or word in _SHELL_SETTINGS for word in arguments)
    return command.piped and (from_input or _has(arguments, "-s?|/dev/stdin"))


def _runs_fetched_text(command: SimpleCommand) -> bool:
    """Whether an interpreter runs a download, as in `sh -c "$(curl ...)"` or `bash <(curl ...)`."""
    operands = [word for word in command.words[1:] if not word.startswith("-")]
    for text in operands[:1] or [each.target for each in command.redirects]:
        if _SUBSTITUTION.match(text):
            programs = {each.program for each in read(f": {text}").commands}
            if programs & (_FETCHERS | _DECODERS):
                return True
    return False


def _has(arguments: tuple[str, ...], pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in arguments)
