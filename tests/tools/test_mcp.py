"""`plainhook mcp`, with the official client."""

import asyncio
import json
import os
import subprocess
import sys

from mcp import Client, StdioServerParameters

from support import plainhook, python_with
from support.rig import wait_for

NOISY = """
    from pathlib import Path
    from plainhook import Image, Tool, ToolResult, hookimpl

    print("at import", end="")

    def wait(call):
        print("half a line", end="", flush=True)
        Path("started").touch()
        if call.cancelled.wait(120):
            Path("cancelled").touch()
        return "late"

    def show(call):
        odd = "caf\\udce9"
        return ToolResult(odd, metadata={"name": odd}, images=(Image("aGk="),))

    @hookimpl
    def register_tools():
        return [Tool(run.__name__, "", {"type": "object"}, run) for run in (wait, show)]
"""


def client(*arguments, cwd, python=sys.executable):
    argv = ["-P", "-m", "plainhook", "mcp", *map(str, arguments)]
    server = StdioServerParameters(command=python, args=argv, cwd=cwd, env=dict(os.environ))
    return Client(server, read_timeout_seconds=60)


def test_search_preview_and_apply(tmp_path, home):
    file, before = tmp_path / "a.py", "f('\N{EM DASH}')\r\n"
    file.write_bytes(before.encode())
    search = {"pattern": "f($A)", "language": "python"}
    replace = {"operations": [{"pattern": "f($A)", "replacement": "g($A)"}], "language": "python"}

    async def story():
        async with client("--set", "ast=true", "--root", tmp_path, cwd=home) as server:
            tools = (await server.list_tools()).tools
            assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
                "ast_grep_search": True,
                "ast_grep_replace": True,
                "ast_grep_apply": False,
            }
            found = await server.call_tool("ast_grep_search", search)
            assert f"> 1 | {before.strip()}" in found.content[0].text
            wrong = await server.call_tool("ast_grep_search", search | {"paths": [".."]})
            assert wrong.is_error
            assert wrong.content[0].text.startswith("[PATH_OUTSIDE_WORKTREE]")

            preview = await server.call_tool("ast_grep_replace", replace)
            assert file.read_bytes() == before.encode()
            plan = {"planId": preview.meta["planId"]}
            assert plan["planId"] in preview.content[0].text
            assert not (await server.call_tool("ast_grep_apply", plan)).is_error

    asyncio.run(story())
    assert file.read_bytes() == before.replace("f", "g").encode()


def test_a_plugins_noise_and_slowness_do_not_break_the_connection(tmp_path, caplog):
    python = python_with(tmp_path / "venv", "noisy", NOISY, "[plainhook]\nnoisy = noisy")

    async def story():
        async with client(cwd=tmp_path, python=python) as server:
            waiting = asyncio.create_task(server.call_tool("wait", {}))
            await asyncio.to_thread(wait_for, (tmp_path / "started").exists, 60)
            text, image = (await server.call_tool("show", {})).content
            assert (text.text, image.data) == ("caf?", "aGk=")
            waiting.cancel()
            await asyncio.to_thread(wait_for, (tmp_path / "cancelled").exists, 60)

    asyncio.run(story())
    assert "Failed to parse" not in caplog.text


def test_hooks_keep_what_a_tool_showed_and_gates_check_what_it_wrote(tmp_path, home):
    comment = "# the owner \N{EM DASH} wrote this"
    (tmp_path / "a.py").write_text(f"f(1)  {comment}\n", "utf-8")
    gates = [{"name": "no-g", "tools": ["edit"], "run": "! grep 'g(1)' a.py"}]
    replace = {"operations": [{"pattern": "f($A)", "replacement": "g($A)"}], "language": "python"}

    async def story():
        options = "--set=ast=true", f"--set=guard.hooks={json.dumps(gates)}"
        async with client(*options, cwd=tmp_path) as server:
            await server.call_tool("ast_grep_search", {"pattern": "f($A)", "language": "python"})
            preview = await server.call_tool("ast_grep_replace", replace)
            return await server.call_tool("ast_grep_apply", {"planId": preview.meta["planId"]})

    (applied,) = asyncio.run(story()).content
    assert 'a.py\n\n[guard "no-g" failed' in applied.text

    assert_only_the_comment_stays(tmp_path, comment)


def test_hooks_above_the_servers_folder_keep_what_a_tool_showed(tmp_path):
    comment = "# the owner \N{EM DASH} wrote this"
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (folder := tmp_path / "src").mkdir()
    result = {"textResultForLlm": f"a.py:1: f(1)  {comment}"}
    copilot_hook("postToolUse", folder, toolName="plainhook-ast_grep_search", toolResult=result)
    assert_only_the_comment_stays(folder, comment)


def copilot_hook(event, folder, **fields):
    given = json.dumps({"cwd": str(folder), **fields})
    return json.loads(plainhook("hook", "copilot", f"--event={event}", stdin=given).stdout)


def assert_only_the_comment_stays(folder, comment):
    write = {"path": "b.py", "file_text": f"{comment}\n# made up \N{EM DASH} just now\n"}
    reply = copilot_hook("preToolUse", folder, toolName="create", toolArgs=write)
    assert reply["modifiedArgs"]["file_text"] == f"{comment}\n# made up - just now\n"
