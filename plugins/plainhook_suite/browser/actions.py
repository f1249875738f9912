"""The `browser` tool: each session's page, and the report that ends every result."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, quote_plus

import attrs

from plainhook import ToolCall, ToolError, ToolResult
from plainhook_suite.browser.access import Access, TooSlow
from plainhook_suite.browser.addresses import web_url
from plainhook_suite.browser.chromium import Chromium
from plainhook_suite.browser.options import Options
from plainhook_suite.browser.step import Step
from plainhook_suite.browser.tab import Tab, explained
from plainhook_suite.redaction import HIDDEN

_SHORTEST_SECRET = 4  # Hiding every "a" would leave nothing to read.
_HUNG_SECONDS = 5


@attrs.define
class _Session:
    turn: asyncio.Lock = attrs.field(factory=asyncio.Lock)
    """Models send several calls at once, and mean them in order."""
    tab: Tab | None = None
    expiry: asyncio.Task[None] | None = None


class Actions:
    def __init__(self, chromium: Chromium, options: Options, root: Path) -> None:
        self._chromium = chromium
        self._idle_seconds = options.idle_timeout_ms / 1000
        self._artifacts = root / Path(options.artifacts_dir).expanduser()
        self._sessions: defaultdict[str, _Session] = defaultdict(_Session)

    async def run(self, access: Access, call: ToolCall) -> ToolResult:
        session = self._sessions[call.session_id]
        async with session.turn:
            if session.expiry:
                session.expiry.cancel()
            try:
                return await self._act(session, access, call)
            finally:
                if session.tab:
                    session.expiry = asyncio.create_task(self._expire(session))

    async def _act(self, session: _Session, access: Access, call: ToolCall) -> ToolResult:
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

        tab.begin(access, ask_for_all=action == "evaluate")
        step = Step(tab, call.arguments, access.seconds, self._artifacts)
        try:
            if action == "close":
                await self._close(session)
                result = ToolResult("Closed the page.")
            else:
                async with access.limit(f"The action {action}"), explained():
                    result = await step.take(action)
        except TooSlow as error:
            result = ToolResult(f"{error} {await self._after_timeout(session, tab)}", is_error=True)
        except ToolError as error:
            result = ToolResult(str(error), is_error=True)
        finally:
            tab.ask_for_all = False
        problems = tab.trace.take_problems() or ["No errors or failed requests."]
        text = "\n".join([result.text, "", "Since the last result:", *problems])
        # The page may repeat what it was given, in its title or an error.
        typed = [call.arguments.get(key, "") for key in ("text", "value") if action == "fill"]
        return attrs.evolve(result, text=_hide(text, [*tab.secrets, *typed]))

    async def _after_timeout(self, session: _Session, tab: Tab) -> str:
        """A script in an endless loop would hold up every later action."""
        try:
            await asyncio.wait_for(tab.text_length(), _HUNG_SECONDS)
        except TimeoutError:
            await self._close(session)
            return "The page did not respond, and was closed."
        return "The page is still open."

    async def _expire(self, session: _Session) -> None:
        await asyncio.sleep(self._idle_seconds)
        async with session.turn:
            await self._close(session)
        await self._chromium.stop_if_unused()

    async def _close(self, session: _Session) -> None:
        tab, session.tab = session.tab, None
        if tab:
            await self._chromium.discard(tab)


def _hide(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            escaped = secret.replace("\\", "\\\\").replace('"', '\\"')
            for spelling in (secret, escaped, quote(secret, safe=""), quote_plus(secret)):
                text = text.replace(spelling, HIDDEN)
    return text
