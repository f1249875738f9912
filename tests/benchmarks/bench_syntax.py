"""What the syntax guard costs, beside one parse of the same file."""

import argparse
import tempfile
from itertools import count, cycle, islice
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


NEW_LINES = {
    "python": {"comment": f"# step {{}} {DASH} new", "string": f'print("step {{}} {DASH} new")'},
    "javascript": {"comment": f"// step {{}} {DASH} new", "string": f'alert("{{}} {DASH} new")'},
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
    numbers = count()

    def write():
        arguments = {"path": name, "content": f"{content}a{next(numbers)}\n"}
        event = {"sessionID": "s", "id": "c", "tool": "write", "input": arguments}
        assert DASH not in host.dispatch("execute.before", event)["input"]["content"]

    return write


def editor(host, name, content, line):
    """Each call adds a new line after the file's last, so that no parse can be reused."""
    (host.root / name).write_text(f"{content}THE_END\n", encoding="utf-8")
    numbers = count()

    def edit():
        new = f"THE_END\n{line.format(next(numbers))}"
        arguments = {"path": name, "oldString": "THE_END", "newString": new}
        event = {"sessionID": "s", "id": "c", "tool": "edit", "input": arguments}
        assert DASH not in host.dispatch("execute.before", event)["input"]["newString"]

    return edit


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
            plain = text.replace(DASH, "-").replace(ARROW, "->")  # As plainhook keeps a file.
            large = plain * (1_000_000 // len(plain))
            for place, line in NEW_LINES[grammar].items():
                edit = editor(host, name, large, line)
                ours, parse = race(edit, lambda t=large, g=grammar: SgRoot(t, g))
                what = f"an edit with a dash in a {place}, in 1 MB of {grammar}, beside a parse"
                yield Figure(what, ours / parse, "<=", 1.3)
