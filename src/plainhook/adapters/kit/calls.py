"""Takes one of a framework's own tool calls through the before and after hooks."""

import inspect
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import attrs

from plainhook import Json, Refused
from plainhook._plugins.dispatch import run_sync
from plainhook.adapters.kit.adapter import Adapter, warn_once
from plainhook.adapters.kit.exit_status import with_exit_status
from plainhook.adapters.kit.paths import HERE, Files, on_this_disk
from plainhook.adapters.kit.placed_text import Placement
from plainhook.adapters.kit.session import Session, new_id
from plainhook.adapters.kit.tool_mapping import ToolMapping
from plainhook.errors import explain
from plainhook.files import Workspace

_REPLACEMENT_PATTERN = re.compile(r"\$[$&`']")


def _as_items(items: Sequence[Any]) -> Sequence[Any]:
    return [items] if isinstance(items, str) else items


@attrs.frozen
class Output:
    """What a tool call came to, as the model reads it."""

    items: Sequence[Any] = attrs.field(converter=_as_items)
    """Strings are text. Any other item, such as an image, passes the plugins unopened."""
    source: Any = None
    """The framework's own result or error. Plugins never see it, and a refusal has none."""
    failed: bool = False
    metadata: object = None
    """If it is a dictionary, plugins see it. They read a command's status from `exit`."""
    verbatim: bool = False
    """Whether a program will read the text, so that plugins may only add to it."""
    changed: bool = False
    """Whether plugins changed `items`. If not, give the framework `source` as it is."""
    refused: bool = False
    """Whether a plugin stopped the call from running. The text then says why."""

    @property
    def text(self) -> str:
        """The text items, each on a line of its own."""
        return "\n".join(item for item in self.items if isinstance(item, str))

    @property
    def value(self) -> Any:
        """For a result given as JSON text: its value, or the text if that is JSON no more."""
        with suppress(ValueError):
            return json.loads(self.text)
        return self.text


async def run_tool(
    session: Session,
    tool: str | ToolMapping,
    arguments: Json,
    invoke: Callable[[Json], Any],
    *,
    call_id: str | None = None,
    files: Files = HERE,
    pauses: tuple[type[Exception], ...] = (),
) -> Output:
    """Run one call of the agent's own tool with the plugins around it, and return its output.

    `tool` is the framework's name for it. `invoke` runs it with the final arguments, and returns a
    string or an `Output`, or an awaitable of either. If a plugin refuses the call, `invoke` is not
    called. What `invoke` raises is reported to plugins as a failure and raised again; the `pauses`,
    by which a framework waits for approval, are only raised again.
    """
    call = Call(session, call_id or new_id("call"), files)
    try:
        arguments = await call.before(tool, arguments)
    except Refused as refusal:
        return Output([str(refusal)], failed=True, changed=True, refused=True)
    try:
        output = await settled(invoke(arguments))
    except pauses:
        raise
    except Exception as error:
        await call.after(Output([explain(error)], failed=True))
        raise
    return await call.after(output if isinstance(output, Output) else Output([output], output))


def dispatch_mapped(adapter: Adapter, hook: str, event: Json) -> Json:
    """As `Host.dispatch`, for an agent host whose own tools are V2's but which has others too."""
    name, arguments = event.get("tool", ""), event.get("input")
    mapping = adapter.tools.find(name, arguments) if isinstance(arguments, dict) else None
    if mapping is None or mapping.tool == name:
        return adapter.host.dispatch(hook, event)
    if hook == "execute.before":
        session = Session(adapter, event["sessionID"], event.get("agent", ""), blocking=True)
        session.message_id = event.get("messageID", "")
        return event | {"input": run_sync(Call(session, event["id"]).before(name, event["input"]))}
    mapped = event | {"tool": mapping.tool, "input": mapping.to_v2(event["input"])}
    return adapter.host.dispatch(hook, mapped) | {"tool": name, "input": arguments}


async def settled(outcome: Any) -> Any:
    """Return what a function returned, having awaited it if the function was async."""
    return await outcome if inspect.isawaitable(outcome) else outcome


