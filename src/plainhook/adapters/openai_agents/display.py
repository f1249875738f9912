"""Passes one response's text through `reply_text`: the deltas, and every event that repeats it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from plainhook.adapters.kit import Offsets, Session, ShownText, is_signed_item, signed_length


class Display:
    """Takes one response, or its stream of events, through the `reply_text` hook."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._shown = cache(session.shown)
        self._open: tuple[Any, ShownText] | None = None  # The last delta, and its part's text.
        self._annotations: list[Any] = []  # Events that cite the open part.

    def output(self, items: list[Any]) -> list[Any]:
        """A whole response. What a signature covers goes into the history as it came."""
        covered = signed_length(is_signed_item(_as_json(item)) for item in items)
        return [*items[:covered], *map(self._item, items[covered:])]

    def events(self, event: Any) -> Iterator[Any]:
        match event.type:
            case "response.output_text.delta":
                yield from self._delta(event)
                return
            case "response.output_text.annotation.added" if self._open:
                self._annotations.append(event)  # Its offsets may lie in text that is held back.
                return
            case "response.output_text.done":
                update = {"text": self._shown(event.text)}
            case "response.content_part.done":
                update = {"part": self._part(event.part)}
            case "response.output_item.done":
                update = {"item": self._item(event.item)}
            case "response.completed" | "response.incomplete" | "response.failed":
                output = self.output(event.response.output)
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

    def _delta(self, event: Any) -> Iterator[Any]:
        if self._open and _place(self._open[0]) != _place(event):
            yield from self._flush()
        text = self._open[1] if self._open else ShownText(self._session)
        self._open = event, text
        if ready := text.feed(event.delta):
            yield event.model_copy(update={"delta": ready})

    def _item(self, item: Any) -> Any:
        if getattr(item, "type", None) != "message":
            return item
        return item.model_copy(update={"content": [*map(self._part, item.content)]})

    def _part(self, part: Any) -> Any:
        if part.type != "output_text":
            return part
        offsets = Offsets(part.text, shown := self._shown(part.text))
        annotations = part.annotations and [_moved(each, offsets) for each in part.annotations]
        return part.model_copy(update={"text": shown, "annotations": annotations})

    def _flush(self) -> Iterator[Any]:
        if not self._open:
            return
        (delta, text), self._open = self._open, None
        if rest := text.finish():
            yield delta.model_copy(update={"delta": rest})
        events, self._annotations, offsets = self._annotations, [], text.offsets
        for event in events:
            yield event.model_copy(update={"annotation": _moved(event.annotation, offsets)})


def _place(delta: Any) -> tuple[int, int]:
    return delta.output_index, delta.content_index


def _as_json(value: Any) -> Any:
    return value.model_dump(warnings=False) if hasattr(value, "model_dump") else value


def _moved(annotation: Any, offsets: Offsets) -> Any:
    moved = offsets.annotation(_as_json(annotation))
    return annotation.model_copy(update=moved) if hasattr(annotation, "model_copy") else moved
