"""What the three tools share for as long as the host lasts. It lives on the host's event loop."""

import asyncio
from functools import partial

from plainhook import Context, ToolCall, ToolResult
from plainhook_suite.browser.access import Access
from plainhook_suite.browser.browser_tool import BrowserTool
from plainhook_suite.browser.chromium import Chromium
from plainhook_suite.browser.crawl import Crawl
from plainhook_suite.browser.reader import PageReader
from plainhook_suite.browser.webfetch import webfetch


class Web:
    """The browser, reader and tabs behind the three tools."""

    def __init__(self, context: Context) -> None:
        self._context = context
        chromium = Chromium(context.options, context.root)
        context.on_close(chromium.close)
        self._reader = PageReader(chromium)
        self._actions = BrowserTool(chromium, context.options, context.root)

    async def run(self, call: ToolCall, caller: asyncio.AbstractEventLoop) -> ToolResult:
        """Run a call of any of the tools. Permission is asked on the event loop `caller`."""
        seconds = call.arguments.get("timeout", self._context.options.navigation_timeout_ms / 1000)
        ask = partial(self._ask, call, caller)
        access = Access(lambda url: ask("webfetch", [url]), seconds)
        if call.name == "webfetch":
            return await webfetch(self._reader, access, call)
        if call.name == "crawl":
            return await Crawl(self._reader, access, call).run()
        return await self._actions.run(access, call, partial(ask, "read"))

    async def _ask(
        self, call: ToolCall, caller: asyncio.AbstractEventLoop, action: str, resources: list[str]
    ) -> None:
        """Ask permission on the caller's loop, or on this one if the page has outlived that."""
        loop = caller if caller.is_running() else asyncio.get_running_loop()
        question = self._context.ask(call, action, resources)
        await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(question, loop))
