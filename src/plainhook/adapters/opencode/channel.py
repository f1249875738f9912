"""JSON lines to and from the shim. Either side may call the other, and calls overlap.

A call is `{id, method, params}`, or the same without `id` if it wants no answer. An answer is
`{id, result}` or `{id, error}`.
"""

import inspect
import itertools
import json
import logging
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from typing import Any, BinaryIO

from plainhook import Json, PlainhookError
from plainhook.adapters.kit import explain

log = logging.getLogger("plainhook")

Method = Callable[[Json], Any]


class ShimError(PlainhookError):
    """OpenCode could not do what the worker asked."""


class Channel:
    """Each call gets a thread, or a task if its method is async, so none waits for another."""

    def __init__(self, output: BinaryIO, spawn: Callable[[Awaitable[Any]], Future[Any]]) -> None:
        self.methods: dict[str, Method] = {"ping": lambda _: None}
        self.closed = False
        self._output, self._spawn = output, spawn
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._asked: dict[int, Future[Any]] = {}
        self._running: dict[int, Future[Any]] = {}

    def serve(self, lines: BinaryIO) -> None:
        """Answer calls until the shim closes the pipe."""
        for line in lines:
            try:
                self._receive(json.loads(line))
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
                log.error("a line from the shim was ignored: %s", explain(error))
        self.closed = True

    def notify(self, method: str, params: Json) -> None:
        self._send({"method": method, "params": params})

    async def call(self, method: str, params: Json) -> Any:
        import asyncio

        call_id = next(self._ids)
        answer = self._asked[call_id] = Future[Any]()
        try:
            self._send({"id": call_id, "method": method, "params": params})
            return await asyncio.wrap_future(answer)
        finally:
            del self._asked[call_id]

    def _receive(self, message: Json) -> None:
        call_id, name, params = message.get("id"), message.get("method"), message.get("params")
        if name is None:
            with suppress(KeyError, InvalidStateError):  # The caller has given up.
                if "error" in message:
                    self._asked[message["id"]].set_exception(ShimError(message["error"]))
                else:
                    self._asked[message["id"]].set_result(message.get("result"))
        elif name == "cancel":
            if running := self._running.get(message["params"]["id"]):
                running.cancel()
        elif (method := self.methods.get(name)) is None:
            self._send({"id": call_id, "error": f"the worker has no method {name!a}"})
        elif inspect.iscoroutinefunction(method):
            task = self._running[message["id"]] = self._spawn(method(params or {}))
            task.add_done_callback(lambda done: self._answer(call_id, done.result))
        elif name == "start":  # Nothing can overlap it, and the input may end right behind it.
            self._answer(call_id, lambda: method(params or {}))
        else:
            arguments = call_id, lambda: method(params or {})
            threading.Thread(target=self._answer, args=arguments, daemon=True).start()

    def _answer(self, call_id: Any, work: Callable[[], Any]) -> None:
        try:
            self._send({"id": call_id, "result": work()})
        except BaseException as error:
            if not isinstance(error, CancelledError):
                log.error("a call from the shim failed: %s", explain(error), exc_info=error)
            self._send({"id": call_id, "error": explain(error)})
        finally:
            self._running.pop(call_id, None)

    def _send(self, message: Json) -> None:
        line = json.dumps(message, allow_nan=False, separators=(",", ":")).encode()
        # If the shim has gone, `serve` is about to see the end of its input.
        with self._writing, suppress(OSError):
            self._output.writelines((line, b"\n"))
            self._output.flush()
