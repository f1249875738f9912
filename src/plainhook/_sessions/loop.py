"""An event loop on a thread of its own, for async work that outlives a call or has no loop."""

import threading
from collections.abc import Awaitable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop, Event
    from concurrent.futures import Future

T = TypeVar("T")

_CLOSING_SECONDS = 5


class Background:
    """Starts with the first `spawn`, so plain rewriting never imports asyncio."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: tuple[threading.Thread, AbstractEventLoop, Event] | None = None

    def spawn(self, work: Awaitable[T]) -> "Future[T]":
        import asyncio

        async def run() -> T:
            return await work

        # If it is cancelled before it starts, a wrapper leaves the coroutine inside never awaited.
        coroutine = work if asyncio.iscoroutine(work) else run()
        with self._lock:
            if self._running is None:
                loop, stop = asyncio.new_event_loop(), asyncio.Event()

                def serve() -> None:
                    with asyncio.Runner(loop_factory=lambda: loop) as runner:
                        runner.run(stop.wait())

                thread = threading.Thread(target=serve, name="plainhook", daemon=True)
                thread.start()
                self._running = thread, loop, stop
            return asyncio.run_coroutine_threadsafe(coroutine, self._running[1])

    def close(self) -> None:
        """Cancel whatever is still running, and give it a moment to clean up."""
        with self._lock:
            running, self._running = self._running, None
        if running:
            thread, loop, stop = running
            loop.call_soon_threadsafe(stop.set)
            with suppress(RuntimeError):  # A task may close the host, and cannot wait for itself.
                thread.join(_CLOSING_SECONDS)
