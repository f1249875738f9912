"""All that this adapter takes from the Agents SDK's private parts, for want of a public way.

tests/adapters/test_internals.py fails when the SDK changes any of them.
"""

import inspect
import weakref
from collections.abc import Callable
from typing import Any

import attrs
from agents import Handoff, RunConfig

from plainhook.adapters.kit import warn_once

NOT_FORWARDED = {"_reports_dispatch"}
"""A model's answer to this holds for that very object, so a wrapper keeps the default answer."""
RUN_END_METHOD = "_cleanup_on_run_end"
"""A model's method, and the only one that the runner calls however a run ends."""

_RUNNER_LOCALS = {"run_config", "session", "conversation_id", "tool_use_tracker"}


@attrs.frozen
class RunnerArguments:
    """What was given to `Runner.run`, which the SDK passes to no hook of an agent."""

    config: RunConfig
    session_id: str | None
    owner: object
    """What the runner passes to `RUN_END_METHOD`."""


def runner_arguments() -> RunnerArguments:
    """Read the runner's arguments from its stack frames."""
    found: dict[str, Any] = {}
    frame = inspect.currentframe()
    while frame and len(found) < len(_RUNNER_LOCALS):
        if frame.f_globals.get("__name__", "").startswith("agents."):
            names = _RUNNER_LOCALS.intersection(frame.f_locals)
            found = {name: frame.f_locals[name] for name in names} | found
        frame = frame.f_back
    if not isinstance(config := found.get("run_config"), RunConfig):
        warn_once("cannot see the run's settings; give wrap() session_id= and model_provider=")
        config = RunConfig()
    session_id = getattr(found.get("session"), "session_id", None)
    session_id = session_id or config.group_id or found.get("conversation_id")
    return RunnerArguments(config, session_id, found.get("tool_use_tracker"))


def handoff_target(handoff: Handoff[Any, Any]) -> Any:
    """The agent that a paused run would resume with, if the handoff names one."""
    if not hasattr(handoff, "_agent_ref"):
        warn_once("cannot see a handoff's target; wrap it before you pass it to handoff()")
        return None
    return handoff._agent_ref and handoff._agent_ref()


def set_handoff_target(handoff: Handoff[Any, Any], agent: Any) -> None:
    """Make a paused run resume with `agent`."""
    handoff._agent_ref = weakref.ref(agent)


def on_handled_error(invoker: Any, callback: Callable[[str], None]) -> None:
    """Have `callback` told the id of each call whose exception `function_tool` turns into text."""
    if not type(invoker).__module__.startswith("agents."):
        return  # A function of the user's own lets its exceptions through.
    report = getattr(invoker, "_on_handled_error", None)
    if report is None:
        warn_once("cannot tell a function tool's failure from its result")
        return

    def reported(tool: Any, error: Exception, text: str, context: Any) -> None:
        callback(context.tool_call_id)
        report(tool, error, text, context)

    invoker._on_handled_error = reported


def validation_changes(invoker: Any, name: str, arguments: str) -> bool:
    """Whether a function tool's validation would change its arguments."""
    prepare = getattr(invoker, "prepare_arguments", None)
    prepared = prepare(arguments, name) if prepare else None
    return prepared is not None and not prepared.unchanged


def turn_decision(completed: Any) -> Any:
    """What holds `end_turn` and `checkpoint_reason` for a stream's last event, if anything."""
    return getattr(completed, "_agents_control", None)
