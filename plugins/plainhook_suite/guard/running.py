"""Runs a gate's command, and words what came of it."""

import asyncio
import hashlib
import os
import re
import shutil
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from subprocess import DEVNULL, STDOUT

import attrs

from plainhook import Context
from plainhook_suite.environment import sanitised
from plainhook_suite.guard.options import RECIPES, Gate
from plainhook_suite.processes import MARK, end_tree
from plainhook_suite.redaction import redact

_MOST_LINES, _MOST_CHARACTERS, _KEPT_BYTES = 40, 4000, 32 * 1024
_GRACE_SECONDS = 1
_NOT_FOUND = 127
_NO_PACKAGE = re.compile(
    r"\Anpm \S+ (?:code ENOTCACHED|(?:npx )?canceled)|\Aerror: Could not find an"
)
_COLOUR = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_VOLATILE = re.compile(
    r"\b\d[\d.,]* ?(?:[mnu]?s|secs?|seconds?|m|min)\b|\b\d\d?:\d\d:\d\d[\d.,]*|\b0x[\da-f]{6,}"
    r"|duration_ms:? [\d.]+|\bpytest-\d+"
)


@attrs.frozen
class Outcome:
    """A `status` of None is a timeout."""

    gate: Gate
    status: int | None
    output: str

    @property
    def passed(self) -> bool:
        return self.status == 0

    @property
    def not_installed(self) -> bool:
        """Only for a recipe: the user's own command may lack a program that the model removed."""
        missing = self.status == _NOT_FOUND or bool(_NO_PACKAGE.search(self.output))
        return missing and self.gate in RECIPES.values()

    @property
    def headline(self) -> str:
        if self.passed:
            return f'[guard "{self.gate.name}" passed]'
        limit = f"timed out after {self.gate.timeout:g} s"
        cause = limit if self.status is None else f"exit {self.status}"
        return f'[guard "{self.gate.name}" failed ({cause})]'

    @property
    def report(self) -> str:
        lines = redact(_COLOUR.sub("", self.output)).rstrip().splitlines()
        tail = "\n".join(lines[-_MOST_LINES:])[-_MOST_CHARACTERS:]
        cut = "" if tail == "\n".join(lines) else "[earlier output is cut]\n"
        return f"{self.headline}\n{cut}{tail}".rstrip()

    @property
    def fingerprint(self) -> str:
        """The same for two failures that differ only in timings and the like."""
        steady = f"{self.status} {_VOLATILE.sub('', self.output)}"
        return "" if self.passed else hashlib.sha256(steady.encode()).hexdigest()


async def check(context: Context, gate: Gate, files: Mapping[str, str]) -> Outcome:
    """Run a gate for `files`, each with the tool that changed it, within one time limit.

    A command that names `GUARD_FILE` runs for each file that is left, and any other runs once.
    """
    runs = list(files.items())[-1:]
    if "GUARD_FILE" in gate.run:
        gone = {file for file in files if not os.path.lexists(context.root / file)}
        runs = [(file, tool) for file, tool in files.items() if file not in gone]
    environment = sanitised(context.options.env_allowlist)
    status: int | None = 0
    output = bytearray()
    try:
        async with asyncio.timeout(gate.timeout):
            for file, tool in runs:
                given = {"GUARD_TOOL": tool, "GUARD_FILE": re.sub("^-", "./-", file)}
                earlier = bytes(output)
                if code := await _run(gate.run, context.root, environment | given, output):
                    status = code
                else:
                    output[:] = earlier
    except TimeoutError:
        status = None
    return Outcome(gate, status, output.decode(errors="replace"))


async def _run(command: str, root: Path, environment: dict[str, str], output: bytearray) -> int:
    mark = os.urandom(8).hex()
    transport, process = await asyncio.get_running_loop().subprocess_shell(
        lambda: _Process(output),
        command,
        executable=shutil.which("bash") if os.name == "posix" else None,
        cwd=root,
        env=environment | {MARK: mark},
        stdin=DEVNULL,
        stderr=STDOUT,
        start_new_session=True,
    )
    with closing(transport):
        try:
            await process.exited.wait()
        except asyncio.CancelledError:
            await asyncio.to_thread(end_tree, transport.get_pid(), mark=mark, grace=_GRACE_SECONDS)
            await process.exited.wait()
            raise
        # A build daemon that the command leaves behind may hold the pipe open for good.
        with suppress(TimeoutError):
            await asyncio.wait_for(process.drained.wait(), _GRACE_SECONDS)
        return transport.get_returncode() or 0


class _Process(asyncio.SubprocessProtocol):
    """Keeps the end of the output, however much there is."""

    def __init__(self, output: bytearray) -> None:
        self._output = output
        self.exited, self.drained = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        self._output += os.fsencode(data)
        del self._output[:-_KEPT_BYTES]

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.drained.set()

    def process_exited(self) -> None:
        self.exited.set()
