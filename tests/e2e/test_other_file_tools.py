"""`NotebookEdit`, the real MCP filesystem server and the `tools` option, in Claude Code."""

import json

import pytest

from support.rig import installed, npm_program
from support.rig.claude import Claude

pytestmark = pytest.mark.agent_host

DASH, ARROW = "\N{EM DASH}", "\N{RIGHTWARDS ARROW}"


def use(tool, **arguments):
    return {"text": ["."], "tool": (tool, arguments)}


def test_a_notebook_and_an_mcp_servers_files_are_written_like_any_other(tmp_path):
    program = npm_program(
        "@modelcontextprotocol/server-filesystem", "2026.8.31", "mcp-server-filesystem"
    )
    notebook, notes, new = (tmp_path / name for name in ("a.ipynb", "notes.md", "new.md"))
    cell = {"id": "top", "cell_type": "markdown", "metadata": {}, "source": f"Old {DASH} words."}
    notebook.write_text(json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}))
    notes.write_bytes(f"one {DASH} old\n\ntwo\n".encode())
    in_notebook = {"notebook_path": str(notebook), "cell_id": "top"}
    code = f'# a {DASH} b\nprint(ord("{ARROW}"))'
    edits = [{"oldText": old, "newText": f"{old} {ARROW} more"} for old in ("old", "two")]
    turns = [
        use("Read", file_path=str(notebook)),
        use("NotebookEdit", **in_notebook, new_source=f"Old {DASH} words.\n\nNew {DASH} ones."),
        use("NotebookEdit", **in_notebook, new_source=code, edit_mode="insert", cell_type="code"),
        use("mcp__fs__write_file", path=str(new), content=f"a {DASH} b\n"),
        use("mcp__fs__edit_file", path=str(notes), edits=edits),
        use("mcp__fs__create_directory", path="git reset --hard"),
    ]
    servers = {"mcpServers": {"fs": {"command": str(program), "args": [str(tmp_path)]}}}
    mapped = {"mcp__fs__create_directory": {"as": "shell", "command": "path"}}
    with installed(tmp_path, {"safety": True, "tools": mapped}, "claude") as sandbox:
        claude = Claude(sandbox, turns)
        allowed = "Read,NotebookEdit,mcp__fs"
        claude.run("--mcp-config", json.dumps(servers), "--allowedTools", allowed)

    sources = ["".join(cell["source"]) for cell in json.loads(notebook.read_bytes())["cells"]]
    assert sources == [f"Old {DASH} words.\n\nNew - ones.", code.replace(DASH, "-")]
    assert new.read_text("utf-8") == "a - b\n"
    assert notes.read_text("utf-8") == f"one {DASH} old -> more\n\ntwo -> more\n"
    heard = json.dumps(claude.requests[-1]["messages"])
    assert heard.count("[plainhook] Substituted") == 4
    assert "create_directory hook error" in heard and not (tmp_path / "git reset --hard").exists()
