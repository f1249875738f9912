"""What the conformance suite asks of an adapter's driver, and what it gets back.

A driver is a module in `drivers/` with a list `DRIVERS`. Its `run(options, script, ...)` plays a
script through the real framework and returns an `Outcome`:

    options   the adapter's first argument: a table or a `Host`
    script    the model's replies, in order
    root      the project, which is also where the file tools work
    extra     more tools, as plain functions with annotations and a docstring
    stream    whether to read the reply as a stream, into `Outcome.chunks`
    **rest    goes to the adapter, such as `tools=`

A script names `read`, `write`, `edit` and `shell` and their arguments as V2 does, and the driver
spells them its own way. The session is `SESSION`, and each reply costs `USAGE`.
"""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

SESSION = "5e551011-0000-4000-8000-000000000001"
USAGE = {"input": 100, "output": 10, "cached": 30}

CAPABILITIES = {
    "transcript": "fires the context hook",
    "reads": "lets results that show a file's text be rewritten, and edits be repaired",
    "extra": "takes the `extra` tools",
    "raw": "keeps a raw result",
    "display": "rewrites the reply",
    "offers": "offers the plugins' tools",
    "images": "passes on their images",
    "failures": "lets plugins change a failed call's message",
    "events": "reports executions and steps",
    "posts": "delivers posts and goes on",
    "retry": "retries a failed request",
}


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
    stored: Request
    """The history that the framework keeps."""
    kept: list
    """For each tool result, what programs find beside it: the raw value, or metadata."""
    chunks: list

    @property
    def results(self):
        return self.requests[-1].results


@dataclass(frozen=True)
class Driver:
    name: str
    run: Callable
    can: frozenset = frozenset(CAPABILITIES)
    embedded: bool = True
    """Whether plainhook runs in the test's own process. If not, it plays only the stories."""


def drivers():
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
