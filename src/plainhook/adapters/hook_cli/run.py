"""Answers one event: `answer` in any process, and `run_hook` as `plainhook hook NAME`."""

import json
import logging
import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import attrs

from plainhook import AgentHost, Host, Json, PlainhookError
from plainhook.adapters.hook_cli import settings
from plainhook.adapters.hook_cli.event import Event, Outcome
from plainhook.adapters.hook_cli.handlers import Hook
from plainhook.adapters.hook_cli.table import HookAgent
from plainhook.adapters.kit import Adapter, Capability, Session, ToolMappings, explain, run_sync
from plainhook.adapters.kit.process import (
    AdapterOptions,
    ConfigFiles,
    check_failed_refusal,
    merge_options,
    project_root,
    protected_tools,
    split_options,
)
from plainhook.files import repository_top

CHECKUP = "plainhook.doctor"
"""An event of our own, by which `doctor` asks the installed hook what its plugins need."""


@attrs.frozen
class Invocation:
    """What the command line of `plainhook hook NAME` says."""

    config: Path | None = None
    overrides: Mapping[str, Any] = attrs.field(factory=dict)
    event: str = ""
    is_shared: bool = False
    """Whether a project's committed settings started the hook."""


def answer(agent: HookAgent, adapter: Adapter, event: Event) -> Outcome:
    """Take one event through the plugins. It waits for async ones, and never raises a fault."""
    handler = agent.events.get(event.name)
    if handler is None or event.tool_name.startswith(agent.tools.own_prefix):
        return Outcome()
    session = Session(adapter, event.text("session_id"), event.text("agent_type"), blocking=True)
    replaces_results = Capability.RESULTS in agent.capabilities
    hook = Hook(session, event, agent.tools, replaces_results=replaces_results)
    try:
        return run_sync(handler.run(hook))
    except Exception as error:
        refusal = _refusal(agent, event, adapter.tools, adapter.host.protected_tools())
        warning = f"plainhook skipped its {event.name} hook: {explain(error)}"
        return Outcome(refusal=refusal, warning=warning)


def open_adapter(agent: HookAgent, root: Path, invocation: Invocation) -> Adapter:
    """Build the host that the config files ask for. The caller closes it."""
    files = ConfigFiles(invocation.config, invocation.overrides)
    own, options = split_options(AdapterOptions, files.options(root))
    options = merge_options(merge_options(agent.default_options, options), agent.fixed_options)
    agent_host = AgentHost(agent.name, **agent.traits(lasting=False))
    host = Host(options, root=root, agent_host=agent_host, options_for=files.options_for(root))
    return agent.adapter(host, root, own.tools, lasting=False)


def run_hook(agent: HookAgent, invocation: Invocation, given: bytes) -> Json:
    """Return the reply to the event that came on standard input."""
    event = _read_event(agent, invocation, given)
    if event is None:
        return {}
    root = _find_root(agent, event)
    if event.name != CHECKUP and invocation.is_shared and settings.has_own_install(agent, root):
        return {}  # The user's own hook answers this event too.
    warnings = _Warnings()
    logging.getLogger("plainhook").addHandler(warnings)
    with redirect_stdout(sys.stderr):  # A plugin's `print` must not spoil the reply.
        try:
            adapter = open_adapter(agent, root, invocation)
        except Exception as error:
            warnings.lines.append(f"plainhook is off: {explain(error)}. Run `plainhook doctor`.")
            adapter = None
        if event.name == CHECKUP:
            findings = adapter.host.diagnose() if adapter else []
            return {"faults": warnings.lines, "findings": list(map(attrs.asdict, findings))}
        if "prompt" not in event.fields:
            warnings.lines.clear()  # A fault in starting recurs, so it is shown once a turn.
        if adapter:
            with adapter.host:
                outcome = answer(agent, adapter, event)
        else:
            protected = protected_tools(invocation.config, invocation.overrides)
            tools = ToolMappings(agent.tools.mappings)
            outcome = Outcome(refusal=_refusal(agent, event, tools, protected))
    warning = "\n".join(filter(None, [*warnings.lines, outcome.warning]))
    return agent.reply(event, attrs.evolve(outcome, warning=warning))


class _Warnings(logging.Handler):
    """Agents hide what a hook prints unless it fails, so warnings go into the reply."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(f"plainhook: {record.getMessage()}")


def _read_event(agent: HookAgent, invocation: Invocation, given: bytes) -> Event | None:
    try:
        fields = json.loads(given)
    except (ValueError, RecursionError) as error:
        raise PlainhookError(f"standard input is not JSON: {error}") from None
    if not (isinstance(fields, dict) and (invocation.event or "hook_event_name" in fields)):
        raise PlainhookError("standard input is not a hook event: it has no hook_event_name")
    fields = {agent.fields.get(key, key): value for key, value in fields.items()}
    event = Event({"hook_event_name": invocation.event, **fields})
    return event if event.name == CHECKUP else agent.prepare(event)


def _find_root(agent: HookAgent, event: Event) -> Path:
    """The project. Its state is kept under this name, so every call of a session must agree."""
    if named := os.environ.get(agent.root_variable):
        return Path(named)
    folder = Path(event.text("cwd")).absolute()
    return repository_top(folder) or project_root(folder) or folder


def _refusal(
    agent: HookAgent, event: Event, tools: ToolMappings, protected: Mapping[str, str]
) -> str:
    """When plugins cannot run, a call is refused if it must not run without one of them."""
    handler = agent.events.get(event.name)
    if not (handler and "execute.before" in handler.hooks):
        return ""
    tool = tools.find(event.tool_name, event.tool_input).tool
    return str(check_failed_refusal(protected[tool], tool)) if tool in protected else ""
