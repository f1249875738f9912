"""Tools that read web pages, crawl a site and drive a real browser."""

from collections.abc import Iterator
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from plainhook import (
    Context,
    Finding,
    PlainhookError,
    Tool,
    ToolCall,
    ToolResult,
    hookimpl,
    needs_extra,
)
from plainhook_suite.browser import options, schemas

if TYPE_CHECKING:
    from plainhook_suite.browser.web import Web

_EXTRA = ("playwright", "httpx", "lxml", "markdownify", "bs4", "protego", "socksio", "w3lib")


class Browser:
    """The `browser` plugin. Every command hook builds it, so slow work waits in `Web`."""

    Options = options.BrowserOptions

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def register_tools(self) -> list[Tool]:
        """Offer `webfetch`, `browser` and `crawl`, if the extra is installed."""
        if not (self._context.options.enabled and self._is_installed()):
            return []
        webfetch = Tool("webfetch", *schemas.WEBFETCH, self._run, effect="read", replaces=True)
        others = [
            Tool("browser", *schemas.BROWSER, self._run, effect="write"),
            Tool("crawl", *schemas.CRAWL, self._run, effect="read"),
        ]
        return [webfetch, *others] if self._context.options.override_webfetch else others

    @hookimpl
    def doctor_check(self) -> Iterator[Finding]:
        """Check the browser and the proxy settings."""
        if self._context.options.enabled and all(map(find_spec, _EXTRA)):
            from plainhook_suite.browser.doctor import diagnose

            yield from diagnose(self._context.options, self._context.root)

    def _is_installed(self) -> bool:
        """Whether the extra is installed. If not, the agent host keeps its own `webfetch`."""
        try:
            with needs_extra("browser"):
                for name in _EXTRA:
                    if not find_spec(name):
                        raise ModuleNotFoundError(name=name)
        except PlainhookError as missing:
            if self._context.agent_host.lasting:
                self._context.agent_host.tell(f"The browser tools are off: {missing}")
            return False
        return True

    async def _run(self, call: ToolCall) -> ToolResult:
        import asyncio
        from importlib import import_module

        caller = asyncio.get_running_loop()

        async def run() -> ToolResult:
            # The first import is slow, and hooks share this loop.
            await asyncio.to_thread(import_module, "plainhook_suite.browser.web")
            return await self._web.run(call, caller)

        # A browser belongs to one event loop, and the caller's may end with this call.
        return await asyncio.wrap_future(self._context.spawn(run()))

    @cached_property
    def _web(self) -> "Web":
        from plainhook_suite.browser.web import Web

        return Web(self._context)
