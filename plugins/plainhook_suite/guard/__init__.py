"""Quality gates: the user's own commands check what the agent writes, and it hears of failures."""

from collections.abc import Awaitable, Iterable

from plainhook import (
    AfterTool,
    BeforeTool,
    BusEvent,
    Context,
    Finding,
    Idle,
    PermissionCheck,
    hookimpl,
)
from plainhook_suite.guard.floor_guard import FloorGuard
from plainhook_suite.guard.gates import Gates
from plainhook_suite.guard.hints import add_hint
from plainhook_suite.guard.options import GuardOptions

_CUT_SHORT = {"session.execution.interrupted", "session.execution.failed", "session.deleted"}


class Guard:
    """The `guard` plugin: runs the gates, `floorGuard` and the hints for failed edits."""

    order = 990
    Options = GuardOptions

    def __init__(self, context: Context) -> None:
        options: GuardOptions = context.options
        gates = options.gates
        self._context = context
        self._gates = Gates(context, gates)
        self._floor = options.floor and FloorGuard(context, options.floor)
        self._hints = bool(gates) if options.edit_recovery is None else options.edit_recovery
        self.timeout = self._gates.max_wait

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        """Refuse a change that weakens a check, and note the files before a command runs."""
        if self._floor:
            self._floor.check(event)
        self._gates.before_tool(event)

    @hookimpl
    def tool_execute_after(self, event: AfterTool) -> Awaitable[None] | None:
        """Run or queue the gates that a call triggers, and add a hint to a failed edit."""
        if event.failed and self._hints:
            add_hint(event, self._context)
        if self._floor and not event.failed:
            self._floor.note_plan(event)
        return self._gates.after_tool(event)

    @hookimpl
    def session_idle(self, event: Idle) -> Awaitable[None] | None:
        """Run the queued gates, whose failures send the model back to work."""
        return self._gates.at_idle(event.session_id)

    @hookimpl
    def session_event(self, event: BusEvent) -> None:
        """Follow the turn: a stopped one cancels its gates, and a new one gets its rounds anew."""
        if event.type == "session.execution.succeeded":
            self._gates.watch(event.session_id)
        elif event.type in _CUT_SHORT:
            self._gates.stop(event.session_id)
        elif event.type == "session.execution.started" and not self._context.agent_host.can_wake:
            self._gates.renew_rounds(event.session_id)  # Only the user can have started it.

    @hookimpl
    def permission_evaluate(self, event: PermissionCheck) -> None:
        """Let the agent read the gates' saved output, though it lies outside the project."""
        if event.action != "external_directory" or event.effect != "ask":
            return
        from plainhook_suite.guard.report import OUTPUT_FOLDER

        folder = self._context.store.folder / OUTPUT_FOLDER
        if event.resources == [f"{folder.as_posix()}/*"]:
            event.effect = "allow"

    @hookimpl
    def doctor_check(self) -> Iterable[Finding]:
        """Check that each gate has its program and files to check."""
        from plainhook_suite.guard.doctor import diagnose

        return diagnose(self._context.options.gates, self._context.root)
