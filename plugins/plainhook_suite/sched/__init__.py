"""Recurring prompts, on an interval or a cron expression."""

import attrs

from plainhook import BusEvent, Context, Tool, ToolCall, ToolError, ToolResult, View, hookimpl
from plainhook_suite._shared.schemas import field, parameters
from plainhook_suite._shared.welcome import welcome
from plainhook_suite.sched.listing import lines, next_run, summary
from plainhook_suite.sched.scheduler import Scheduler
from plainhook_suite.sched.storage import MAX_PROMPT_LENGTH, TARGETS, ScheduleStore

_WELCOME = "The agent can now schedule prompts that repeat: see `plainhook schedules`."
_SPEC = (
    "An interval (30s, 5m, 1h30m, 1d; at least 5s) or cron in local time "
    "(0 9 * * *; with six fields, seconds come first)."
)
_TARGET = "Send it to this session, or to a new session each time."
_CREATE = parameters(
    "spec",
    "prompt",
    spec=field("string", _SPEC),
    prompt={"type": "string", "minLength": 1, "maxLength": MAX_PROMPT_LENGTH},
    target=field("string", _TARGET, enum=list(TARGETS), default="current"),
)
_LIST = {"type": "object", "properties": {}}
_DELETE = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}


class Sched:
    """The `sched` plugin."""

    @attrs.frozen
    class Options:
        """The options of `sched`. See docs/suite/sched.md."""

        skip_if_busy: bool = True

    def __init__(self, context: Context) -> None:
        self._context = context
        self._schedules = ScheduleStore(context.store)
        self._scheduler = Scheduler(context, self._schedules)
        if context.agent_host.lasting:
            self._schedules.import_once(context.root)
            context.spawn(self._scheduler.watch())
        welcome(context, _WELCOME)

    @hookimpl
    def register_tools(self) -> list[Tool]:
        """Offer `schedule_create`, `schedule_list` and `schedule_delete`."""
        create = "Send a prompt again and again, across restarts, until schedule_delete ends it."
        listing = "List the schedules and their next runs."
        return [
            Tool("schedule_create", create, _CREATE, self._create, effect="write"),
            Tool("schedule_list", listing, _LIST, self._list, effect="read"),
            Tool("schedule_delete", "Delete a schedule.", _DELETE, self._delete, effect="write"),
        ]

    @hookimpl
    def register_views(self) -> list[View]:
        """Offer `/oc-schedules`."""
        return [View("oc-schedules", "Schedules", lambda: summary(self._schedules.all()))]

    @hookimpl
    def session_event(self, event: BusEvent) -> None:
        """Note a session's start, and post what is due if the agent host cannot be woken."""
        if event.type == "session.execution.started":
            host = self._context.agent_host
            if host.lasting and not host.can_wake:
                self._scheduler.catch_up(event.session_id)
            self._scheduler.open_here.add(event.session_id)

    def _create(self, call: ToolCall) -> ToolResult:
        spec, prompt, target = (call.arguments[key] for key in ("spec", "prompt", "target"))
        if not prompt.strip():
            raise ToolError("The prompt is blank. Say what to do at each run.")
        prompt = prompt.encode(errors="replace").decode()  # JSON can carry half an emoji.
        wakes = self._context.agent_host.can_wake
        schedule = self._schedules.add(spec, prompt, target, call.session_id, wakes)
        self._scheduler.open_here.add(call.session_id)
        self._scheduler.active()
        text = f"Created {lines([schedule])[0]}"
        if not wakes:
            text += (
                "\nThis host cannot wake or start a session, so a prompt that is due "
                "waits for this session's next run."
            )
        return ToolResult(text, metadata={"id": schedule.id, "nextRun": next_run(schedule)})

    def _list(self, call: ToolCall) -> str:
        return "\n".join(lines(self._schedules.all()))

    def _delete(self, call: ToolCall) -> ToolResult:
        schedule_id = call.arguments["id"]
        if not self._scheduler.remove(schedule_id):
            listing = self._context.tool_name("schedule_list")
            raise ToolError(f"There is no schedule {schedule_id!a:.40}; {listing} shows the ids.")
        return ToolResult(f"Deleted {schedule_id}.", metadata={"id": schedule_id})
