"""Small drivers for the public API and the command."""

import inspect
import json
import os
import subprocess
import sys
import sysconfig
import textwrap
import types
import venv
from pathlib import Path

from plainhook import hookimpl

IDS = {"sessionID": "ses_1", "agent": "build", "messageID": "msg_1", "id": "call_1"}
EVERY_RESULT = {"readable": False, "results": {"scope": "all"}}
"""Options under which reads are rewritten too, with the tables' own values."""


class Agent:
    """Fires the tool hooks as an agent host does."""

    def __init__(self, host):
        self.host, self.root = host, host.root

    def before(self, tool, **arguments):
        """The arguments that the tool would run with."""
        event = {**IDS, "tool": tool, "input": arguments}
        return self.host.dispatch("execute.before", event)["input"]

    def after(self, tool, text, metadata=None, /, **arguments):
        """What the model would read of a result."""
        result = {"content": [{"type": "text", "text": text}]}
        if metadata:
            result["metadata"] = metadata
        event = {**IDS, "tool": tool, "input": arguments, "status": "completed", "result": result}
        content = self.host.dispatch("execute.after", event)["result"]["content"]
        return "\n".join(part["text"] for part in content)


def plainhook(*arguments, stdin=b"", cwd=None, env=None, python=sys.executable):
    """Run the command. Its output is decoded as UTF-8, with line ends as they came."""
    done = subprocess.run(
        [python, "-P", "-m", "plainhook", *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        timeout=120,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def recorded(name):
    """An event as real OpenCode sent it."""
    return json.loads((Path(__file__).parents[1] / "host" / "events" / f"{name}.json").read_bytes())


def plugin(name, order=None, **members):
    """A plugin module. Its members that are functions become hook implementations."""
    module = types.ModuleType(name)
    for key, member in members.items():
        setattr(module, key, hookimpl(member) if inspect.isfunction(member) else member)
    if order is not None:
        module.order = order
    return module


def fake_distribution(folder, name, source, entry_points):
    """Lay out an installed distribution with one module, for a folder that is on the path."""
    info = folder / f"{name}-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(textwrap.dedent(entry_points))
    (folder / f"{name}.py").write_text(textwrap.dedent(source))


def python_with(folder, name, source, entry_points):
    """The interpreter of a new environment that has this one's packages, and one more."""
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/python*/site-packages")
    ours = sysconfig.get_path("purelib")
    (site / "ours.pth").write_text(f"import site; site.addsitedir({ours!r})\n")
    fake_distribution(site, name, source, entry_points)
    return os.fspath(folder / "bin" / "python")
