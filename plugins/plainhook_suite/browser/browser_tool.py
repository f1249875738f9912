"""The `browser` tool: each session's page, and the report that ends every result."""

import asyncio
import os
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from pathlib import Path

import attrs

from plainhook import Refused, ToolCall, ToolError, ToolResult
from plainhook_suite._shared.redaction import hide_values
from plainhook_suite.browser.access import Access, TooSlow
from plainhook_suite.browser.addresses import web_url
from plainhook_suite.browser.chromium import Chromium
from plainhook_suite.browser.options import BrowserOptions
from plainhook_suite.browser.page_action import PageAction
from plainhook_suite.browser.screenshots import Screenshots
from plainhook_suite.browser.tab import DialogAnswer, Tab, as_tool_errors

_HUNG_SECONDS = 5
# Typed into an ordinary field, `sk-4f9a01bc` may be a key, while `red lamps` is only words.
_MAY_BE_SECRET = re.compile(r"(?=.*[\d@])\S{8,}")

_AskToRead = Callable[[list[str]], Awaitable[None]]


@attrs.define
class _BrowserSession:
    turn: asyncio.Lock = attrs.field(factory=asyncio.Lock)
    """Models send several calls at once, and mean them in order."""
    tab: Tab | None = None
    expiry: asyncio.Task[None] | None = None


class BrowserTool:
    """Keeps one tab for each session, and closes it when it has been idle."""

    def __init__(self, chromium: Chromium, options: BrowserOptions, root: Path) -> None:
        self._chromium = chromium
        self._idle_seconds = options.idle_timeout_ms / 1000
        self._root = root
        self._screenshots = Screenshots(root, options.artifacts_dir)
        self._sessions: defaultdict[str, _BrowserSession] = defaultdict(_BrowserSession)

    async def run(self, access: Access, call: ToolCall, ask_to_read: _AskToRead) -> ToolResult:
        """Carry out one call, after the session's earlier calls."""
        session = self._sessions[call.session_id]
        async with session.turn:
            if session.expiry:
                session.expiry.cancel()
            try:
                return await self._act(session, access, call, ask_to_read)
            finally:
                if session.tab:
                    session.expiry = asyncio.create_task(self._expire(session))

    async def _act(
        self, session: _BrowserSession, access: Access, call: ToolCall, ask_to_read: _AskToRead
    ) -> ToolResult:
        action = call.arguments["action"]
        if session.tab and not session.tab.is_alive:
            await self._close(session)
        if action == "navigate":
            if "url" not in call.arguments:
                raise ToolError("The action navigate needs `url`.")
            await access.admit(web_url(call.arguments["url"]))
            session.tab = session.tab or await self._chromium.open(access)
        if not (tab := session.tab):
            if action == "close":
                return ToolResult("No page was open.")
            raise ToolError("No page is open: idle and crashed ones are closed. Navigate first.")

        arguments = dict(call.arguments)
        if action == "upload":
            arguments["paths"] = await self._readable_files(arguments["paths"], ask_to_read)
        answer = DialogAnswer(arguments["dialog"] == "accept", arguments.get("promptText", ""))
        tab.begin(access, answer, ask_for_all=action == "evaluate")
        step = PageAction(tab, arguments, access.seconds, self._screenshots)
        try:
            if action == "close":
                await self._close(session)
                result = ToolResult("Closed the page.")
            else:
                async with access.limit(f"The action {action}"), as_tool_errors():
                    result = await step.take(action)
        except TooSlow as error:
            result = ToolResult(f"{error} {await self._after_timeout(session, tab)}", is_error=True)
        except ToolError as error:
            result = ToolResult(str(error), is_error=True)
        finally:
            tab.ask_for_all = False
        problems = tab.page_log.take_problems() or ["No errors or failed requests."]
        text = "\n".join([result.text, "", "Since the last result:", *problems])
        # The page may repeat what it was given, in its title or an error.
        typed = [arguments.get(key, "") for key in ("text", "value") if action == "fill"]
        secrets = filter(_MAY_BE_SECRET.fullmatch, typed)
        return attrs.evolve(result, text=hide_values(tab.passwords.hide(text), secrets))

    async def _readable_files(self, names: list[str], ask_to_read: _AskToRead) -> list[Path]:
        """The files to upload. Permission comes first, so that an error tells nothing of them."""
        if not names:
            raise ToolError("The action upload needs `paths`.")
        # As in the question, `..` is resolved before any symbolic link is followed.
        paths = [os.path.normpath(self._root / os.path.expanduser(name)) for name in names]  # noqa: PTH111
        if any("\0" in path for path in paths):
            raise ToolError("A path cannot hold a NUL character.")
        try:
            await ask_to_read(paths)
        except Refused as refusal:
            raise ToolError(f"{refusal} {', '.join(names)}") from None
        for name, path in zip(names, paths, strict=True):
            if not (os.access(path, os.R_OK) and Path(path).is_file()):
                raise ToolError(f"{name} is not a file that can be read. Name each file to upload.")
        return [Path(path) for path in paths]

    async def _after_timeout(self, session: _BrowserSession, tab: Tab) -> str:
        """Close the page if it hangs, as in an endless loop, and say what became of it."""
        try:
            await asyncio.wait_for(tab.text_length(), _HUNG_SECONDS)
        except TimeoutError:
            await self._close(session)
            return "The page did not respond, and was closed."
        return "The page is still open."

    async def _expire(self, session: _BrowserSession) -> None:
        await asyncio.sleep(self._idle_seconds)
        async with session.turn:
            await self._close(session)
        await self._chromium.stop_if_unused()

    async def _close(self, session: _BrowserSession) -> None:
        tab, session.tab = session.tab, None
        if tab:
            await self._chromium.discard(tab)
