"""Hears that a run is over, of which LangChain tells a middleware only if it succeeds."""

from typing import Any
from uuid import UUID

import attrs
from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp

from plainhook.adapters.kit import Session, run_sync


class RunEnds(BaseCallbackHandler):
    """Ends a session's turn when its run pauses, fails or is dropped by its reader."""

    def __init__(self) -> None:
        self._parents: dict[UUID | None, UUID | None] = {}
        self._sessions: dict[UUID, Session] = {}

    def graph_run(self) -> UUID | None:
        """The run that the current node is part of. None if this handler is not attached to it."""
        manager = get_config().get("callbacks")
        if isinstance(manager, BaseCallbackManager):
            return self._parents.get(manager.parent_run_id)
        return None

    def follow(self, session: Session) -> None:
        """End the session's turn with the current run, unless it has ended by then."""
        if run_id := self.graph_run():
            self._sessions[run_id] = attrs.evolve(session, blocking=True)

    def on_chain_start(self, *_: Any, run_id: UUID, **keywords: Any) -> None:
        self._parents[run_id] = keywords.get("parent_run_id")

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_: Any) -> None:
        self._end(run_id, None)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._end(run_id, error)

    def _end(self, run_id: UUID, error: BaseException | None) -> None:
        self._parents.pop(run_id, None)
        if session := self._sessions.pop(run_id, None):
            run_sync(cut_short(session, error))


async def cut_short(session: Session, error: BaseException | None) -> None:
    """End a turn that is still going. With no error, its run has paused."""
    if session.host.sessions.busy(session.id):
        is_paused = error is None or isinstance(error, GraphBubbleUp)
        await (session.interrupted() if is_paused else session.ended(error))
