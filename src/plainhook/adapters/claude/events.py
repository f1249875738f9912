"""Answers Claude Code's hook events. The SDK's callbacks and the command get the same JSON."""

import json
import time
from collections.abc import Callable, Coroutine, Iterable, Mapping
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import attrs

from plainhook._json_record import Json, copy_json
from plainhook._plugins.dispatch import check_failed_refusal, run_sync
from plainhook.adapters.claude import shown, steps
from plainhook.adapters.claude.memory import Memory
from plainhook.adapters.claude.payload import Payload, ToolUse
from plainhook.adapters.claude.results import exit_status, slots
from plainhook.adapters.kit import (
    Adapter,
    Call,
    Options,
    Output,
    Root,
    Session,
    ToolMap,
    ToolMappings,
)
from plainhook.errors import Refused, explain
from plainhook.files.notes import Note
from plainhook.host import Host

SERVER = "plainhook"
CHECKUP = "plainhook.doctor"
"""An event of our own, which asks the installed hook what its plugins need."""
OWN_TOOLS = f"mcp__{SERVER}__"
"""How the plugins' tools are named. Their hooks run inside them."""

_MORE_SHELLS = {"Monitor": {"as": "shell"}, "PowerShell": {"as": "shell"}}
_UNFIT = "<tool_use_error>"
_DISPLAY_PATIENCE_SECONDS = 5


def bridge(options: Options, root: Root, tools: ToolMap | None, *, lasting: bool) -> Adapter:
    tools = {**_MORE_SHELLS, **(tools or {})}
    return Adapter(
        "claude", options, root, tools, repairs_edits=False, lasting=lasting, resumes=True
    )


def timeout(host: Host) -> int:
    """The seconds to allow a hook."""
    declared = map(host.hook_timeout, ("execute.after", "experimental.idle"))
    return 600 + round(max(declared))


def answer(bridge: Adapter, event: Payload) -> Json:
    """The reply to one event. It waits for async plugins, and turns a fault into a message."""
    if event.name not in HANDLERS or event.tool_name.startswith(OWN_TOOLS):
        return {}
    session = Session(bridge, event.session_id, event.agent_type, blocking=True)
    try:
        return _reply(event.name, run_sync(HANDLERS[event.name](_Hook(session, event))))
    except Exception as error:
        reply = answer_unaided(bridge.host.protected_tools(), event)
        message = f"plainhook skipped its {event.name} hook: {explain(error)}"
        return reply | {"systemMessage": message}


def answer_unaided(protected: Mapping[str, str], event: Payload) -> Json:
    """The reply when plugins cannot run: refuse the tools that must not run without a plugin."""
    if event.name != "PreToolUse":
        return {}
    tool = ToolMappings(_MORE_SHELLS).find(event.tool_name, event.tool_input).tool
    if tool not in protected:
        return {}
    return _reply("PreToolUse", _denial(str(check_failed_refusal(protected[tool], tool))))


def _reply(name: str, fields: Json) -> Json:
    return {"hookSpecificOutput": {"hookEventName": name, **fields}} if fields else {}


def _denial(reason: str) -> Json:
    """The only decision that we ever make: an `allow` would skip the user's permission rules."""
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _context(texts: list[str]) -> Json:
    text = "\n\n".join(filter(None, texts))
    return {"additionalContext": text} if text else {}


