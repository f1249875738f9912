"""The process that the shim starts for one directory. It ends when its input does."""

import faulthandler
import gc
import logging
import os
import signal
import sys
from collections.abc import Awaitable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, BinaryIO

import attrs

from plainhook import Host, Json, PlainhookError
from plainhook.adapters.kit.process import (
    AdapterOptions,
    ConfigFiles,
    protected_tools,
    split_options,
)
from plainhook.adapters.opencode import catalog, hooks, reply, sessions, terminal, tools
from plainhook.adapters.opencode.agent_host import OpenCode
from plainhook.adapters.opencode.channel import Channel

log = logging.getLogger("plainhook")

# Each adds its methods to the channel, and returns what its half of the shim needs to know.
_FEATURES = (hooks, reply, tools, sessions, catalog, terminal)
_CLOSING_SECONDS = 8


class Worker:
    """Builds the host when the shim says `start`, and connects each feature to the channel."""

    def __init__(self, output: BinaryIO) -> None:
        self.channel = Channel(output, self._spawn)
        self.channel.methods["start"] = self._start
        self.host: Host | None = None
        self.started = False

    def _spawn(self, work: Awaitable[Any]) -> Future[Any]:
        assert self.host, "async methods are added once there is a host"
        return self.host.spawn(work)

    def _start(self, params: Json) -> Json:
        """Build the host. Bad options are an answer, not a crash, so that the user hears why."""
        root, given = Path(params["directory"]), params.get("options") or {}
        file = Path(params["config"]) if params.get("config") else None
        try:
            files = ConfigFiles(file, given)
            own, rest = split_options(AdapterOptions, files.options(root))
            opencode = OpenCode(channel=self.channel, options=own, lasting=not params.get("trial"))
            self.host = Host(
                rest, root=root, agent_host=opencode, options_for=files.options_for(root)
            )
            hello: Json = {"timeout": own.hook_timeout_ms}
            for feature in _FEATURES:
                hello |= feature.attach(self.host, opencode)
        except (PlainhookError, OSError) as error:
            log.error("not started in %s: %s", root, error)
            protected = protected_tools(file, given)
            return {"faults": [f"plainhook is off: {error}"], "protected": protected}
        if params.get("trial"):
            hello["findings"] = [attrs.asdict(finding) for finding in self.host.diagnose()]
        hello["faults"] = [  # Last, since a plugin can also fail as its agents are collected.
            f"plainhook's plugin {plugin.name!r} is not working: {plugin.fault}"
            for plugin in self.host.plugins
            if plugin.fault
        ]
        log.info("started in %s", root)
        self.started = True
        return hello


class _Tell(logging.Handler):
    """Passes warnings on to the user."""

    def __init__(self, worker: Worker) -> None:
        super().__init__(logging.WARNING)
        self._worker = worker

    def emit(self, record: logging.LogRecord) -> None:
        # The answer to `start` has the errors that came before it, as faults.
        if self._worker.started or record.levelno < logging.ERROR:
            self._worker.channel.notify("tell", {"text": record.getMessage(), "warning": True})


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the protocol off the standard streams, out of reach of plugins and their children."""
    lines, output = os.fdopen(os.dup(0), "rb", 1 << 16), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    output.write(b"\n")  # Ends whatever the interpreter's start-up may have printed.
    return lines, output


def main() -> None:
    """Serve the shim on the standard streams until it closes them."""
    lines, output = _take_pipes()
    # OpenCode signals its whole process group before it lets plugins close. A handler, unlike
    # SIG_IGN, is not inherited by the commands that plugins run.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    gc.set_threshold(50_000)  # A long transcript is many objects and no cycles.
    worker = Worker(output)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    log.setLevel(logging.INFO)
    log.addHandler(_Tell(worker))
    worker.channel.serve(lines)
    # Neither a plugin that will not close nor a thread that it left may keep us alive.
    faulthandler.dump_traceback_later(_CLOSING_SECONDS, exit=True)
    if worker.host:
        worker.host.close()
    os._exit(0)


if __name__ == "__main__":
    main()
