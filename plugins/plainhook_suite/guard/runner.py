"""Runs the commands of one gate, and gathers the output of those that fail."""

import asyncio
import hashlib
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from subprocess import DEVNULL, STDOUT
from typing import Any

import attrs

from plainhook import Context
from plainhook_suite._shared.environment import sanitised
from plainhook_suite._shared.processes import MARK, end_tree

MAX_OUTPUT_BYTES = 8 * 2**20
_GRACE_SECONDS = 1

Command = str | Sequence[str]
"""Text for a shell, or a program with its arguments."""


@attrs.frozen
class Finished:
    """A command's exit status, and its stdout and stderr together."""

    status: int
    output: str

    @property
    def passed(self) -> bool:
        """Whether the exit status is 0."""
        return self.status == 0


class GateRunner:
    """Runs one gate's commands without secrets. Cancelling a run ends its process tree."""

    def __init__(self, context: Context) -> None:
        self.root = context.root
        self.status = 0
        """The exit status of the last check that failed, or 0."""
        self._store = context.store
        self._environment = sanitised(context.options.env_allowlist)
        self._failures: list[str] = []
        self._unfinished: _OutputBuffer | None = None
        self._finished: dict[tuple[Command, Path], Finished] = {}

    @property
    def output(self) -> str:
        """What the failed checks printed, and then the command that was cut short, if any."""
        texts = [*self._failures, self._unfinished.text if self._unfinished else ""]
        return "".join(text.rstrip("\n") + "\n" for text in texts if text)

    def cache_file(self, key: Path) -> Path:
        """A place outside the project where a program may keep what speeds up its next run."""
        return self._store.folder / "cache" / hashlib.sha256(bytes(key)).hexdigest()[:16]

    async def check_in_shell(self, command: str, variables: Mapping[str, str]) -> Finished:
        """Run shell text in the root with extra `variables`. Its failure fails the gate."""
        finished = await self._run(command, self.root, variables)
        if not finished.passed and sum(map(len, self._failures)) < MAX_OUTPUT_BYTES:
            self._failures.append(finished.output)
        self.status = finished.status or self.status
        return finished

    async def check(self, argv: Sequence[str], folder: Path) -> Finished:
        """Run a program in `folder`. Its failure fails the gate."""
        finished = await self.query(argv, folder)
        self.record(finished.status, finished.output, folder)
        return finished

    async def query(self, argv: Sequence[str], folder: Path) -> Finished:
        """Run a program without affecting the gate's result. A repeated command runs only once."""
        key = (tuple(argv), folder)
        if key not in self._finished:
            self._finished[key] = await self._run(argv, folder, {})
        return self._finished[key]

    def record(self, status: int, output: str, folder: Path) -> None:
        """Count a command's result towards the gate's."""
        if status == 0:
            return
        self.status = status
        if folder != self.root:  # Its paths are relative to that folder.
            output = f"[in {folder.relative_to(self.root).as_posix()}/]\n{output}"
        if output not in self._failures:
            self._failures.append(output)

    async def _run(self, command: Command, folder: Path, variables: Mapping[str, str]) -> Finished:
        loop, mark = asyncio.get_running_loop(), os.urandom(8).hex()
        output = self._unfinished = _OutputBuffer()
        settings: dict[str, Any] = {
            "cwd": folder,
            "env": {**self._environment, **variables, MARK: mark},
            "stdin": DEVNULL,
            "stderr": STDOUT,
            "start_new_session": True,
        }
        if isinstance(command, str):
            bash = shutil.which("bash") if os.name == "posix" else None
            starting = loop.subprocess_shell(lambda: output, command, executable=bash, **settings)
        else:
            starting = loop.subprocess_exec(lambda: output, *command, **settings)
        transport, _ = await starting
        with closing(transport):
            try:
                await output.exited.wait()
            except asyncio.CancelledError:
                leader = transport.get_pid()
                await asyncio.to_thread(end_tree, leader, mark=mark, grace=_GRACE_SECONDS)
                await output.exited.wait()
                raise
            # A build daemon that the command leaves behind may hold the pipe open for good.
            with suppress(TimeoutError):
                await asyncio.wait_for(output.drained.wait(), _GRACE_SECONDS)
            self._unfinished = None
            return Finished(transport.get_returncode() or 0, output.text)


class _OutputBuffer(asyncio.SubprocessProtocol):
    """Keeps what a process prints. Past `MAX_OUTPUT_BYTES`, it keeps the start and the end."""

    def __init__(self) -> None:
        self.exited, self.drained = asyncio.Event(), asyncio.Event()
        self._start, self._end = bytearray(), bytearray()
        self._dropped_bytes = 0

    @property
    def text(self) -> str:
        gap = f"\n[{self._dropped_bytes:,} bytes were not kept]\n" if self._dropped_bytes else ""
        return (self._start + gap.encode() + self._end).decode(errors="replace")

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        half = MAX_OUTPUT_BYTES // 2
        kept = self._start if len(self._start) < half else self._end
        kept += os.fsencode(data)
        if (excess := len(self._end) - half) > 0:
            del self._end[:excess]
            self._dropped_bytes += excess

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.drained.set()

    def process_exited(self) -> None:
        self.exited.set()
