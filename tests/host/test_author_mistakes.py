"""A newcomer's slip in a plugin either works or is named. None passes in silence."""

import enum
import re

import attrs
import pytest

from plainhook import Host, OptionsError, Refused, Tool, Trigger, hookimpl
from support import plugin

TEXT = "a \N{EM DASH} b"


def written(host):
    call = {"tool": "write", "input": {"path": "a.md", "content": TEXT}}
    return host.dispatch("execute.before", call)["input"]["content"]


async def async_veto(event):
    event.veto(event.replacements, "mine")


def generator_veto(event):
    yield event.veto(event.replacements, "mine")


@pytest.mark.parametrize(("veto", "cause"), [(async_veto, "async"), (generator_veto, "`yield`")])
def test_a_veto_whose_body_cannot_run_leaves_the_file_alone(make_host, caplog, veto, cause):
    assert written(make_host(plugins=[plugin("mine", review_file_change=veto)])) == TEXT
    assert cause in caplog.text


def test_a_guard_that_yields_fails_closed(make_host):
    def guard(event):
        yield

    with pytest.raises(Refused, match="mine check failed"):
        written(make_host(plugins=[plugin("mine", protects=("write",), tool_execute_before=guard)]))


def test_an_event_parameter_may_have_a_default(make_host):
    seen = []
    written(
        make_host(plugins=[plugin("m", tool_execute_before=lambda event=0: seen.append(event))])
    )
    assert seen[0].tool == "write"


def test_returning_the_change_is_warned_of_once(make_host, caplog):
    async def returns(event):
        return event.input | {"content": "other"}

    host = make_host(plugins=[plugin("returner", tool_execute_before=returns)])
    assert written(host) == written(host) == "a - b"
    assert caplog.text.count("change its event in place") == 1


def test_rewriting_while_plugins_start_says_that_it_is_too_early():
    class Eager:
        def __init__(self, context):
            context.rewrite(TEXT)

    (broken,) = (each for each in Host(plugins=[Eager]).plugins if each.fault)
    assert "not ready while plugins start" in broken.fault


def test_a_tool_with_an_unknown_effect_is_not_offered_past_the_guards(caplog):
    def register_tools():
        return [Tool("run", "Run.", {"type": "object"}, str, effect="shell")]

    assert Host(plugins=[plugin("mine", register_tools=register_tools)]).tools == []
    assert caplog.records[0].getMessage().endswith("('read', 'write', 'command') (got 'shell')")


def test_a_trigger_for_no_hook_is_named_and_loses_no_event(caplog):
    mine = plugin(
        "mine",
        session_retry=lambda event: None,
        register_triggers=lambda: [Trigger("retry", containing="x")],
    )
    assert Host(plugins=[mine]).triggers("retry") == [Trigger("session_retry")]
    assert "try session_retry" in caplog.text


def test_a_triggers_fields_are_checked():
    assert Trigger("tool_execute_before", tools=["write"]).tools == ("write",)
    with pytest.raises(TypeError, match=r"as in \('write',\)"):
        Trigger("tool_execute_before", tools="write")
    with pytest.raises(TypeError, match="must be a string"):
        Trigger("tool_execute_before", pattern=re.compile("a"))


class Tone(enum.Enum):
    DRY = "dry"


class House:
    name = "house"
    project_options = ("keep_lines",)

    @attrs.frozen
    class Options:
        keep_lines: re.Pattern[str] | None = None
        tone: Tone = Tone.DRY

    def __init__(self, context):
        self._options = context.options

    @hookimpl
    def review_file_change(self, event):
        if self._options.keep_lines.search(event.change.after):
            event.veto(event.replacements, "kept")


def test_an_option_may_be_a_pattern_and_a_project_may_set_it_by_either_spelling(make_host):
    host = make_host({"house": {"keepLines": "^z"}}, plugins=[House])
    assert written(host) == "a - b"
    (info,) = (each.info for each in host.plugins if each.name == "house")
    assert info.project_may_set({"keepLines": "a"})
    assert not info.project_may_set({"tone": "dry"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"house": {"keepLines": "("}}, "'house.keepLines': missing \\)"),
        ({"house": {"tone": "wet"}}, "'house.tone': 'wet' is not a valid"),
        ({"exclude": "vendor"}, "true or false, or a list"),
        ({"tool": {"plainhook": {}}}, "only in pyproject.toml"),
        ({"money": True}, "no plugin of that name is installed"),
    ],
)
def test_a_bad_option_is_named_with_its_cause(options, message):
    with pytest.raises(OptionsError, match=message):
        Host(options, plugins=[House])
