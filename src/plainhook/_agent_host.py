"""The agent host that plainhook runs in, as plugins see it, and the messages that it delivers."""

import logging
import os
import time

import attrs

from plainhook._tools.permission import PermissionRequest
from plainhook.errors import PlainhookError

log = logging.getLogger("plainhook")


@attrs.frozen
class Post:
    """A message for a session, which the model reads as the user's."""

    key: str
    session_id: str
    text: str
    when_idle: bool = attrs.field(default=False, converter=bool)
    failures: int = 0
    """How many attempts to deliver it have failed."""
    wakes: bool = attrs.field(default=True, converter=bool)
    """False once the user has stopped the session: then it is read with their next prompt."""
    id: str = attrs.field(factory=lambda: os.urandom(7).hex())
    """The same in every attempt, so that an agent host can tell a repeat."""
    queued: float = attrs.field(factory=lambda: time.time())


@attrs.define(eq=False)
class AgentHost:
    """What the program that runs the agent, such as OpenCode, can do. Its adapter fills this in.

    The defaults describe a bare `Host`. An adapter may attach to a host that is already built, so
    a plugin should read this in its hooks and not in `__init__`.
    """

    name: str = "library"
    local_files: bool = True
    """Whether the file tools work on this machine's disk, under the host's root."""
    repairs_edits: bool = True
    """Whether an edit that does not match its file still reaches the before hooks."""
    can_wake: bool = False
    """Whether it has `deliver` and `create_session`. If not, messages wait for the next run."""
    lasting: bool = True
    """Whether this process outlives the hook or command that it is running."""
    resumes: bool = False
    """Whether a session can go on in a later process, so that its state belongs on disk."""

    async def permits(self, request: PermissionRequest) -> bool:
        """Ask the agent host's own rules. With none, switching a plugin on is the consent."""
        return True

    async def deliver(self, post: Post) -> None:
        """Give a session a message, starting a turn if need be. Called only if `can_wake`."""
        raise PlainhookError(f"this agent host ({self.name}) cannot be woken")

    async def create_session(self, title: str, like: str) -> str:
        """Start a session with the agent and model of the session `like`, and return its id."""
        raise PlainhookError(f"this agent host ({self.name}) cannot start a session")

    def reaches(self, session_id: str) -> bool:
        """Whether `deliver` is for this session. Several agent hosts may work in one project."""
        return self.can_wake

    def exits_after_turn(self) -> bool:
        """Whether it closes as soon as the session is idle, as `opencode run` does."""
        return False

    def keep_loaded(self, wanted: bool, reason: str = "") -> None:
        """Ask that the agent host not unload this project for being idle, while a reason holds."""

    def tell(self, text: str) -> None:
        """Show the user a line."""
        log.warning("%s", text)
