"""The one browser of a host: started or attached to at first use, and let go when it is idle."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from playwright.async_api import Browser, BrowserType, Error, async_playwright

from plainhook import ToolError
from plainhook_suite.browser.access import Access
from plainhook_suite.browser.options import BrowserOptions, find_endpoint, find_program
from plainhook_suite.browser.proxies import chromium_flags
from plainhook_suite.browser.tab import Tab, as_tool_errors, first_line

log = logging.getLogger("plainhook")

_START_MS = 60_000
_CLOSING_SECONDS = 10
# Covers what a tab's own check cannot see: sockets, workers and other sites' frames.
_NO_LINK_LOCAL = "--host-resolver-rules=MAP 169.254.* ~NOTFOUND"


class Chromium:
    """Opens tabs in a browser that it starts, or in the user's if `cdpEndpoint` is set."""

    def __init__(self, options: BrowserOptions, root: Path) -> None:
        self._options, self._root = options, root
        self._endpoint = find_endpoint(options)
        self._browser: Browser | None = None
        self._running = AsyncExitStack()
        self._changing = asyncio.Lock()
        self._tabs: set[Tab] = set()
        self._expiry: asyncio.Task[None] | None = None

    async def open(self, access: Access, reading: bool = False) -> Tab:
        """Open a tab. In a browser that we start it has no cookies; in the user's it has theirs."""
        async with self._changing, as_tool_errors():
            if not (self._browser and self._browser.is_connected()):
                await self._stop()
                self._browser = await self._start()
                self._stop_when_idle()
            if self._endpoint:
                page = await self._browser.contexts[0].new_page()
            else:
                page = await self._browser.new_page(accept_downloads=False, service_workers="block")
            tab = Tab(page, access, reading)
            self._tabs.add(tab)
            try:
                await tab.install_checks()
            except BaseException:
                await self.discard(tab)
                raise
            return tab

    async def discard(self, tab: Tab) -> None:
        """Close a tab, and restart the browser's idle timer."""
        try:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(tab.page.close(), _CLOSING_SECONDS)
        finally:
            self._tabs.discard(tab)
            self._stop_when_idle()

    @asynccontextmanager
    async def reading(self, access: Access) -> AsyncIterator[Tab]:
        """A tab for one page's text, which loads no pictures, fonts or frames."""
        tab = await self.open(access, reading=True)
        try:
            yield tab
        finally:
            await self.discard(tab)

    async def stop_if_unused(self) -> None:
        """Stop the browser if no tab is open. The next `open` starts it again."""

        async def stop() -> None:
            async with self._changing:
                if not self._tabs:
                    await self._stop()

        await asyncio.shield(stop())  # New work cancels the timers that call this.

    async def close(self) -> None:
        """Close every tab, and stop the browser or detach from the user's."""
        async with self._changing:
            await self._stop()

    def _stop_when_idle(self) -> None:
        async def wait() -> None:
            await asyncio.sleep(self._options.idle_timeout_ms / 1000)
            await self.stop_if_unused()

        if self._expiry:
            self._expiry.cancel()
        self._expiry = asyncio.create_task(wait())

    async def _stop(self) -> None:
        for tab in list(self._tabs):
            await self.discard(tab)
        self._browser = None
        # Playwright closes a browser that it started, and only lets go of one that it attached to.
        await self._running.aclose()

    async def _start(self) -> Browser:
        chromium = (await self._running.enter_async_context(async_playwright())).chromium
        try:
            return await (self._attach(chromium) if self._endpoint else self._launch(chromium))
        except BaseException:
            await self._stop()
            raise

    async def _attach(self, chromium: BrowserType) -> Browser:
        try:
            browser = await chromium.connect_over_cdp(
                self._endpoint, no_defaults=True, timeout=_START_MS
            )
        except Error as error:
            advice = "Start Chrome with --remote-debugging-port, or unset cdpEndpoint."
            raise ToolError(f"Could not attach to Chrome: {first_line(error)}. {advice}") from None
        # With no listener, Playwright would dismiss the dialogs of the user's own tabs.
        browser.contexts[0].on("dialog", lambda _: None)
        return browser

    async def _launch(self, chromium: BrowserType) -> Browser:
        program = find_program(self._options, self._root)
        launch = partial(
            chromium.launch,
            executable_path=program,
            channel=None if program else self._options.channel or "chrome",
            headless=self._options.headless,
            args=[_NO_LINK_LOCAL, *chromium_flags()],
            timeout=_START_MS,
        )
        try:
            if os.name != "posix" or os.geteuid() != 0:  # Chromium has no sandbox for root.
                try:
                    return await launch(chromium_sandbox=True)
                except Error as error:
                    if "sandboxing failed" not in error.message:
                        raise
                    log.warning("This system gives the browser no sandbox, so it runs without.")
            return await launch()
        except Error as error:
            advice = "Install Chrome or Chromium, or set executablePath."
            if "XServer" in error.message or "X server" in error.message:
                raise ToolError("The browser has no display. Set headless to true.") from None
            raise ToolError(f"The browser did not start: {first_line(error)}. {advice}") from None
