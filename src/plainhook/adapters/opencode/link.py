"""OpenCode as plugins see it: each method is a call to the shim."""

import attrs

from plainhook.adapters.opencode.channel import Channel
from plainhook.adapters.opencode.options import OpenCodeOptions
from plainhook.agent_host import AgentHost
from plainhook.sessions import Post
from plainhook.tools.permission import PermissionRequest


@attrs.define(eq=False, kw_only=True)
class OpenCode(AgentHost):
    channel: Channel
    options: OpenCodeOptions
    name: str = "opencode"
    can_wake: bool = True

    async def permits(self, request: PermissionRequest) -> bool:
        call = request.call
        question = {
            "sessionID": call.session_id,
            "agent": call.agent,
            "action": request.action,
            "resources": request.resources,
            "save": request.resources,
            "source": {"type": "tool", "messageID": call.message_id, "id": call.id},
        }
        return await self.channel.call("permits", question) is True

    async def deliver(self, post: Post) -> None:
        delivery = "queue" if post.when_idle else "steer"
        message = {"sessionID": post.session_id, "text": post.text, "delivery": delivery}
        await self.channel.call("post", message)

    async def create_session(self, title: str, like: str) -> str:
        return str(await self.channel.call("createSession", {"title": title, "like": like}))

    def keep_loaded(self, wanted: bool) -> None:
        self.channel.notify("keepLoaded", {"wanted": wanted})

    def tell(self, text: str) -> None:
        self.channel.notify("tell", {"text": text})
