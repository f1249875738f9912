"""A scripted agent's file tools: OpenCode's, with plainhook's hooks around each call."""

import re
from itertools import count

from plainhook import Refused

BOM = "\ufeff"


class Agent:
    """One session. Nothing is saved, so that each call meets the same file."""

    def __init__(self, host):
        self.host, self._calls = host, count()

    def read(self, name):
        """The lines that the model sees."""
        rows = self._lines_on_disk(name)
        numbered = (f"{number}: {row}" for number, row in enumerate(rows, 1))
        text = "\n".join([f"Read file {name}, lines 1-{len(rows)}", *numbered])
        shown = self._after(self._before("read", name), text).split("\n")[1:]
        return [row.partition(": ")[2] for row in shown]

    def write(self, name, content):
        """The file's new text."""
        call = self._before("write", name, content=content)
        self._after(call, "Wrote file successfully.")
        return call["input"]["content"]

    def edit(self, name, old, new):
        """The file's new text. The tool takes nothing but one exact match."""
        call = self._before("edit", name, oldString=old, newString=new)
        text = "\n".join(self._lines_on_disk(name))
        old, new = ("\n".join(lines(call["input"][key])) for key in ("oldString", "newString"))
        if text.count(old) != 1:
            raise Refused(f"the tool found {text.count(old)} matches")
        self._after(call, "Edit applied successfully.")
        return text.replace(old, new)

    def _lines_on_disk(self, name):
        return lines((self.host.root / name).read_bytes().decode())

    def _before(self, tool, name, **arguments):
        ids = {"sessionID": "ses", "agent": "build", "messageID": "msg"}
        call = {"id": f"call_{next(self._calls)}", "input": {"path": str(name), **arguments}}
        return self.host.dispatch("execute.before", {**ids, **call, "tool": tool})

    def _after(self, call, text):
        result = {"status": "completed", "result": {"content": [{"type": "text", "text": text}]}}
        return self.host.dispatch("execute.after", call | result)["result"]["content"][0]["text"]


def lines(text):
    return re.split(r"\r?\n", text.removeprefix(BOM))
