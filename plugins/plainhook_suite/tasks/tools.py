"""What the four tools do."""

import asyncio
import os
import time
from pathlib import Path

from plainhook import Context, ToolCall, ToolError, ToolResult, needs_extra
from plainhook_suite._shared import shell
from plainhook_suite._shared.environment import PLACEHOLDER, withheld_names
from plainhook_suite.tasks.interactive import why_interactive
from plainhook_suite.tasks.options import TaskOptions
from plainhook_suite.tasks.output import tail
from plainhook_suite.tasks.permission import ask_to_run
from plainhook_suite.tasks.schemas import MAX_LINES
from plainhook_suite.tasks.storage import Task, TaskStore
from plainhook_suite.tasks.watcher import Watcher

_POLL_SECONDS = 0.1


class TaskTools:
    """The four tools. `task_run` is the method `run`, and so on."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._options: TaskOptions = context.options
        self._tasks = TaskStore(context.store)
        self.watcher = Watcher(context, self._tasks)
        context.on_close(self.watcher.close)

    async def run(self, call: ToolCall) -> ToolResult:
        """Check a command, ask permission, and start it as a task."""
        if os.name != "posix":
            raise ToolError("Background tasks need Linux, macOS or WSL. Use the shell tool.")
        with needs_extra("suite"):
            import psutil  # noqa: F401 (The keeper needs it, and has nobody to tell.)
        if not call.arguments["command"].strip():
            raise ToolError("The command is empty. Give one to run.")
        script = shell.read(call.arguments["command"])
        if reason := why_interactive(script):
            raise ToolError(reason)
        cwd = self._directory(call.arguments.get("cwd", ""))
        await ask_to_run(self._context, call, script, cwd)
        try:
            task_id, problem = await asyncio.to_thread(self.watcher.start, call, cwd)
        except OSError as error:
            raise ToolError(f"The task did not start: {error}. Use the shell tool.") from error
        lines = [f"Started task {task_id}. {self._what_follows()}", self._withheld(), problem]
        metadata = {"id": task_id, "status": "running", "exitCode": None}
        return ToolResult("\n".join(filter(None, lines)), metadata=metadata)

    def status(self, call: ToolCall) -> ToolResult:
        """Return the status line of one task, or of all."""
        if task_id := call.arguments.get("id"):
            task = self._tasks.get(task_id)
            self._seen(call, task)
            return _result(task)
        tasks = self._tasks.tasks()
        text = "\n".join(map(str, tasks)) or "No background tasks."
        return ToolResult(text, metadata={"tasks": [_result(task).metadata for task in tasks]})

    def output(self, call: ToolCall) -> ToolResult:
        """Return a task's last lines, after waiting up to `wait` seconds for its end."""
        deadline = time.monotonic() + call.arguments["wait"]
        task = self._tasks.get(call.arguments["id"])
        with self.watcher.awaiting(task, call.session_id):
            while task.running and time.monotonic() < deadline:
                if call.cancelled.wait(_POLL_SECONDS):
                    raise ToolError("The wait was cancelled.")
                task = self._tasks.get(task.id)
            self._seen(call, task)
        lines = tail(self._tasks.log(task.id), min(max(call.arguments["tail"], 1), MAX_LINES))
        return _result(task, lines or "(no output)")

    def kill(self, call: ToolCall) -> ToolResult:
        """End a task's processes, and return its status line."""
        task = self._tasks.get(call.arguments["id"])
        if not task.keeper:
            return _result(task, "It had already ended.")
        if task.session_id == call.session_id:
            self.watcher.dismiss(task)
        return _result(self._tasks.kill(task))

    def _what_follows(self) -> str:
        """How the model will learn of the task's end, which depends on the agent host."""
        agent_host = self._context.agent_host
        wait = f"To get its result, call {self._context.tool_name('task_output')} with `wait`."
        if agent_host.exits_after_turn():
            fate = "is then killed" if self._options.kill_on_exit else "then runs on unwatched"
            return f"This run exits when you end your turn, and the task {fate}. {wait}"
        if agent_host.can_wake:
            return "You will get a message when it ends."
        return f"No message can wake you once you have ended your turn. {wait}"

    def _withheld(self) -> str:
        options = self._options
        if not (names := withheld_names(options.env_allowlist) if options.sanitize_env else []):
            return ""
        return (
            f"Withheld as secrets, so unset or set to {PLACEHOLDER}: {', '.join(names)}. "
            "If it needs one, the user can add the name to tasks.envAllowlist."
        )

    def _seen(self, call: ToolCall, task: Task) -> None:
        if task.session_id == call.session_id and not task.running:
            self.watcher.dismiss(task)

    def _directory(self, given: str) -> Path:
        try:
            path = (self._context.root / Path(given).expanduser()).resolve()
            if path.is_dir():
                return path
        except (OSError, RuntimeError, ValueError):  # Too long, an unknown user, a null byte.
            pass
        raise ToolError(f"There is no directory {given!a:.200}. Give a cwd that exists.")


def _result(task: Task, more: str = "") -> ToolResult:
    metadata = {"id": task.id, "status": task.status, "exitCode": task.exit_code}
    return ToolResult(f"{task}\n{more}".rstrip(), metadata=metadata)
