"""Passes one response's text through `reply_text`: the deltas, and every event that repeats it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from plainhook.adapters.session import Session
from plainhook.text.reply import ReplyStream


class Display:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._shown = cache(session.shown)
        self._open: tuple[Any, ReplyStream] | None = None  # The last delta, and its part's stream.

    def item(self, item: Any) -> Any:
        if getattr(item, "type", None) != "message":
            return item
        return item.model_copy(update={"content": [*map(self._part, item.content)]})

    def events(self, event: Any) -> Iterator[Any]:
        if event.type == "response.output_text.delta":
            if self._open and _place(self._open[0]) != _place(event):
                yield from self._flush()
            stream = self._open[1] if self._open else self._session.host.reply(self._session.id)
            self._open = event, stream
            if text := stream.feed(event.delta):
                yield event.model_copy(update={"delta": text})
            return
        match event.type:
            case "response.output_text.done":
                update = {"text": self._shown(event.text)}
            case "response.content_part.done":
                update = {"part": self._part(event.part)}
            case "response.output_item.done":
                update = {"item": self.item(event.item)}
            case "response.completed" | "response.incomplete" | "response.failed":
                output = [*map(self.item, event.response.output)]
                update = {"response": event.response.model_copy(update={"output": output})}
            case _:
                yield event
                return
        if self._open and getattr(event, "output_index", None) in (
            None,
            self._open[0].output_index,
        ):
            yield from self._flush()
        yield event.model_copy(update=update)

    def _part(self, part: Any) -> Any:
        if part.type != "output_text":
            return part
        return part.model_copy(update={"text": self._shown(part.text)})

    def _flush(self) -> Iterator[Any]:
        if self._open:
            (delta, stream), self._open = self._open, None
            if text := stream.finish():
                yield delta.model_copy(update={"delta": text})


def _place(delta: Any) -> tuple[int, int]:
    return delta.output_index, delta.content_index
