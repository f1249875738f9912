"""OpenCode as plugins see it: each method is a call to the shim."""

import logging
from collections.abc import Mapping
from concurrent.futures import Future
from functools import cached_property
from typing import Any

import attrs

from plainhook import AgentHost, Json, PermissionRequest, Post
from plainhook.adapters.kit.process import AdapterOptions
from plainhook.adapters.opencode import headless
from plainhook.adapters.opencode.channel import Channel

log = logging.getLogger("plainhook")

# What "always" remembers is shown to the user, and should be what OpenCode's own tools offer.
_SAVED_FOR_ALL = ("read", "edit", "webfetch")


@attrs.define(eq=False, kw_only=True)
class OpenCode(AgentHost):
    """OpenCode can be woken, resumes its sessions, and has permission rules of its own."""

    channel: Channel
    options: AdapterOptions
    name: str = "opencode"
    can_wake: bool = True
    resumes: bool = True
    _attached: Future[None] = attrs.field(factory=Future, init=False)
    _reasons_to_stay: set[str] = attrs.field(factory=set, init=False)

    async def permits(self, request: PermissionRequest) -> bool:
        call = request.call
        question = {
            "sessionID": call.session_id,
            "agent": call.agent,
            "action": request.action,
            "resources": request.resources,
            "save": ["*"] if request.action in _SAVED_FOR_ALL else request.resources,
            "source": {"type": "tool", "messageID": call.message_id, "id": call.id},
        }
        if request.diffs:
            question["metadata"] = {"diff": _as_one_file(request.diffs)}
        return await self.channel.call("permits", question) is True

    def reaches(self, session_id: str) -> bool:
        return session_id.startswith("ses") and not self.channel.closed

    def exits_after_turn(self) -> bool:
        return self._run_command is not None

    @cached_property
    def _run_command(self) -> int | None:
        return headless.find_run_command()

    async def deliver(self, post: Post) -> None:
        # OpenCode admits an id once. Its own ids begin with the time, in this form.
        stamp = (int(post.queued * 1000) << 12) % (1 << 48)
        message = {
            "id": f"msg_{stamp:012x}{post.id}",
            "sessionID": post.session_id,
            "text": post.text,
            "delivery": "queue" if post.when_idle and post.wakes else "steer",
            "resume": post.wakes,
        }
        await self._call_sessions("post", message)

    async def create_session(self, title: str, like: str) -> str:
        return str(await self._call_sessions("createSession", {"title": title, "like": like}))

    def keep_loaded(self, wanted: bool, reason: str = "") -> None:
        (self._reasons_to_stay.add if wanted else self._reasons_to_stay.discard)(reason)

    @property
    def stays_loaded(self) -> bool:
        return bool(self._reasons_to_stay)

    def attached(self) -> None:
        """shim/sessions.js is listening. Plugins start before it does."""
        self._attached.set_result(None)

    async def _call_sessions(self, method: str, params: Json) -> Any:
        import asyncio

        await asyncio.shield(asyncio.wrap_future(self._attached))
        return await self.channel.call(method, params)

    def tell(self, text: str) -> None:
        log.info("%s", text)  # A headless run has nowhere to show it.
        if self.channel.closed and self._run_command:  # Nor is there a next prompt to join.
            headless.print_error(self._run_command, text)
        self.channel.notify("tell", {"text": text})


def _as_one_file(diffs: Mapping[str, str]) -> str:
    """OpenCode's question shows only a diff's first file, so names go in as lines of context."""
    if len(diffs) == 1:
        return next(iter(diffs.values()))

    def heading(text: str) -> str:
        return f"@@ -1,1 +1,1 @@\n {text}\n"

    hunks = (heading(f"=== {name} ===") + diff.split("\n", 2)[2] for name, diff in diffs.items())
    summary = heading(f"{len(diffs)} files change: {', '.join(diffs)}")
    return "".join(["--- a/plan\n+++ b/plan\n", summary, *hunks])
