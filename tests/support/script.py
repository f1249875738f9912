"""What the conformance suite asks of an adapter's driver, and what it gets back.

A driver is a module in `drivers/` with a list `DRIVERS`. Its `run(options, script, ...)` plays a
script through the real framework or program and returns an `Outcome`:

    options   the adapter's first argument: a table or a `Host`
    script    the model's replies, in order
    root      the project, which is also where the file tools work
    extra     more tools, as plain functions with annotations and a docstring
    stream    whether to read the reply as a stream, into `Outcome.chunks`
    **rest    goes to the adapter, such as `tools=`

A script names `read`, `write`, `edit` and `shell` and their arguments as V2 does, and the driver
translates each into one call of the host's own. Any other name is a plugin's tool. The session is
`SESSION`, and each reply costs `USAGE`.

A driver that is not `embedded` gets only a table of options, `script` and `root`. It fills in
`Outcome.output`, and `said`, `results` and `user` of each request.
"""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import pytest

SESSION = "5e551011-0000-4000-8000-000000000001"
USAGE = {"input": 100, "output": 10, "cached": 30}


@dataclass
class Reply:
    """Text, then a tool call if `tool` is given. `status` makes the request fail instead."""

    text: str = ""
    tool: str = ""
    arguments: dict = field(default_factory=dict)
    thought: str = ""
    status: int = 0

    @property
    def pieces(self):
        return [self.text[start : start + 3] for start in range(0, len(self.text), 3)]


def use(tool, /, **arguments):
    return Reply(tool=tool, arguments=arguments)


DONE = Reply("done")


@dataclass
class Request:
    """What the model was sent, as text."""

    said: list = field(default_factory=list)
    thoughts: list = field(default_factory=list)
    results: list = field(default_factory=list)
    user: list = field(default_factory=list)
    images: list = field(default_factory=list)
    system: str = ""
    tools: list = field(default_factory=list)


@dataclass
class Outcome:
    requests: list
    output: str
    stored: Request = field(default_factory=Request)
    """The history that the framework keeps."""
    kept: list = field(default_factory=list)
    """For each tool result, what programs find beside it: the raw value, or metadata."""
    chunks: list = field(default_factory=list)

    @property
    def results(self):
        return self.requests[-1].results


@dataclass(frozen=True)
class Driver:
    name: str
    """The id in the names of tests."""
    host: str
    """The name of its row in docs/hosts.md."""
    run: Callable
    can: frozenset
    """The adapter's own `CAPABILITIES`."""
    program: bool = False
    """Whether `run` starts a real agent host, which takes seconds."""
    embedded: bool = True
    """Whether plainhook runs in the test's own process, so that a test can give it plugins."""
    patches: bool = False
    """Whether `run` can play a call of `patch`."""
    overwrites: bool = True
    """Whether the host's `write` can replace a file that exists."""

    def marks(self, needs):
        """The marks of a test of this driver that needs these capabilities."""
        marks = [pytest.mark.agent_host] if self.program else []
        if missing := sorted(capability.name for capability in needs - self.can):
            reason = f"{self.host} does not declare {', '.join(missing)}"
            marks.append(pytest.mark.skip(reason=reason))
        return marks


def drivers():
    """Those of every module in tests/conformance/drivers."""
    files = sorted((Path(__file__).parents[1] / "conformance" / "drivers").glob("*.py"))
    return [d for f in files for d in import_module(f"conformance.drivers.{f.stem}").DRIVERS]


class ProviderError(Exception):
    def __init__(self, status):
        super().__init__("scripted failure")
        self.status_code, self.headers = status, {"Retry-After": "0"}


def spelt(reply, **keys):
    """A reply's tool and arguments, in the names that most frameworks use."""
    if reply.tool not in ("read", "write", "edit"):
        return reply.tool, reply.arguments
    return f"{reply.tool}_file", {keys.get(k, k): v for k, v in reply.arguments.items()}


def plain_tools(root, failure):
    """File and shell tools such as a user writes. A missed edit raises `failure`."""

    def read_file(path: str) -> str:
        """Read a file."""
        return (root / path).read_bytes().decode()

    def write_file(path: str, content: str) -> str:
        """Write a file."""
        (root / path).write_bytes(content.encode())
        return "Written."

    def edit_file(path: str, old_string: str, new_string: str) -> str:
        """Edit a file."""
        if old_string not in (text := read_file(path)):
            raise failure("No match.")
        return write_file(path, text.replace(old_string, new_string, 1))

    def shell(command: str) -> str:
        """Run a command."""
        done = subprocess.run(command, shell=True, cwd=root, capture_output=True)
        return (done.stdout + done.stderr).decode()

    return [read_file, write_file, edit_file, shell]
