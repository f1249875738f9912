"""Importing an adapter, and the arguments that they all take."""

import subprocess
import sys

import pytest

from plainhook import OptionsError
from plainhook.adapters.langchain import PlainhookMiddleware

FRAMEWORKS = {"pydantic_ai", "langchain", "langchain_core", "agents", "claude_agent_sdk", "mcp"}
FRAMEWORKS |= {"google.adk", "strands"}


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)


def test_importing_and_using_plainhook_imports_no_framework():
    done = python("import sys, plainhook; plainhook.rewrite('a'); print(*sys.modules)")
    assert "plainhook" in done.stdout.split()
    assert FRAMEWORKS.isdisjoint(done.stdout.split())


@pytest.mark.parametrize("extra", ["pydantic-ai", "langchain", "openai-agents", "adk", "strands"])
def test_a_missing_extra_is_one_line_with_the_command(extra):
    done = python(
        f"import sys; sys.modules.update(dict.fromkeys({FRAMEWORKS}))\n"
        f"try: import plainhook.adapters.{extra.replace('-', '_')}\n"
        "except ImportError as error: print(error)"
    )
    (line,) = done.stdout.splitlines()
    assert " pip install " in line
    assert line.endswith(f' "plainhook[{extra}]"')


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        (["save"], "tools must map"),
        ({"save": "write"}, "tools.save must be a table"),
        ({"save": {"path": "name"}}, "tools.save.as must be one of write, edit"),
        ({"save": {"as": "write", "contnet": "body"}}, "unknown key 'contnet'; try 'content'"),
        ({"save": {"as": "write", "path": "content"}}, "two keys name the same argument"),
    ],
)
def test_a_bad_tool_map_is_refused(tools, message):
    with pytest.raises(OptionsError, match=message):
        PlainhookMiddleware(tools=tools)


def test_a_root_that_is_not_the_hosts_is_refused(make_host, tmp_path):
    with pytest.raises(OptionsError, match="give only one"):
        PlainhookMiddleware(make_host(), root=tmp_path / "other")
