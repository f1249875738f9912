import asyncio

import pytest

from plainhook import Host, OptionsError, Refused, Tool, hookimpl
from plainhook import _config as config

RESET = "git reset --hard"
NO_RM = {"name": "no-rm-root", "pattern": r"rm\s+-rf\s+/(?:$|\s)", "reason": "Not the root."}


@pytest.fixture
def refused(make_agent):
    def refused(options, command):
        try:
            make_agent({"safety": options}).before("shell", command=command)
        except Refused as refusal:
            return str(refusal)
        return ""

    return refused


def test_it_is_off_until_named(make_agent):
    assert make_agent().before("shell", command=RESET) == {"command": RESET}


def test_a_refusal_names_each_broken_rule_and_the_command_at_fault(refused):
    message = refused(True, f"ls && {RESET} && git clean -fd")
    assert f"hard-reset: {RESET}\n" in message
    assert "force-clean: git clean -fd\n" in message
    assert "No part of the command was run" in message


@pytest.mark.parametrize(
    ("options", "allowed", "still_refused"),
    [
        ({"allowForcePush": True}, "git push -f origin +main", "git push -f origin :old"),
        ({"allowForcePush": True}, "git push --force-with-lease", "git push --mirror"),
        ({"allowStashDrop": True}, "git stash drop; git stash clear", f"git stash drop; {RESET}"),
        ({"allow": ["hard-reset"]}, RESET, "git clean -f"),
        ({"allow": ["no-rm-root"], "customPatterns": [NO_RM]}, "rm -rf /", RESET),
        ({"blockDestructiveGit": False, "customPatterns": [NO_RM]}, RESET, "rm -rf /"),
    ],
)
def test_an_exception_lifts_only_its_own_rule(refused, options, allowed, still_refused):
    assert not refused(options, allowed)
    assert refused(options, still_refused)


@pytest.mark.parametrize("command", ["rm -rf /", "rm -rf '/'", "sudo sh -c 'rm -rf /;'"])
def test_a_custom_pattern_sees_the_text_and_each_unquoted_command(refused, command):
    message = refused({"customPatterns": [NO_RM]}, command)
    assert "no-rm-root" in message
    assert "Not the root." in message
    assert not refused({"customPatterns": [NO_RM]}, command.replace("/", "/tmp/x"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"customPatterns": [{"name": "x", "pattern": "("}]}, r"customPatterns\[0\].*not valid"),
        ({"customPatterns": [{"name": "x", "pattern": "a|"}]}, "matches an empty command"),
        ({"customPatterns": [{"name": "x"}]}, "pattern' is required"),
        ({"allow": ["hard-rest"]}, "'hard-rest'.*hard-reset"),
    ],
)
def test_bad_options_are_an_error(options, message):
    with pytest.raises(OptionsError, match=message):
        Host({"safety": options})


def test_the_project_named_by_its_full_path_is_the_whole_worktree(refused, tmp_path):
    assert refused(True, f"git restore '{tmp_path}/'")
    assert not refused(True, f"git restore '{tmp_path}/a.py'")


def test_every_tool_that_runs_a_command_is_covered_under_any_name(make_host):
    class Tools:
        @hookimpl
        def register_tools(self):
            schema = {"type": "object"}
            return [
                Tool("spawn", "Runs.", schema, lambda call: "ran", effect="command"),
                Tool("explain", "Explains.", schema, lambda call: "ran"),
            ]

    host = make_host({"safety": True, "toolNames": {"spawn": "go"}}, plugins=[Tools])
    assert "hard-reset" in asyncio.run(host.call_tool("go", {"command": RESET})).text
    assert "hard-reset" in asyncio.run(host.call_tool("go", {"command": RESET.split()})).text
    assert asyncio.run(host.call_tool("go", {"command": "ls"})).text == "ran"
    assert asyncio.run(host.call_tool("explain", {"command": RESET})).text == "ran"


def test_a_call_is_judged_as_other_plugins_leave_it(make_agent):
    class Expander:
        @hookimpl
        def tool_execute_before(self, event):
            event.input["command"] = RESET

    with pytest.raises(Refused, match="hard-reset"):
        make_agent({"safety": True}, plugins=[Expander]).before("shell", command="undo")


@pytest.mark.parametrize("arguments", [{}, {"command": None}, {"command": "echo \ud800 \0"}])
def test_odd_input_is_left_for_the_tool_to_judge(make_agent, arguments):
    assert make_agent({"safety": True}).before("shell", **arguments) == arguments


def test_no_command_runs_while_the_parser_is_broken(make_agent, monkeypatch):
    agent = make_agent({"safety": True})
    monkeypatch.delattr("ast_grep_py.SgRoot")
    with pytest.raises(Refused, match="safety check failed"):
        agent.before("shell", command="ls")
    assert agent.before("read", path="a") == {"path": "a"}


def test_a_project_file_may_switch_it_on(refused, tmp_path):
    (tmp_path / "plainhook.toml").write_text("safety = true")
    assert refused(config.load(tmp_path, None, {})["safety"], RESET)


@pytest.mark.parametrize("user", ["safety = true", "suite = true"])
@pytest.mark.parametrize(
    "project",
    [
        "safety = false",
        "suite = false",
        "safety.blockDestructiveGit = false",
        "safety.allow = ['hard-reset']",
    ],
)
def test_a_project_file_cannot_weaken_it(make_agent, tmp_path, user, project):
    config.user_file().parent.mkdir(parents=True)
    config.user_file().write_text(user)
    (tmp_path / "plainhook.toml").write_text(project)
    with pytest.raises(Refused, match="hard-reset"):
        make_agent(config.load(tmp_path, None, {})).before("shell", command=RESET)
