"""OpenCode's terminal UI, on a tmux server that is the test's own."""

import contextlib
import json
import re
import subprocess
import tempfile
from pathlib import Path

import psutil

from support.rig.programs import require
from support.rig.waiting import wait_for

PATIENCE = 120


def configure(rig):
    """Set up the terminal UI as `plainhook install` and `doctor` say, but with no sound."""
    if rig.version == 1:
        name, settings = (
            "tui.json",
            {
                "plugin": [str(rig.plugin)],
                "attention": {"enabled": True, "sound": False},
                "plugin_enabled": {"internal:notifications": False},
            },
        )
    else:
        name, settings = (
            "cli.json",
            {
                "attention": {"notifications": True},
                "plugins": ["-opencode.notifications"],
            },
        )
    rig.config_file.with_name(name).write_text(json.dumps(settings))


class Terminal:
    """Runs `opencode *arguments` in the sandbox of the OpenCode rig `rig`, until `close()`."""

    def __init__(self, rig, *arguments, columns=120, rows=36):
        self._cleanup = contextlib.ExitStack()
        # Not under the sandbox, whose path may be too long for a socket.
        folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()))
        self._tmux = [require("tmux"), "-u", "-f", "/dev/null", "-S", str(folder / "socket")]
        self._output = folder / "output"
        self._env = rig.env
        rig.env |= {"LANG": "C.UTF-8", "OPENTUI_NOTIFICATION_PROTOCOL": "osc9"}
        # In the foreground, so that it is a child of the sandbox, and in the sandbox's network.
        server = rig.sandbox.spawn([*self._tmux, "-D"], stdout=subprocess.DEVNULL)
        self._cleanup.callback(server.wait, PATIENCE)
        self._cleanup.callback(server.terminate)
        wait_for((folder / "socket").exists)
        rig._command("tui")  # V1's rig prepares its config folders here.
        size = ["-x", columns, "-y", rows]
        program = ["env", rig.binary, *arguments]
        pid = self._run("new-session", "-dP", "-F#{pane_pid}", *size, "-c", rig.project, *program)
        self._cleanup.callback(_end, psutil.Process(int(pid)))
        self._run("pipe-pane", f"cat > '{self._output}'")

    def _run(self, *arguments):
        argv = [*self._tmux, "-N", *map(str, arguments)]
        return subprocess.check_output(argv, env=self._env, encoding="utf-8", timeout=PATIENCE)

    def screen(self):
        return self._run("capture-pane", "-p")

    def notifications(self):
        """The desktop notifications that OpenCode has asked the terminal for."""
        return re.findall("\x1b]9;(?!4;)([^\x07\x1b]*)", self._output.read_text("utf-8", "replace"))

    def until(self, holds):
        """The first screen of which `holds` is true."""
        try:
            return wait_for(lambda: holds(screen := self.screen()) and screen, PATIENCE)
        except TimeoutError:
            raise AssertionError(f"the screen stayed at:\n{self.screen()}") from None

    def shows(self, *texts):
        return self.until(lambda screen: all(text in screen for text in texts))

    def press(self, *keys):
        self._run("send-keys", *keys)

    def type(self, text):
        self.press("-l", "--", text)

    def say(self, text):
        self.type(text)
        self.shows(text)
        self.press("Enter")

    def slash(self, name, title):
        """Run a command, once the menu that typing it opens has its `title`."""
        self.type(f"/{name}")
        self.until(lambda screen: _offers(screen, name, title))
        self.press("Enter")

    def lose_focus(self):
        self.type("\x1b[O")

    def resize(self, columns):
        self._run("resize-window", "-x", columns)

    def close(self):
        self._cleanup.close()

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self.close()


def _offers(screen, name, title):
    rows = [row.strip(" \N{BOX DRAWINGS HEAVY VERTICAL}") for row in screen.splitlines()]
    typed = any(row.split()[:1] == [f"/{name}"] and title not in row for row in rows)
    return typed and any(row.startswith("/") and f" {title}" in row for row in rows)


def _end(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        process.terminate()
        try:
            wait_for(lambda: process.status() == psutil.STATUS_ZOMBIE, 15)
        except TimeoutError:
            process.kill()
