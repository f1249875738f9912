"""Counts the characters that were rewritten, by comparing events before and after the plugins.

The rewrite itself cannot count them: plugins also call it on text that they then leave alone.
"""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from plainhook._json_record import Json
from plainhook.host import Host

_REQUESTS = ("context", "compaction", "generate")


class CountingHost(Host):
    """`rewritten` has the non-ASCII characters replaced in `files`, `results` and `replies`."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self.since = time.time()
        self.rewritten = Counter(files=0, results=0, replies=0)
        self._counted: set[int] = set()
        self._counting = threading.Lock()
        super().__init__(*arguments, **keywords)

    def dispatch(self, hook: str, event: Json) -> Json:
        after = super().dispatch(hook, event)
        with self._counting:
            if hook == "execute.before":
                self.rewritten["files"] += self._in_files(event)
            elif hook == "execute.after":
                self.rewritten["results"] += self._in_result(_result(event), _result(after))
            elif hook == "reply":
                self.rewritten["replies"] += _lost(event["text"], after["text"])
            elif hook in _REQUESTS:
                self.rewritten["replies"] += self._in_transcript(event, after)
        return after

    def _in_files(self, event: Json) -> int:
        call = str(event.get("sessionID", "")), str(event.get("id", ""))
        notebook = self.call_notes
        notebook.put(*call, notes := notebook.take(*call))
        return sum(_foreign(n.old) * n.count for n in notes if n.outcome == "substituted")

    def _in_result(self, old: str, new: str) -> int:
        lost = _lost(old, new)
        if not lost or len(new) + lost >= len(old):
            return lost
        # Lines may have been cut, and what went with them was not rewritten.
        shown, lost = Counter(new.split("\n")), 0
        for line, plain in zip(
            old.split("\n"), self.rewrite(old, "result").split("\n"), strict=False
        ):
            if line != plain and shown[plain]:
                shown[plain] -= 1
                lost += _lost(line, plain)
        return lost

    def _in_transcript(self, before: Json, after: Json) -> int:
        """Every request has the whole transcript, so only what is new to us counts."""
        said = {hash((before.get("sessionID"), *part)): part[1] for part in _said(before)}
        if not (new := said.keys() - self._counted):
            return 0
        self._counted |= new
        sent = {text for _, text in _said(after)}
        return sum(
            _lost(said[key], self.rewrite(said[key])) for key in new if said[key] not in sent
        )


def _said(request: Json) -> Iterator[tuple[str, str]]:
    """The assistant's texts that are not ASCII, each after its message's id."""
    for message in request.get("messages", ()):
        if message.get("role") == "assistant":
            texts = _texts(message.get("content"))
            yield from ((message.get("id", ""), text) for text in texts if not text.isascii())


def _result(event: Json) -> str:
    return "\n".join(_texts((event.get("result") or {}).get("content")))


def _texts(content: str | list[Json] | None) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [part.get("text") or "" for part in content or () if part.get("type") == "text"]


def _lost(old: str, new: str) -> int:
    return 0 if old == new else max(0, _foreign(old) - _foreign(new))


def _foreign(text: str) -> int:
    return 0 if text.isascii() else len(text) - len(text.encode("ascii", "ignore"))