class _Hook:
    def __init__(self, session: Session, event: Payload) -> None:
        self._session, self._event, self._host = session, event, session.host
        self._memory = Memory(self._host.root)
        self._folder = self._host.root / event.cwd

    async def instructions(self) -> Json:
        if self._host.handles("context.shown"):
            await self._shown([shown.file_text(self._folder, self._event.file_path)])
        return {}

    async def prompt(self) -> Json:
        if self._host.handles("context.shown"):
            prompt = self._event.prompt
            await self._shown([prompt, *shown.attached_texts(prompt, self._folder)])
        if self._host.handles("event") and self._event.transcript_path:
            steps.begin(self._memory, Path(self._event.transcript_path))
        await self._session.started()
        return _context(self._session.posts(idle=True))

    async def before(self) -> Json:
        name, sent, call_id = self._event.tool_name, self._event.tool_input, self._event.tool_use_id
        # Reading the log takes time, so it waits for a call that could repeat non-ASCII text.
        is_ascii = json.dumps(sent, ensure_ascii=False).isascii()
        if not is_ascii and self._host.handles("context.shown"):
            await self._shown(shown.logged_texts(self._memory, Path(self._event.transcript_path)))
        # Claude Code's shell keeps its directory from one command to the next.
        is_placed = name in ("Bash", "ExitWorktree") and self._event.cwd
        place = {"workdir": self._event.cwd} if is_placed else {}
        try:
            final = await Call(self._session, call_id).before(name, sent | place)
        except Refused as refusal:
            return _denial(str(refusal))
        final = {key: value for key, value in final.items() if key not in place}
        if not self._host.agent_host.lasting:
            notes = self._host.call_notes.take(self._session.id, call_id)
            if notes:
                self._memory.put(f"notes {call_id}", [attrs.astuple(note) for note in notes])
        return {} if final == sent else {"updatedInput": final}

    async def after(self) -> Json:
        response = self._event.tool_response
        output = {"updatedToolOutput": copy_json(response)}
        places = list(slots(output, "updatedToolOutput"))
        raw = [holder[key] for holder, key in places]
        shown = await self._call(self._event).after(Output(raw, metadata=exit_status(response)))
        texts = list(shown.items)
        for (holder, key), text in zip(places, chain(texts, repeat("")), strict=False):
            holder[key] = text
        changed = output if output["updatedToolOutput"] != response else {}
        return changed | _context(texts[len(places) :])

    async def failure(self) -> Json:
        self._memory.put(f"failed {self._event.tool_use_id}", True)
        return _context([await self._advice(self._event, self._event.error)])

    async def batch(self) -> Json:
        """A call that does not fit its file is rejected before any other hook sees it."""
        texts = []
        for call in self._event.tool_calls:
            error = str(call.tool_response)
            if error.startswith(_UNFIT) and not self._memory.take(f"failed {call.tool_use_id}"):
                error = error.removeprefix(_UNFIT).removesuffix(_UNFIT.replace("<", "</"))
                texts.append(await self._advice(call, error))
        if not self._event.agent_id:  # Posts are for the session, not for its subagents.
            texts += self._session.posts(idle=False)
        return _context(texts)

    async def display(self) -> Json:
        if not self._host.handles("reply"):
            return {}
        key, index = f"display {self._event.message_id}", self._event.index
        stream = self._host.reply(self._session.id)
        # The hook for the lines before may still be running, and they may have opened a fence.
        deadline = time.monotonic() + _DISPLAY_PATIENCE_SECONDS
        saved: tuple[str, Json] | None
        while (saved := self._memory.take(f"{key} {index}") if index else ("", {})) is None:
            if time.monotonic() > deadline:
                return {}
            time.sleep(0.02)
        stream.held, stream.state = saved
        shown = stream.feed(self._event.delta)
        # Text may be held back only if the next hook will find it.
        if self._event.final or not self._memory.put(
            f"{key} {index + 1}", [stream.held, stream.state]
        ):
            shown += stream.finish()
        return {} if shown == self._event.delta else {"displayContent": shown}

    async def stop(self) -> Json:
        await self.count()
        await self._session.idle()
        if not (posts := self._session.posts(idle=True)):
            await self._session.ended()
        return _context(posts)

    async def give_up(self) -> Json:
        await self.count()
        cause = self._event.last_assistant_message or self._event.error
        await self._session.ended(RuntimeError(cause))
        return {}

    async def count(self) -> Json:
        own = self._event.agent_transcript_path
        if self._host.handles("event") and (log := own or self._event.transcript_path):
            await steps.report(self._session, self._memory, Path(log), whole=bool(own))
        return {}

    async def _shown(self, texts: Iterable[str]) -> None:
        for text in filter(None, texts):
            await self._session.fire("context.shown", {"text": text})

    def _call(self, described: ToolUse) -> Call:
        call = Call(self._session, described.tool_use_id)
        call.resume(described.tool_name, described.tool_input)
        if not self._host.agent_host.lasting and (rows := self._memory.take(f"notes {call.id}")):
            notes = [Note(*row) for row in rows]
            self._host.call_notes.put(self._session.id, call.id, notes)
        return call

    async def _advice(self, described: ToolUse, error: str) -> str:
        """What plugins add to a failure. Its own text cannot be replaced."""
        message = (await self._call(described).after(Output([error], failed=True))).text
        return message.removeprefix(error).strip() if message.startswith(error) else ""


HANDLERS: dict[str, Callable[[_Hook], Coroutine[Any, Any, Json]]] = {
    "InstructionsLoaded": _Hook.instructions,
    "UserPromptSubmit": _Hook.prompt,
    "PreToolUse": _Hook.before,
    "PostToolUse": _Hook.after,
    "PostToolUseFailure": _Hook.failure,
    "PostToolBatch": _Hook.batch,
    "MessageDisplay": _Hook.display,
    "Stop": _Hook.stop,
    "StopFailure": _Hook.give_up,
    "SubagentStop": _Hook.count,
    "SessionEnd": _Hook.count,
}
