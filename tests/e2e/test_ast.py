"""Search, preview and apply in real OpenCode."""

import re

from support.rig import both_versions

LINE = 'console.log("ready \N{EM DASH} go");'
FILES = {"src/a.ts": f"\ufeff{LINE}\r\n", "secret/b.ts": 'console.log("hunter2");\n'}
SEARCH = {"pattern": "console.log($A)", "language": "typescript"}
REPLACE = {
    "operations": [{"pattern": "console.log($A)", "replacement": "logger.info($A)"}],
    "language": "typescript",
}


def call(tool, arguments):
    return {"tools": [(tool, arguments)]}


def apply(request):
    plans = re.findall(r"planId: ([0-9a-f]{32})", str(request["messages"]))
    return call("ast_grep_apply", {"planId": plans[-1]})


def search_for_what_was_read(request):
    seen = re.search(r"console.log\(.*\)", request["messages"][-1]["content"])[0]
    return call("ast_grep_search", SEARCH | {"pattern": seen})


def deny(action, resource):
    return {"action": action, "resource": resource, "effect": "deny"}


def offered(rig):
    return {tool["function"]["name"] for tool in rig.requests[-1]["tools"]}


def test_the_diff_that_the_model_reads_is_what_gets_written(shared_opencode):
    turns = [
        call("read", {"path": "src/a.ts"}),
        search_for_what_was_read,
        call("ast_grep_search", SEARCH),
        call("ast_grep_search", SEARCH | {"paths": ["./secret/b.ts"]}),
        call("ast_grep_replace", REPLACE),
        apply,
        apply,
    ]
    # `run` answers no to every question.
    asked = deny("read", "ask.ts") | {"effect": "ask"}
    config = {"permissions": [deny("read", "secret/*"), asked]}
    files = FILES | {"ask.ts": FILES["secret/b.ts"]}
    rig = shared_opencode(
        turns, options={"ast": True, "results": {"scope": "all"}}, files=files, config=config
    )

    done = rig.run()

    assert done.returncode == 0, done.stderr
    read, quoted, found, denied, preview, applied, again = rig.tool_results()
    assert "\N{EM DASH}" not in read
    assert f"> 1 | {LINE}" in quoted
    assert f"> 1 | {LINE}" in found
    assert "denied for 2 files" in found
    assert "[PERMISSION_DENIED]" in denied
    assert "hunter2" not in str(rig.requests)
    after = FILES["src/a.ts"].replace("console.log", "logger.info")
    assert f"\n+{after}" in preview
    assert applied == "Applied the plan to 1 file:\nsrc/a.ts"
    assert "[PLAN_NOT_FOUND]" in again
    assert (rig.project / "src/a.ts").read_bytes() == after.encode()
    assert (rig.project / "secret/b.ts").read_text() == FILES["secret/b.ts"]


@both_versions
def test_edit_rules_stop_apply(shared_opencode):
    rig = shared_opencode(options={"ast": True}, files=FILES)
    for resource, refusal in (("secret/*", "[PERMISSION_DENIED]"), ("*", "ast_grep_apply")):
        rig.turns += [call("ast_grep_replace", REPLACE), apply]
        rig.say(permissions=[deny("edit", resource)])
        assert refusal in rig.tool_results()[-1]
        assert ("ast_grep_apply" in offered(rig)) == (resource != "*")
        assert {name: (rig.project / name).read_bytes().decode() for name in FILES} == FILES
