"""Takes one of a framework's own tool calls through the before and after hooks."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import attrs

from plainhook._json_record import Json
from plainhook._text.replacements import apply_replacements
from plainhook.adapters.kit.paths import HERE, Files, on_this_disk
from plainhook.adapters.kit.session import Session
from plainhook.adapters.kit.tool_mapping import Spelling

_LARGEST_FILE = 5 * 2**20  # Plugins examine none that is larger.


@attrs.define
class Call:
    """Plugins see a batch of edits or commands as one call for each."""

    session: Session
    id: str
    files: Files = HERE
    _events: list[Json] = attrs.field(factory=list, init=False)

    async def before(self, name: str, arguments: Json) -> Json:
        """The arguments to run with, in the framework's own names. Raises `Refused`."""
        spelling = self.session.bridge.vocabulary.spelling(name, arguments)
        if spelling.batch:
            return await self._before_batch(spelling, arguments)
        given = await self.announce(spelling.tool, spelling.to_v2(arguments))
        return spelling.from_v2(given, arguments)

    def recall(self, name: str, arguments: Json) -> None:
        """For after hooks that run in another process than their before hooks."""
        spelling = self.session.bridge.vocabulary.spelling(name, arguments)
        self._events.append(self._event(spelling.tool, spelling.to_v2(arguments)))

    async def announce(self, tool: str, given: Json) -> Json:
        """As `before`, for a call that is in V2's vocabulary already."""
        path, root = given.get("path"), self.session.host.root
        if isinstance(path, str):
            given = given | {"path": self.files.real(path, root)}
            if given["path"] in self.session.bridge.elsewhere and self._missing(given["path"]):
                self.files = attrs.evolve(self.files, local=False)
        self._events.append(await self._fire("execute.before", self._event(tool, given)))
        final: Json = self._events[-1]["input"]
        if tool == "edit":
            final = self._with_sent_line_ends(given, final)
        if isinstance(path, str) and isinstance(real := final.get("path"), str):
            return final | {"path": path if real == given["path"] else self.files.spelt(real, root)}
        return final

    async def completed(self, items: Sequence[object], metadata: object = None) -> list[Any]:
        """What the model is to read. Strings are text; any other item passes unopened."""
        content = [
            {"type": "text", "text": item} if isinstance(item, str) else {"type": "file", "at": at}
            for at, item in enumerate(items)
        ]
        metadata = metadata if isinstance(metadata, dict) else {}
        parts = []
        for event in self._events:
            if event["tool"] == "read" and isinstance(path := event["input"].get("path"), str):
                self._learn(path, items)
            outcome = {"status": "completed", "result": {"content": content, "metadata": metadata}}
            parts += (await self._fire("execute.after", event | outcome))["result"]["content"]
            content = []  # The rest of a batch can only add to the result.
        return [
            items[part["at"]] if "at" in part else part["text"]
            for part in parts
            if "at" in part or "text" in part
        ]

    async def completed_json(self, text: str, raw: object, metadata: object = None) -> Any:
        """The same for a value that is `text` in JSON: `raw` itself, a new value, or text."""
        shown = "\n".join(await self.completed([text], metadata))
        if shown == text:
            return raw
        with suppress(ValueError):
            return json.loads(shown)
        return shown

    async def failed(self, message: str) -> str:
        """What the model is to read of a failure."""
        for event in self._events:
            outcome = {"status": "error", "error": {"_tag": "Tool.Error", "message": message}}
            message = (await self._fire("execute.after", event | outcome))["error"]["message"]
        return message

    def _event(self, tool: str, given: Json) -> Json:
        call_id = f"{self.id}.{len(self._events)}" if self._events else self.id
        message_id = self.session.message_id or self.id  # Unrelated calls must not share one.
        return {"tool": tool, "input": given, "id": call_id, "messageID": message_id}

    def _learn(self, path: str, read: Sequence[object]) -> None:
        """Nothing declares where a user's tools keep files, or how they treat line ends."""
        if self._missing(path):
            self.session.bridge.elsewhere.add(path)
            self.files = attrs.evolve(self.files, local=False)
        elif any(isinstance(text, str) and "\r\n" in text for text in read):
            self.session.bridge.shown_crlf.add(path)

    def _with_sent_line_ends(self, given: Json, final: Json) -> Json:
        """A tool that reads every line end as LF would find no match for the file's own CRLF."""
        texts = {k: final[k] for k in ("oldString", "newString") if isinstance(final.get(k), str)}
        sent_cr = any("\r" in str(given.get(key)) for key in texts)
        if sent_cr or str(final.get("path")) in self.session.bridge.shown_crlf:
            return final
        return final | {key: text.replace("\r\n", "\n") for key, text in texts.items()}

    def _missing(self, path: str) -> bool:
        if not self.files.local:
            return False
        real = os.path.join(self.session.host.root, os.path.expanduser(path))  # noqa: PTH111, PTH118
        return not os.path.exists(real)  # noqa: PTH110 (pathlib's own raise on a bad name)

    async def _fire(self, hook: str, event: Json) -> Json:
        token = on_this_disk.set(self.files.local)
        try:
            return await self.session.fire(hook, event)
        finally:
            on_this_disk.reset(token)

    async def _before_batch(self, spelling: Spelling, arguments: Json) -> Json:
        path_key = spelling.keys["path"]
        path, sent = arguments[path_key], arguments[spelling.batch]
        edits = [spelling.to_v2(edit) for edit in sent]
        edits = self._as_one(path, edits) or edits
        finals = [await self.announce("edit", edit | {"path": path}) for edit in edits]
        paths = [final.pop("path", path) for final in finals]
        batch = sent if finals == edits else [spelling.from_v2(final, {}) for final in finals]
        return arguments | {path_key: paths[0], spelling.batch: batch}

    def _as_one(self, path: Any, edits: list[Json]) -> list[Json] | None:
        """One edit that does the work of all, so that the file is judged as it will finally be.

        None unless each fits one place, both in the file and in what the model was shown of it.
        """
        host = self.session.host
        if len(edits) == 1 or not (self.files.local and host.agent_host.local_files):
            return None
        with suppress(OSError, ValueError, TypeError, KeyError):  # The tool reports those itself.
            file = host.root / self.files.real(str(path), host.root)
            if not file.is_file() or file.stat().st_size > _LARGEST_FILE:
                return None
            before = after = file.read_bytes().decode("utf-8-sig")
            rewrite = host.read_view(file)
            shown = apply_replacements(before, rewrite(before)) if rewrite else before
            for edit in edits:
                if after.count(old := edit["oldString"]) != 1 or shown.count(old) > 1:
                    return None
                after = after.replace(old, edit["newString"])
            return [{"oldString": before, "newString": after}]
        return None
