"""Takes one event to the plugins, in a hook's own process or in one that lasts."""

from collections.abc import Mapping

from plainhook.adapters.hook_cli.event import Event, Outcome
from plainhook.adapters.hook_cli.handlers import Hook
from plainhook.adapters.hook_cli.table import HookAgent
from plainhook.adapters.kit import Adapter, Capability, Session, ToolMappings, explain, run_sync
from plainhook.adapters.kit.process import check_failed_refusal


def answer(agent: HookAgent, adapter: Adapter, event: Event) -> Outcome:
    """Take one event through the plugins. It waits for async ones, and never raises a fault."""
    handler = agent.events.get(event.name)
    if handler is None:
        return Outcome()
    prefix = agent.tools.own_prefix
    run = Hook.own_tool if prefix and event.tool_name.startswith(prefix) else handler.run
    session = Session(adapter, event.text("session_id"), event.text("agent_type"), blocking=True)
    replaces_results = Capability.RESULTS in agent.capabilities
    hook = Hook(session, event, agent.tools, replaces_results=replaces_results)
    try:
        return run_sync(run(hook))
    except Exception as error:
        refusal = refusal_without_plugins(
            agent, event, adapter.tools, adapter.host.protected_tools()
        )
        warning = f"plainhook skipped its {event.name} hook: {explain(error)}"
        return Outcome(refusal=refusal, warning=warning)


def refusal_without_plugins(
    agent: HookAgent, event: Event, tools: ToolMappings, protected: Mapping[str, str]
) -> str:
    """When plugins cannot run, a call is refused if it must not run without one of them."""
    handler = agent.events.get(event.name)
    if not (handler and "execute.before" in handler.hooks):
        return ""
    tool = tools.find(event.tool_name, event.tool_input).tool
    return str(check_failed_refusal(protected[tool], tool)) if tool in protected else ""
