"""What the syntax guard costs: beside one parse of the same file, and as files grow."""

import argparse
import tempfile
from itertools import cycle, islice
from pathlib import Path

from ast_grep_py import SgRoot
from harness import Figure, race

from plainhook import Host

DASH, ARROW = "\N{EM DASH}", "\N{RIGHTWARDS ARROW}"
FUNCTION = f"""\
function step(order, options) {{
  // Check the order {DASH} then send it
  const items = order.items.filter((item) => item.count > 0);
  if (items.length === 0 && options["strict"]) {{
    throw new Error("Nothing to send {DASH} the order is empty");
  }}
  const total = items.reduce((sum, item) => sum + item.price * item.count, 0);
  console.log(`order ${{order.id}} {ARROW} ${{total}}`);
  return {{ id: order.id, state: "sent", total }};
}}
"""
LARGE = {
    "near-identical lines": ("a.py", "", f'print("step {{}} of the plan {DASH} done", x)\n', ""),
    "one line": ("a.json", "[", f'"step {{}} of the plan {DASH} nothing more to be done",', "0]"),
}


def library_code():
    """Real code, with a dash in each comment."""
    lines = Path(argparse.__file__).read_text(encoding="utf-8").splitlines(keepends=True)
    end = max(n for n in range(1001) if lines[n].startswith("class "))
    return "".join(lines[:end]).replace("# ", f"# {DASH} ")


def agent_code():
    """Three lines in ten need a verdict."""
    return "".join(islice(cycle(FUNCTION.splitlines(keepends=True)), 1000))


def writer(host, name, content):
    event = {
        "sessionID": "s",
        "id": "c",
        "tool": "write",
        "input": {"path": name, "content": content},
    }

    def write():
        assert DASH not in host.dispatch("execute.before", event)["input"]["content"]

    return write


def filled(head, unit, tail, size):
    count = size // len(unit.format(10**6).encode())
    return head + "".join(map(unit.format, range(count))) + tail


def measure():
    with tempfile.TemporaryDirectory() as root, Host(root=root) as host:
        for name, grammar, text in (
            ("a.py", "python", library_code()),
            ("a.js", "javascript", agent_code()),
        ):
            ours, parse = race(writer(host, name, text), lambda t=text, g=grammar: SgRoot(t, g))
            yield Figure(
                f"guarded 1,000-line {grammar} write, beside a parse", ours / parse, "<", 4
            )
        for what, (name, *shape) in LARGE.items():
            large, small = (writer(host, name, filled(*shape, size)) for size in (5 << 20, 1 << 19))
            slow, quick = race(large, small, rounds=1)
            # Ten times the text: linear is 10, quadratic 100.
            yield Figure(f"guarded 5 MiB write of {what}, beside a tenth", slow / quick, "<", 25)
