"""What the four tools do."""

import asyncio
import os
from pathlib import Path

from plainhook import Context, ToolCall, ToolError, ToolResult, needs_extra
from plainhook_suite import shell
from plainhook_suite.tasks.interactive import objection
from plainhook_suite.tasks.ledger import Ledger, Task
from plainhook_suite.tasks.output import tail
from plainhook_suite.tasks.permission import ask_to_run
from plainhook_suite.tasks.schemas import MOST_LINES
from plainhook_suite.tasks.watch import Watch


class Actions:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._ledger = Ledger(context.store)
        self.watch = Watch(context, self._ledger)
        context.on_close(self.watch.close)

    async def run(self, call: ToolCall) -> ToolResult:
        if os.name != "posix":
            raise ToolError("Background tasks need Linux, macOS or WSL. Use the shell tool.")
        with needs_extra("suite"):
            import psutil  # noqa: F401 (The keeper needs it, and has nobody to tell.)
        if not call.arguments["command"].strip():
            raise ToolError("The command is empty. Give one to run.")
        script = shell.read(call.arguments["command"])
        if reason := objection(script):
            raise ToolError(reason)
        cwd = self._directory(call.arguments.get("cwd", ""))
        await ask_to_run(self._context, call, script, cwd)
        try:
            task_id, trouble = await asyncio.to_thread(self.watch.start, call, cwd)
        except OSError as error:
            raise ToolError(f"The task did not start: {error}. Use the shell tool.") from error
        text = f"Started task {task_id}. You will get a message when it ends. {trouble}"
        metadata = {"id": task_id, "status": "running", "exitCode": None}
        return ToolResult(text.rstrip(), metadata=metadata)

    def status(self, call: ToolCall) -> ToolResult:
        if task_id := call.arguments.get("id"):
            task = self._ledger.get(task_id)
            self._seen(call, task)
            return _result(task)
        tasks = self._ledger.tasks()
        text = "\n".join(map(str, tasks)) or "No background tasks."
        return ToolResult(text, metadata={"tasks": [_result(task).metadata for task in tasks]})

    def output(self, call: ToolCall) -> ToolResult:
        task = self._ledger.get(call.arguments["id"])
        lines = tail(self._ledger.log(task.id), min(max(call.arguments["tail"], 1), MOST_LINES))
        self._seen(call, task)
        return _result(task, lines or "(no output)")

    def kill(self, call: ToolCall) -> ToolResult:
        task = self._ledger.get(call.arguments["id"])
        if not task.keeper:
            return _result(task, "It had already ended.")
        if task.session_id == call.session_id:
            self.watch.dismiss(task)
        return _result(self._ledger.kill(task))

    def _seen(self, call: ToolCall, task: Task) -> None:
        if task.session_id == call.session_id and not task.running:
            self.watch.dismiss(task)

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
