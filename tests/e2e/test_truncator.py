"""Long results in real OpenCode."""

import re
from http.server import BaseHTTPRequestHandler

from support.rig import both_versions, call, require

ASK_OUTSIDE = [
    {"action": "external_directory", "resource": "*", "effect": "ask"},
    {"action": "external_directory", "resource": "~/.local/share/opencode/*", "effect": "allow"},
]


def read_named(pattern, **arguments):
    """A turn that reads the file which the last result names."""

    def turn(request):
        path = re.search(pattern, request["messages"][-1]["content"])[1]
        return call("read", path=path, **arguments)

    return turn


def test_both_ends_reach_the_model_and_it_can_read_the_middle(shared_opencode):
    require("rg")
    whole = r"whole text in (\S+?\.(?:txt|out))"
    turns = [
        call("grep", pattern="row", limit=1000),
        read_named(whole, offset=1001, limit=1),
        call("shell", command="seq 1 50000; exit 3"),
        read_named(whole, offset=25000, limit=1),
        call("shell", command="seq -s ' ' 1 20000"),
        read_named(r"wrapped, in (\S+?\.txt)", offset=50, limit=2),
        call("read", path="../plugin/launch.json"),
    ]
    files = {"a.txt": "".join(f"row {number} {'x' * 80}\n" for number in range(1, 1001))}
    rig = shared_opencode(
        turns, options={"truncator": True}, files=files, config={"permissions": ASK_OUTSIDE}
    )

    done = rig.run()

    assert done.returncode == 0, done.stderr
    found, row, lines, line, huge, piece, elsewhere = rig.tool_results()
    for result in (found, lines, huge):
        assert len(result) <= 40_001
        assert result.count("[truncated") == 1
        assert "[showing" not in result
    assert "row 1 " in found
    assert "row 1000 " in found
    assert "row 500 " not in found
    assert "row 500 " in row
    assert lines.startswith("1\n2\n")
    assert lines.endswith("50000\n\nExited with code 3")
    assert "25000: 25000" in line
    assert " 10100 " not in huge
    assert " 10100 " in piece
    assert "permission" in elsewhere


@both_versions
def test_opencode_does_not_cut_a_result_again(shared_opencode, network):
    """A page of short lines is over OpenCode's 2,000 even when it is within our budget."""

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write("".join(f"{number}\n" for number in range(20_000)).encode())

    turns = [call("webfetch", url=network.serve(Page).url)]
    rig = shared_opencode(turns, options={"truncator": True})

    rig.say()

    (page,) = rig.tool_results()
    assert page.startswith("0\n1\n")
    assert page.endswith("19999\n")
    assert 39_000 < len(page) <= 40_000
