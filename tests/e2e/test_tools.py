"""A third party's tools in real OpenCode."""

from support import python_with
from support.rig import both_versions, call, wait_for

PLUGIN = """
    from plainhook import Tool, hookimpl

    class Mine:
        def __init__(self, context):
            self.context = context

        @hookimpl
        def register_tools(self):
            path = {"type": "object", "properties": {"path": {"default": "open/a"}}}
            runs = (self.slow, self.knock, self.fail, self.spare)
            return [Tool(run.__name__, "Goes with knock.", path, run) for run in runs]

        def slow(self, call):
            (self.context.root / "started").touch()
            if call.cancelled.wait(300):
                (self.context.root / "cancelled").touch()
            return "late"

        async def knock(self, call):
            await self.context.ask(call, "read", [call.arguments["path"]])
            return f"in \\u2192 {call.arguments['path']}"

        def fail(self, call):
            return 1 / 0

        def spare(self, call):
            return "unused"
"""


@both_versions
def test_names_defaults_permission_failure_and_interruption(shared_opencode, tmp_path):
    python = python_with(tmp_path / "venv", "mine", PLUGIN, "[plainhook]\nmine = mine:Mine")
    options = {"toolNames": {"knock": "tap"}, "toolAllowlist": ["slow", "tap", "fail"]}
    config = {"permissions": [{"action": "read", "resource": "secret/*", "effect": "deny"}]}
    rig = shared_opencode([call("slow")], options=options, config=config, python=python)
    held = rig.say(wait=False)
    wait_for((rig.project / "started").exists, 120)

    # All of this session's hooks run while the other's tool still holds its thread.
    rig.turns += [call("tap"), call("tap", path="./x/../secret/a"), call("fail")]
    rig.say()

    allowed, denied, failed = rig.tool_results()
    assert allowed.endswith(" open/a")
    assert "Permission denied: read" in denied
    assert "fail failed: ZeroDivisionError" in failed
    tools = [tool["function"] for tool in rig.requests[-1]["tools"]]
    ours = {tool["name"] for tool in tools if tool["description"].startswith("Goes with")}
    assert ours == {"slow", "tap", "fail"}
    assert "knock" not in str(tools)

    assert not (rig.project / "cancelled").exists()
    rig.interrupt(held)
    wait_for((rig.project / "cancelled").exists, 120)
