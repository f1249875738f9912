"""Plugins that the tests of each framework share."""

import asyncio
import threading

from plainhook import Refused, Tool, hookimpl

ANYTHING = {"type": "object", "properties": {}}


class Probe:
    """Offers a tool of each effect, refuses the word `forbidden`, and notes calls and endings."""

    def __init__(self):
        self.calls, self.executions, self.sessions = [], [], []
        self.waiting, self.cancelled = threading.Event(), threading.Event()

    @hookimpl
    def register_tools(self):
        def wait(call):
            self.waiting.set()
            if call.cancelled.wait(60):
                self.cancelled.set()
            return "Waited."

        return [
            Tool("wait", "Wait.", ANYTHING, wait, effect="read"),
            Tool("store", "Store.", ANYTHING, lambda call: "Stored.", effect="write"),
        ]

    @hookimpl
    def tool_execute_before(self, event):
        self.calls.append(event)
        if "forbidden" in str(event.input):
            raise Refused("Not that.")

    @hookimpl
    def session_event(self, event):
        if event.type.startswith("session.execution."):
            self.executions.append(event.type.rpartition(".")[2])
            self.sessions.append(event.session_id)

    def cancels(self, run):
        """Whether the `wait` tool hears of it when a run is cancelled while that tool waits."""

        async def story():
            task = asyncio.ensure_future(run())
            assert await asyncio.to_thread(self.waiting.wait, 60)
            task.cancel()
            await asyncio.wait([task])
            return task.cancelled()

        return asyncio.run(story()) and self.cancelled.wait(60)
