"""Hears that a run is over, of which LangChain tells a middleware only if it succeeds.

A run may also pause, fail, reach its recursion limit or be dropped by its reader. LangGraph's loop
closes an exit stack in every case, and a node's config leads to that loop.
"""

from contextlib import AsyncExitStack, suppress

from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp, GraphRecursionError

from plainhook.adapters.kit import Session, run_sync


def follow(session: Session) -> None:
    """End the session's turn when the current run is over, unless it has ended by then."""

    async def end(_: object, error: BaseException | None, __: object) -> None:
        if not session.host.sessions.busy(session.id):
            return
        if loop.status == "out_of_steps":  # It raises this only once the stack is closed.
            error = GraphRecursionError("the recursion limit was reached")
        if error is None or isinstance(error, GraphBubbleUp):
            await session.interrupted()
        else:
            await session.ended(error)

    with suppress(KeyError, AttributeError):  # Then the session is busy until a run succeeds.
        loop = get_config()["configurable"]["__pregel_call"].keywords["schedule_task"].__self__
        if isinstance(loop.stack, AsyncExitStack):
            loop.stack.push_async_exit(end)
        else:
            loop.stack.push(lambda *exception: run_sync(end(*exception)))
