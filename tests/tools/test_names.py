"""Which tools are offered, and under what names."""

import asyncio

import pytest

from plainhook import OptionsError, Tool
from support import plugin

AST = ["ast_grep_search", "ast_grep_replace", "ast_grep_apply"]


def offering(name, *tools, schema=None, **hooks):
    records = [Tool(tool, "", schema or {"type": "object"}, lambda _: name) for tool in tools]
    return plugin(name, register_tools=lambda: records, **hooks)


def names(host):
    return [tool.name for tool in host.tools]


def test_with_no_tool_plugin_nothing_is_offered(make_host):
    assert make_host().tools == make_host({"recommended": True}).tools == []
    assert names(make_host({"ast": True})) == AST


def test_a_rename_is_followed_in_descriptions_and_results(make_host, tmp_path):
    renames = {"ast_grep_replace": "draft", "ast_grep_apply": "commit"}
    host = make_host({"ast": True, "toolNames": renames})
    _, draft, commit = host.tools
    assert names(host) == ["ast_grep_search", "draft", "commit"]
    assert "give commit the planId" in draft.description
    assert "preview by draft." in commit.parameters["properties"]["planId"]["description"]

    (tmp_path / "a.py").write_text("f()")
    rewrite = {"operations": [{"pattern": "f", "replacement": "g"}], "language": "python"}
    assert "call commit with" in asyncio.run(host.call_tool("draft", rewrite)).text
    assert asyncio.run(host.call_tool("ast_grep_replace", rewrite)).is_error


def test_hooks_know_a_renamed_tool_by_its_own_name(make_host):
    seen = []
    mine = offering("mine", "t", tool_execute_before=lambda event: seen.append(event.tool))
    host = make_host({"toolNames": {"t": "u"}}, plugins=[mine])
    assert (asyncio.run(host.call_tool("u", {})).text, seen) == ("mine", ["t"])


def test_the_allowlist_holds_the_names_that_the_model_sees(make_host, caplog):
    options = {"toolNames": {"a": "x", "b": "y"}, "toolAllowlist": ["x", "b", "c"]}
    host = make_host(options, plugins=[offering("mine", "a", "b", "c", "d")])
    assert names(host) == ["x", "c"]
    assert asyncio.run(host.call_tool("d", {})).is_error
    assert "'y' of 'mine' is withheld" in caplog.text
    assert make_host({"ast": True, "toolAllowlist": []}).tools == []


@pytest.mark.parametrize(("second", "renames"), [("t", {}), ("T", {}), ("u", {"u": "t"})])
def test_a_collision_names_both_plugins_and_the_first_keeps_the_name(
    make_host, caplog, second, renames
):
    host = make_host({"toolNames": renames}, plugins=[offering("b", second), offering("a", "t")])
    assert names(host) == ["t"]
    assert asyncio.run(host.call_tool("t", {})).text == "a"
    assert "of 'b' is withheld: it collides with 't' of 'a'" in caplog.text


@pytest.mark.parametrize(
    ("renames", "warning"),
    [
        ({"ast_grep_search": "grep"}, "collides with a built-in tool"),
        ({"ast_grep_serch": "x"}, "try 'ast_grep_search'"),
    ],
)
def test_a_doubtful_rename_is_reported(make_host, caplog, renames, warning):
    make_host({"ast": True, "toolNames": renames})
    assert warning in caplog.text


@pytest.mark.parametrize(
    "options", [{"toolNames": {"a": "b c"}}, {"toolNames": ["a"]}, {"toolAllowlist": [1]}]
)
def test_bad_options_are_refused(make_host, options):
    with pytest.raises(OptionsError, match=next(iter(options))):
        make_host(options)


def test_a_tool_that_a_provider_would_reject_is_withheld_alone(make_host, caplog):
    broken = offering("b", "bad", schema={"type": "object", "required": "x"})
    assert names(make_host(plugins=[offering("a", "good", "no good"), broken])) == ["good"]
    assert "'no good' of 'a' is withheld" in caplog.text
    assert "'bad' of 'b' is withheld" in caplog.text
