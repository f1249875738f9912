"""What is particular to OpenCode V1. Each feature's own file runs its main story there too."""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler

import psutil

from support import python_with
from support.rig import call, on_v1, wait_for

DASH, ARROW = "\N{EM DASH}", "\N{RIGHTWARDS ARROW}"
SOURCE = 'def hint():\n    text = "Press \u201cGo\u201d once"\n    return text\n'
FAR_TOOL = """
    from plainhook import Tool, hookimpl

    @hookimpl
    def register_tools():
        return [Tool("dash", "Says a dash.", {"type": "object"}, lambda _: "far \\u2014 away")]
"""


def workers(rig):
    children = psutil.Process(rig.server.pid).children(recursive=True)
    return [child for child in children if "plainhook" in " ".join(child.cmdline()[-1:])]


@on_v1
def test_v1_discovers_the_install_and_its_loose_edits_harm_nothing(opencode):
    # V1 would match this by its first and last lines, and write the flattened quotes.
    guess = 'def hint():\n  text = "Press "Go" once"\n  return text'
    turns = [
        call("edit", path="a.py", oldString=guess, newString=guess.replace("once", "twice")),
        call("edit", path="b.py", oldString="", newString=f'# a {DASH} b\nRANGE = "{DASH}"\n'),
        call("edit", path="c.py", oldString="x = 1\n y = 2\nz = 3", newString="x = 0"),
        {"text": [f"Done {ARROW}", f" \u201call\u201d\n```\n'it\u2019s'\n```\nSo {DASH} bye"]},
    ]
    rig = opencode(turns, plugin=None, files={"a.py": SOURCE, "c.py": "x = 1\ny = 2\nz = 3\n"})
    install = [sys.executable, "-m", "plainhook", "install", "opencode", "--set", "display=true"]
    assert rig.sandbox.run(install).returncode == 0

    done = rig.run()

    assert done.stdout == "Done -> \"all\"\n```\n'it\u2019s'\n```\nSo - bye\n"
    assert rig.tool_results()[0].startswith("Could not find oldString")
    assert (rig.project / "a.py").read_text("utf-8") == SOURCE
    assert (rig.project / "b.py").read_text("utf-8") == f'# a - b\nRANGE = "{DASH}"\n'
    assert (rig.project / "c.py").read_text() == "x = 0\n"


@on_v1
def test_an_install_that_is_also_listed_runs_once_with_its_options(opencode):
    write = call("write", path="a.md", content=f"a {DASH} b {ARROW} c")
    rig = opencode([{"text": f"So {DASH} go", **write}], plugin=None)
    assert (
        rig.sandbox.run([sys.executable, "-m", "plainhook", "install", "opencode"]).returncode == 0
    )
    # V1 reads this folder after it has discovered the user's plugins.
    entry = [str(rig.config_file.parent / "plugins/plainhook"), {"arrows": False}]
    rig.sandbox.write({".opencode/opencode.json": json.dumps({"plugin": [entry]})})

    session = rig.serve().say()

    assert (rig.project / "a.md").read_text("utf-8") == f"a - b {ARROW} c"
    (worker,) = workers(rig)

    rig.say("more", session)
    rig.compact(session)
    assert "[Assistant]: So - go" in rig.requests[-1]["messages"][-1]["content"]

    rig.api("POST", "/instance/dispose")
    wait_for(lambda: not worker.is_running())
    rig.turns.append(call("write", path="b.md", content=f"d {DASH} e"))
    rig.say()
    assert (rig.project / "b.md").read_text() == "d - e"


@on_v1
def test_a_subagent_mends_a_failed_gate_before_its_parent_goes_on(shared_opencode):
    turns = [
        call("subagent", agent="general", description="Write", prompt="Write it."),
        call("write", path="a.txt", content="bad"),
        {"text": "Written."},
        call("write", path="a.txt", content="good"),
        {"text": "Mended."},
        {"text": "All done."},
    ]
    gate = {"name": "good", "tools": ["write"], "run": "grep -q good a.txt"}
    rig = shared_opencode(turns, options={"guard": {"hooks": [gate]}})

    assert rig.reply(rig.say()) == "All done."
    assert (rig.project / "a.txt").read_text() == "good"
    assert "Mended." in rig.tool_results()[0]


@on_v1
def test_results_that_v1_has_cut_or_that_come_over_mcp_are_rewritten(
    shared_opencode, network, tmp_path
):
    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write("".join(f"{n} {DASH}\n" for n in range(5000)).encode())

    def read_saved(request):
        path = re.search(r"whole text in (\S+?)(?: or,|\])", request["messages"][-1]["content"])[1]
        return call("read", path=path, offset=25_000, limit=1)

    python = python_with(tmp_path / "venv", "far", FAR_TOOL, "[plainhook]\nfar = far")
    server = [str(python), "-m", "plainhook", "mcp", "--set", "results=false"]
    turns = [call("far_dash"), call("webfetch", url=network.serve(Page).url, format="text")]
    # V1 drops what it has not read when a command exits.
    turns += [call("shell", command="seq 1 50000; sleep 3"), read_saved]
    config = {"mcp": {"far": {"type": "local", "command": server, "timeout": 90_000}}}
    rig = shared_opencode(
        turns, options={"truncator": {"tools": ["bash"]}, "blind": True}, config=config
    )

    rig.say()

    far, page, lines, line = rig.tool_results()
    assert far == "far - away"
    assert page.startswith("0 -\n1 -\n")
    assert "\n4999 -" not in page
    assert page.isascii()
    assert "Full output saved to" in page
    assert lines.startswith("1\n2\n")
    assert lines.rstrip().endswith("\n50000")
    assert "25000: 25000" in line


@on_v1
def test_a_refused_question_ends_the_turn_and_an_overflow_is_left_to_v1(shared_opencode):
    search = call("ast_grep_search", pattern="f($A)", language="python")
    overflow = {"status": 400, "error": "This model's maximum context length is 10 tokens"}
    config = {"permissions": [{"action": "read", "resource": "*", "effect": "ask"}]}
    options = {"ast": True, "recovery": True}
    rig = shared_opencode([search], options=options, config=config, files={"a.py": "f(1)\n"})

    session = rig.say(wait=False)
    (asked,) = wait_for(lambda: rig.api("GET", "/permission"), 60)
    assert (asked["permission"], asked["patterns"]) == ("read", ["."])
    rig.api("POST", f"/permission/{asked['id']}/reply", {"reply": "reject"})
    rig.settle(session)
    assert len(rig.requests) == 1

    rig.turns += [overflow, {"text": "A summary."}, {"text": "Recovered."}]
    rig.say("again", session)
    rig.say("last", session)
    assert "Recovered." in json.dumps(rig.stored(session))
    assert "[recovery]" not in json.dumps(rig.stored(session))
    assert len(rig.requests) == 5
