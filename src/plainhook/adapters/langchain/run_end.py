"""Hears that a run is over, of which LangChain tells a middleware only if it succeeds.

A run may also pause, fail, reach its recursion limit or be dropped by its reader. A callback
handler hears all of those. It is added to every run of the process, so users need not pass it.
"""

from contextvars import ContextVar
from typing import Any
from uuid import UUID

import attrs
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers.context import register_configure_hook
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp

from plainhook.adapters.kit import Session, run_sync


class _RunEnds(BaseCallbackHandler):
    run_inline = ignore_llm = ignore_chat_model = True  # It costs no thread, and hears no token.

    def __init__(self) -> None:
        self._parents: dict[UUID | None, UUID | None] = {}
        self._sessions: dict[UUID, Session] = {}

    def follow(self, session: Session) -> None:
        """End the session's turn with the current run, unless it has ended by then."""
        node_run = getattr(get_config().get("callbacks"), "parent_run_id", None)
        if graph_run := self._parents.get(node_run):
            self._sessions[graph_run] = attrs.evolve(session, blocking=True)

    def on_chain_start(self, *_: Any, run_id: UUID, **keywords: Any) -> None:
        self._parents[run_id] = keywords.get("parent_run_id")

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_: Any) -> None:
        self.on_chain_error(GraphBubbleUp(), run_id=run_id)  # If it is still busy, it has paused.

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._parents.pop(run_id, None)
        session = self._sessions.pop(run_id, None)
        if session and session.host.sessions.busy(session.id):
            is_paused = isinstance(error, GraphBubbleUp)
            run_sync(session.interrupted() if is_paused else session.ended(error))


RUN_ENDS = _RunEnds()
register_configure_hook(ContextVar("plainhook_run_ends", default=RUN_ENDS), inheritable=True)
