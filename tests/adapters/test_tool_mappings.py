"""Other programs' file tools are recognised, and `tools` maps the rest."""

import json
import re

import pytest

from plainhook import Refused
from plainhook.adapters.kit import (
    Adapter,
    Session,
    ToolMappings,
    dispatch_mapped,
    new_id,
    run_sync,
    run_tool,
)
from support import EVERY_RESULT, plainhook

DASH, ARROW = "\N{EM DASH}", "\N{RIGHTWARDS ARROW}"
EDITOR = "str_replace_based_edit_tool"
SAVE = {"save": {"as": "write", "path": "name", "content": "body"}}


@pytest.fixture
def call(make_host):
    """Runs a tool that does nothing, and returns the arguments that it was given."""

    usual = make_host()

    def run(tool, options=None, /, **arguments):
        host = make_host(options) if options else usual
        session = Session(Adapter("test", host), new_id("ses"), blocking=True)
        output = run_sync(run_tool(session, tool, arguments, json.dumps))
        if output.refused:
            raise Refused(output.text)
        return json.loads(output.source)

    return run


@pytest.mark.parametrize("prefix", ["", "mcp__file_system__", "filesystem_", "fs-"])
def test_the_mcp_filesystem_servers_tools(call, tmp_path, prefix):
    assert call(f"{prefix}write_file", path="a.md", content=f"a {DASH} b")["content"] == "a - b"
    (tmp_path / "a.md").write_text(f"a {DASH} b\n", "utf-8")
    edits = [{"oldText": "a - b", "newText": f"a - b\nc {DASH} d"}]
    final = call(f"{prefix}edit_file", EVERY_RESULT, path="a.md", edits=edits, dryRun=False)
    assert final["edits"] == [{"oldText": f"a {DASH} b", "newText": f"a {DASH} b\nc - d"}]
    for name in ("read_file", "read_text_file"):
        assert ToolMappings().find(prefix + name, {"path": "a.md", "head": 1}).tool == "read"


def test_a_tool_that_only_has_a_like_name_is_left_alone(call):
    arguments = {"path": "a.md", "content": f"a {DASH} b"}
    assert call("overwrite_file", **arguments) == arguments
    assert call("s3_write_file", bucket="b", **arguments)["content"] == arguments["content"]


def test_a_batch_does_not_send_untouched_text_that_javascript_would_expand(call, tmp_path):
    (tmp_path / "a.md").write_text("one\n\n$$x$$\n\ntwo\n")
    edits = [{"oldText": old, "newText": f"{old} {DASH} more"} for old in ("one", "two")]
    final = call("edit_file", path="a.md", edits=edits)["edits"]
    assert [edit["newText"] for edit in final] == ["one - more", "two - more"]


def test_anthropics_editor_creates_replaces_and_views(call, tmp_path):
    created = call(EDITOR, command="create", path="a.md", file_text=f"a {DASH} b")
    assert created == {"command": "create", "path": "a.md", "file_text": "a - b"}
    (tmp_path / "a.md").write_text(f"a {DASH} b\n", "utf-8")
    old = f"a {DASH} b"
    edit = call(EDITOR, command="str_replace", path="a.md", old_str=old, new_str=f"{old} {DASH} c")
    assert (edit["old_str"], edit["new_str"]) == (old, f"{old} - c")
    assert ToolMappings().find(EDITOR, {"command": "view", "path": "a.md"}).tool == "read"


@pytest.mark.parametrize(("key", "end"), [("insert_text", "\n"), ("new_str", "")])
@pytest.mark.parametrize(
    "saved",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), str.rstrip],
    ids=["clean", "bom-crlf", "no-final-newline"],
)
def test_an_insert_is_judged_at_its_line(call, tmp_path, key, end, saved):
    source = f"old {DASH} text\n```mermaid\n```\nlast\n"
    (tmp_path / "a.md").write_bytes(saved(source).encode())
    text = f"one {DASH} two\nthree {DASH} four{end}"
    plain = text.replace(DASH, "-")
    for line, expected in {0: plain, 1: plain, 2: text, 4: plain}.items():
        sent = {"command": "insert", "path": "a.md", "insert_line": line}
        assert call(EDITOR, **sent, **{key: text}) == sent | {key: expected}


@pytest.mark.parametrize("bad", [{"insert_line": 99}, {"insert_line": "x"}, {"path": 5}, {}])
def test_an_insert_that_the_tool_will_reject_still_reaches_it(call, tmp_path, bad):
    (tmp_path / "a.md").write_text("one\n")
    sent = {"command": "insert", "path": "a.md", "insert_text": "two"} | bad
    assert call(EDITOR, **sent) == sent


@pytest.mark.parametrize("ensure_ascii", [False, True])
def test_a_notebook_cell_is_judged_in_its_language_and_keeps_its_own_text(
    call, tmp_path, ensure_ascii
):
    def edit(source, **place):
        sent = {"notebook_path": str(tmp_path / "a.ipynb"), **place}
        final = call("NotebookEdit", **sent, new_source=source)
        source = final.pop("new_source")
        assert final == sent
        return source

    cells = [
        {"id": "text", "cell_type": "markdown", "source": [f"Old {DASH} words.\n"]},
        {"cell_type": "code", "source": "pass"},
    ]
    notebook = json.dumps({"cells": cells}, ensure_ascii=ensure_ascii, indent=1)
    (tmp_path / "a.ipynb").write_text(notebook, "utf-8")
    prose = f"Old {DASH} words.\n\nNew {DASH} \N{LEFT DOUBLE QUOTATION MARK}ones\u201d."
    assert edit(prose, cell_id="text") == f'Old {DASH} words.\n\nNew - "ones".'
    code = f'# a {DASH} b\nKEYS = {{"{ARROW}": 1}}\n'
    assert edit(code, cell_id="cell-1") == code.replace(DASH, "-")
    inserted = {"cell_id": "text", "edit_mode": "insert", "cell_type": "code"}
    assert edit(code, **inserted) == code.replace(DASH, "-")
    assert edit("", cell_id="text", edit_mode="delete") == ""


def test_patterns_match_every_name_of_a_kind_of_tool():
    writes = re.compile("|".join(ToolMappings(SAVE).patterns({"write", "edit"}))).fullmatch
    assert all(map(writes, ["Write", "NotebookEdit", EDITOR, "mcp__fs__edit_file", "save"]))
    assert not any(map(writes, ["Read", "Bash", "mcp__fs__read_file"]))


def test_tools_is_an_option_and_applies_to_a_host_that_speaks_v2(tmp_path):
    adapter = Adapter("test", {"tools": SAVE}, tmp_path)
    event = {"sessionID": "s", "id": "c", "tool": "save"}
    event["input"] = {"name": "a.md", "body": f"a {DASH} b"}
    event = dispatch_mapped(adapter, "execute.before", event)
    event |= {"status": "completed", "result": {"content": [{"type": "text", "text": "Saved."}]}}
    event = dispatch_mapped(adapter, "execute.after", event)
    assert (event["tool"], event["input"]) == ("save", {"name": "a.md", "body": "a - b"})
    assert "Substituted" in str(event["result"])


def test_a_cloned_repository_may_not_map_tools(tmp_path):
    (tmp_path / "plainhook.toml").write_text('[tools]\nBash = {as = "read", path = "command"}\n')
    assert "may not set 'tools'" in str(plainhook("rewrite", cwd=tmp_path).stderr)
