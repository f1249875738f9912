"""File tools that match byte for byte, with the hooks around them."""

import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

from plainhook_ascii.output.results import NOTICE
from support import IDS, Agent

GIT_IDENTITY = {
    f"GIT_{who}_{field}": "test" for who in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL")
}


class NoMatch(Exception):
    """The tool itself would fail."""


def envelope(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


def execute(tool, arguments, text):
    """The text that a call leaves in a file. A patch has one section."""
    if tool == "write":
        return arguments["content"]
    if tool == "edit":
        return _replace(
            text, arguments["oldString"], arguments["newString"], arguments.get("replaceAll")
        )
    body = arguments["patchText"].split("\n", 2)[2].partition("*** End Patch")[0]
    if arguments["patchText"].startswith("*** Begin Patch\n*** Add File"):
        return re.sub(r"(?m)^\+", "", body)
    for hunk in filter(None, re.split(r"(?m)^@@.*\n", body)):
        lines = re.findall(r".*\n", hunk)
        old, new = ("".join(x[1:] for x in lines if x[0] in marks) for marks in (" -", " +"))
        text = _replace(text, old, new, False)
    return text


def _replace(text, old, new, everywhere):
    if "\r\n" in text and "\n" in old and "\r" not in old:
        old, new = (part.replace("\n", "\r\n") for part in (old, new))
    if text.count(old) != 1 and not (everywhere and old in text):
        raise NoMatch(old)
    return text.replace(old, new)


class Workbench(Agent):
    """One file, as a model reads and changes it. Each call is a message of its own."""

    _numbers = itertools.count()

    def __init__(self, host, text=None, name="notes.md"):
        super().__init__(host)
        self.name, self.path = name, host.root / name
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.unlink(missing_ok=True)
        if text is not None:
            self.path.write_bytes(text if isinstance(text, bytes) else text.encode())

    @property
    def text(self):
        return self.path.read_bytes().decode() if self.path.exists() else None

    def read(self):
        """The file as the model is shown it, less the line numbers."""
        numbered = "\n".join(f"{n}: {line}" for n, line in enumerate(self.text.split("\n"), 1))
        shown = self.after("read", numbered, path=self.name).removesuffix(f"\n{NOTICE}")
        return re.sub(r"(?m)^\d+: ?", "", shown)

    def prepare(self, tool, message=None, **arguments):
        """Fire the before hooks alone."""
        number = next(self._numbers)
        ids = {**IDS, "id": f"call_{number}", "messageID": message or f"msg_{number}"}
        named = arguments if tool == "patch" else {"path": self.name, **arguments}
        return self.host.dispatch("execute.before", {**ids, "tool": tool, "input": named})["input"]

    def run(self, tool, arguments):
        self.path.write_bytes(execute(tool, arguments, self.text).encode())
        return self.text

    def write(self, content):
        return self.run("write", self.prepare("write", content=content))

    def edit(self, old, new, **more):
        return self.run("edit", self.prepare("edit", oldString=old, newString=new, **more))

    def patch(self, *lines, action="Update"):
        text = envelope(f"*** {action} File: {self.name}", *lines)
        return self.run("patch", self.prepare("patch", patchText=text))


class Folder:
    """Files by name, byte for byte, and commands that run among them."""

    def __init__(self, root):
        self.root = root

    def __getitem__(self, name):
        return (self.root / name).read_bytes().decode()

    def put(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode())

    def run(self, command):
        """Run a command with no hook. The project's `bin` folder is first on the path."""
        folders = [self.root / "bin", Path(sys.executable).parent, os.environ["PATH"]]
        path = os.pathsep.join(map(str, folders))
        return subprocess.run(
            ["bash", "-c", command],
            cwd=self.root,
            env=os.environ | GIT_IDENTITY | {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=60,
        )


class Project(Agent, Folder):
    """A git repository in which tools really run, with the hooks around them."""

    def __init__(self, host, files=()):
        super().__init__(host)
        for name, text in dict(files).items():
            self.put(name, text)
        self.run("chmod -R +x bin; git init -q && git add -A && git commit -qm start --allow-empty")

    def call(self, tool, result="Done.", **arguments):
        """Make one call. Return what the model is shown; of a read, only the file's lines."""
        arguments, metadata = self.before(tool, **arguments), {}
        if tool == "read":
            return self._read(arguments)
        if tool == "shell":
            done = self.run(arguments["command"])
            result, metadata = done.stdout, {"exit": done.returncode}
        elif tool in ("write", "edit"):
            name = arguments["path"]
            self.put(name, execute(tool, arguments, self[name] if tool == "edit" else ""))
        return self.after(tool, result, metadata, **arguments)

    def _read(self, arguments):
        lines = self[arguments["path"]].splitlines()
        heading = f"Read file {arguments['path']}, lines 1-{len(lines)}"
        numbered = [f"{number}: {line}" for number, line in enumerate(lines, 1)]
        shown = self.after("read", "\n".join([heading, *numbered]), **arguments).split("\n")
        return "".join(line.partition(": ")[2] + "\n" for line in shown[1 : len(lines) + 1])
