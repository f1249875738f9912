"""The events that only Claude Code has, and what it adds to the common ones."""

import json
import time
from pathlib import Path

import attrs

from plainhook.adapters import hook_cli
from plainhook.adapters.claude import shown, usage_log
from plainhook.adapters.hook_cli import Event, Handler, Hook, Outcome

_REJECTION_START, _REJECTION_END = "<tool_use_error>", "</tool_use_error>"
_MAX_DISPLAY_WAIT_SECONDS = 5


async def _instructions(hook: Hook) -> Outcome:
    await hook.shown([hook_cli.file_text(hook.folder, hook.event.text("file_path"))])
    return Outcome()


async def _prompt(hook: Hook) -> Outcome:
    if hook.host.handles("event") and (log := hook.event.text("transcript_path")):
        usage_log.begin(hook.memory, Path(log))
    outcome = await hook.prompt()
    await hook.shown(shown.attached_texts(hook.event.text("prompt"), hook.folder))
    return outcome


async def _before_tool(hook: Hook) -> Outcome:
    # Reading the log takes time, so it waits for a call that could repeat non-ASCII text.
    if not json.dumps(hook.event.tool_input, ensure_ascii=False).isascii():
        await hook.shown(shown.logged_texts(hook.memory, Path(hook.event.text("transcript_path"))))
    return await hook.before_tool()


async def _tool_failed(hook: Hook) -> Outcome:
    hook.memory.put(f"failed {hook.event.text('tool_use_id')}", True)
    return await hook.tool_failed()


async def _after_batch(hook: Hook) -> Outcome:
    """An edit that does not match its file is rejected before any other hook sees it."""
    texts = []
    for call in map(Event, hook.event.fields.get("tool_calls") or ()):
        error = call.text("tool_response")
        if not error.startswith(_REJECTION_START):
            continue
        if not hook.memory.take(f"failed {call.text('tool_use_id')}"):
            error = error.removeprefix(_REJECTION_START).removesuffix(_REJECTION_END)
            texts.append(await hook.advice(call, error))
    return Outcome(context="\n\n".join(filter(None, [*texts, *hook.posts_in_turn()])))


async def _display(hook: Hook) -> Outcome:
    """`delta` has some lines of the reply `message_id`, whose pieces are numbered by `index`."""
    if not hook.host.handles("reply"):
        return Outcome()
    event, memory = hook.event, hook.memory
    key, index = f"display {event.text('message_id')}", event.fields.get("index") or 0
    stream = hook.host.reply(hook.session.id)
    if index:
        # The hook for the lines before may still be running, and they may have opened a fence.
        deadline = time.monotonic() + _MAX_DISPLAY_WAIT_SECONDS
        while (saved := memory.take(f"{key} {index}")) is None:
            if time.monotonic() > deadline:
                return Outcome()
            time.sleep(0.02)
        stream.held, stream.state = saved
    text = stream.feed(event.text("delta"))
    is_last = event.fields.get("final") is True
    # Text may be held back only if the next hook will find it.
    if is_last or not memory.put(f"{key} {index + 1}", [stream.held, stream.state]):
        text += stream.finish()
    return Outcome(display=None if text == event.text("delta") else text)


async def _stop(hook: Hook) -> Outcome:
    await _count_usage(hook)
    return await hook.stop()


async def _turn_failed(hook: Hook) -> Outcome:
    await _count_usage(hook)
    cause = hook.event.text("last_assistant_message") or hook.event.text("error")
    await hook.session.ended(RuntimeError(cause))
    return Outcome()


async def _count_usage(hook: Hook) -> Outcome:
    subagent_log = hook.event.text("agent_transcript_path")
    if hook.host.handles("event") and (log := subagent_log or hook.event.text("transcript_path")):
        await usage_log.report(hook.session, hook.memory, Path(log), whole=bool(subagent_log))
    return Outcome()


INSTRUCTIONS = Handler(_instructions, ("context.shown",))
PROMPT = attrs.evolve(hook_cli.PROMPT, run=_prompt)
BEFORE_TOOL = attrs.evolve(hook_cli.BEFORE_TOOL, run=_before_tool)
AFTER_TOOL = Handler(Hook.after_tool, ("execute.after",))
TOOL_FAILED = attrs.evolve(hook_cli.TOOL_FAILED, run=_tool_failed)
AFTER_BATCH = Handler(_after_batch, ("execute.after",), takes_posts=True)
DISPLAY = Handler(_display, ("reply",))
STOP = attrs.evolve(hook_cli.STOP, run=_stop)
TURN_FAILED = Handler(_turn_failed, ("event",))
COUNT_USAGE = Handler(_count_usage, ("event",))