@attrs.define
class Call:
    """One tool call, for a framework whose before and after hooks are separate callbacks.

    Plugins see a batch of edits or commands as one call for each.
    """

    session: Session
    id: str = attrs.field(converter=str)
    files: Files = HERE
    _name: str = attrs.field(default="", init=False)
    _events: list[Json] = attrs.field(factory=list, init=False)

    async def before(self, tool: str | ToolMapping, arguments: Json) -> Json:
        """Return the arguments to run with, in the framework's own names. Raises `Refused`."""
        mapping = self._mapping(tool, arguments)
        if self._name and (missing := mapping.missing(arguments)):
            warn_once(
                f"a call of {self._name!a} has no argument {missing[0]!a}, so plugins cannot judge "
                f"it as {mapping.tool}; if the tool has none, correct its mapping"
            )
        if mapping.batch:
            return await self._before_batch(mapping, arguments)
        given = mapping.to_v2(arguments)
        if mapping.place and all(isinstance(given[key], str) for key in mapping.keys):
            placement = mapping.place(given["newString"], arguments, self._read(given["path"]))
            return mapping.from_v2(await self._before_placed(placement, given), arguments)
        return mapping.from_v2(await self._before_v2(mapping.tool, given), arguments)

    def resume(self, tool: str | ToolMapping, arguments: Json) -> None:
        """Take the place of `before`, where that ran on another `Call` or in another process."""
        mapping = self._mapping(tool, arguments)
        self._events.append(self._event(mapping.tool, mapping.to_v2(arguments)))

    async def after(self, output: Output) -> Output:
        """Return the tool's output as the model is to read it."""
        if output.failed:
            message = await self._failed(output.text)
            items, changed = [message], message != output.text
        else:
            items = await self._completed(output)
            changed = items != list(output.items)
        return attrs.evolve(output, items=items, changed=True) if changed else output

    def _mapping(self, tool: str | ToolMapping, arguments: Json) -> ToolMapping:
        if not isinstance(arguments, Mapping):  # Passing it on would take it past the guards.
            raise TypeError(
                f"a call's arguments must be a dictionary, not {arguments!a:.60}; "
                "`read_arguments` parses JSON text"
            )
        if isinstance(tool, ToolMapping):
            return tool
        self._name = tool
        return self.session.adapter.tools.find(tool, arguments)

    async def _before_v2(self, tool: str, given: Json) -> Json:
        path, root = given.get("path"), self.session.host.root
        if isinstance(path, str):
            given = given | {"path": self.files.real(path, root)}
            if given["path"] in self.session.adapter.elsewhere and self._missing(given["path"]):
                self.files = attrs.evolve(self.files, local=False)
        self._events.append(await self._fire("execute.before", self._event(tool, given)))
        final: Json = self._events[-1]["input"]
        if tool == "edit":
            final = self._with_sent_line_ends(given, final)
        if isinstance(path, str) and isinstance(final.get("path"), str):
            is_same = final["path"] == given["path"]
            return final | {"path": path if is_same else self.files.for_tool(final["path"], root)}
        return final

    async def _before_placed(self, placement: Placement, given: Json) -> Json:
        edit = {"oldString": placement.old, "newString": placement.new}
        final = await self._before_v2("edit", given | edit)
        is_same = final["newString"] == placement.new
        text = given["newString"] if is_same else placement.extract(final["newString"])
        return given | {"path": final["path"], "newString": text}

    def _read(self, path: str) -> str:
        root = self.session.host.root
        workspace = Workspace(root, self.files.local and self.session.host.agent_host.local_files)
        return workspace.read(workspace.resolve(self.files.real(path, root))).text

    async def _completed(self, output: Output) -> list[Any]:
        content = [
            {"type": "text", "text": item} if isinstance(item, str) else {"type": "file", "at": at}
            for at, item in enumerate(output.items)
        ]
        metadata = with_exit_status(output.metadata, self._name, output.text)
        if output.verbatim:
            metadata = metadata | {"verbatim": True}
        parts = []
        for event in self._events:
            if event["tool"] == "read" and isinstance(path := event["input"].get("path"), str):
                self._learn(path, output.text)
            outcome = {"status": "completed", "result": {"content": content, "metadata": metadata}}
            parts += (await self._fire("execute.after", event | outcome))["result"]["content"]
            content = []  # The rest of a batch can only add to the result.
        return [
            output.items[part["at"]] if "at" in part else part["text"]
            for part in parts
            if "at" in part or "text" in part
        ]

    async def _failed(self, message: str) -> str:
        for event in self._events:
            outcome = {"status": "error", "error": {"_tag": "Tool.Error", "message": message}}
            message = (await self._fire("execute.after", event | outcome))["error"]["message"]
        return message

    def _event(self, tool: str, given: Json) -> Json:
        call_id = f"{self.id}.{len(self._events)}" if self._events else self.id
        message_id = self.session.message_id or self.id  # Unrelated calls must not share one.
        return {"tool": tool, "input": given, "id": call_id, "messageID": message_id}

    def _learn(self, path: str, text: str) -> None:
        """Nothing declares where a user's tools keep files, or how they treat line ends."""
        if self._missing(path):
            self.session.adapter.elsewhere.add(path)
            self.files = attrs.evolve(self.files, local=False)
        elif "\r\n" in text:
            self.session.adapter.shown_crlf.add(path)

    def _with_sent_line_ends(self, given: Json, final: Json) -> Json:
        """A tool that reads every line end as LF would find no match for the file's own CRLF."""
        texts = {k: final[k] for k in ("oldString", "newString") if isinstance(final.get(k), str)}
        sent_cr = any("\r" in str(given.get(key)) for key in texts)
        if sent_cr or str(final.get("path")) in self.session.adapter.shown_crlf:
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

    async def _before_batch(self, mapping: ToolMapping, arguments: Json) -> Json:
        sent = arguments[mapping.batch]
        calls = [mapping.to_v2(each) for each in sent]
        place = {"path": arguments[mapping.keys["path"]]} if "path" in mapping.keys else {}
        if mapping.tool == "edit" and len(calls) > 1 and self.files.local:
            host = self.session.host
            merged = host.merge_edits(self.files.real(str(place["path"]), host.root), calls)
            # A JavaScript tool may expand `$&` and the like, here in text that no edit touched.
            if merged and not _REPLACEMENT_PATTERN.search(merged["newString"]):
                calls = [merged]
        finals = [await self._before_v2(mapping.tool, call | place) for call in calls]
        if place:
            paths = [final.pop("path", place["path"]) for final in finals]
            arguments = arguments | {mapping.keys["path"]: paths[0]}
        batch = sent if finals == calls else [mapping.from_v2(final, {}) for final in finals]
        return arguments | {mapping.batch: batch}
