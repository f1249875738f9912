"""Restoring and preserving grow in step with the file, and cost an ASCII write next to nothing."""

import tempfile
from functools import partial
from pathlib import Path

from harness import Figure, race

from plainhook import Host
from support import EVERY_RESULT

LARGE = 5 * 2**20 - 2**16
GROWTH = 8
ROW = "the same words \N{EM DASH} again and again, state old"


def before(host, tool, **arguments):
    return host.dispatch("execute.before", {"tool": tool, "input": arguments})["input"]


def rewritten_write(host, name, text, change):
    """The model writes back what it read, with a change. Nothing else may differ."""
    sent, meant = change(host.rewrite(text, "result")), change(text)

    def run():
        assert before(host, "write", path=name, content=sent)["content"] == meant

    return run


def rewritten_edit(host, name, text):
    def run():
        sent = {"oldString": "- again", "newString": "- so"}
        new = before(host, "edit", path=name, replaceAll=True, **sent)["newString"]
        assert new == "\N{EM DASH} so"

    return run


def ends(text):
    return f"first {text} last"


def everywhere(text):
    return text.replace("old", "new")


SHAPES = {"near-identical lines": "\n", "one line": " "}
CALLS = {
    "a write that changes both ends": partial(rewritten_write, change=ends),
    "a write that changes every row": partial(rewritten_write, change=everywhere),
    "an edit of every row": rewritten_edit,
}


def measure():
    with tempfile.TemporaryDirectory() as root, Host(EVERY_RESULT, root=root) as host:
        for shape, separator in SHAPES.items():
            texts = {}
            for size in (LARGE, LARGE // GROWTH):
                texts[f"{size}.md"] = text = (ROW + separator) * (size // len(f"{ROW} ".encode()))
                Path(root, f"{size}.md").write_bytes(text.encode())
            for what, call in CALLS.items():
                large, small = race(*(call(host, *file) for file in texts.items()), rounds=1)
                label = f"5 MiB of {shape}, {what}: time per byte beside an eighth of it"
                yield Figure(label, large / small / GROWTH, "<", 2.5)

        source = "total = price * count  # a line of plain code\n" * 1000
        Path(root, "plain.py").write_text(source)
        with Host({"blind": True}, root=root) as blind:
            writes = [
                partial(before, h, "write", path="plain.py", content=source) for h in (host, blind)
            ]
            guarded, unguarded = race(*writes, rounds=50)
        yield Figure(
            "an ASCII write over an ASCII file, beside `blind`", guarded / unguarded, "<", 10
        )
