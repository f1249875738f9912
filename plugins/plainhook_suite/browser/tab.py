"""One page in the browser, whose requests are checked before they are sent."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import attrs
import httpx
from playwright.async_api import CDPSession, Dialog, Error, Page, Request, Response

from plainhook import ToolError
from plainhook_suite.browser.access import Access, check_address
from plainhook_suite.browser.addresses import web_url
from plainhook_suite.browser.page_log import PageLog
from plainhook_suite.browser.passwords import Passwords

_POLL_SECONDS = 0.05
_NOT_FOR_READING = ("Image", "Media", "Font", "Document")
_IS_PARSED = """document.readyState == "complete" ||
  performance.getEntriesByType("navigation")[0]?.domContentLoadedEventEnd > 0"""
# A new window would send its first request before we could check it.
_STAY_IN_THIS_TAB = """(() => {
  const stay = (element) => {
    const target = element?.getAttribute("target") ?? document.querySelector("base")?.target
    if (element && target && !/^_(self|top|parent)$/i.test(target) && !window.frames[target])
      element.setAttribute("target", "_self")
  }
  const link = (event) => event.composedPath().find((node) => node.matches?.("a, area"))
  addEventListener("click", (event) => stay(link(event)), true)
  addEventListener("submit", (event) => stay(event.target), true)
  window.open = (url) => (url && location.assign(url), null)
})()"""


def first_line(error: Error) -> str:
    """A Playwright error's first line, without its method's name. The rest may quote input."""
    return re.sub(r"^\w+\.\w+: (Error: )?", "", error.message).partition("\n")[0]


@asynccontextmanager
async def as_tool_errors() -> AsyncIterator[None]:
    """Turn a Playwright error in the block into a `ToolError`."""
    try:
        yield
    except Error as error:
        raise ToolError(first_line(error)) from None


@attrs.frozen
class DialogAnswer:
    """How to answer a `confirm` or `prompt` that the page opens."""

    accept: bool = False
    prompt_text: str = ""


class Tab:
    """One open page. A tab that is only for `reading` loads no pictures, fonts or frames."""

    def __init__(self, page: Page, access: Access, reading: bool) -> None:
        self.page = page
        self.passwords = Passwords(page)
        self.page_log = PageLog(page, self.passwords)
        self.status = 0
        """The HTTP status of the current document."""
        self._reading = reading
        self._pending: set[Request] = set()
        self._last_traffic = 0.0
        self._has_crashed = False
        self.begin(access, DialogAnswer())

    @property
    def is_alive(self) -> bool:
        """Whether the page has neither crashed nor closed."""
        return not (self._has_crashed or self.page.is_closed())

    def begin(self, access: Access, answer: DialogAnswer, ask_for_all: bool = False) -> None:
        """Start a tool call. The page has this call's permission and answer until the next."""
        self.refusal: ToolError | None = None
        """Why the page was last kept from navigating."""
        self._access, self._dialog_answer, self.ask_for_all = access, answer, ask_for_all
        self._pending = set(filter(self._is_navigation, self._pending))

    async def install_checks(self) -> None:
        """Intercept the page's requests, dialogs and pop-ups. Call this before `go`."""
        page = self.page
        page.on("request", self._started)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        page.on("response", self._answered)
        page.on("crash", self._crashed)
        page.on("dialog", self._answer_dialog)
        page.on("popup", self._close_popup)
        await page.add_init_script(_STAY_IN_THIS_TAB)
        # Playwright's own routing does not show redirects, so we use the protocol beneath it.
        session = await page.context.new_cdp_session(page)
        top = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", lambda event: self._check_request(session, top, event))
        await session.send("Fetch.enable")

    async def go(self, url: httpx.URL) -> None:
        """Open a URL, and wait until its HTML is parsed."""
        try:
            await self.page.goto(str(url), wait_until="commit", timeout=0)
        except Error as error:
            if self.refusal:
                raise self.refusal from None
            if "interrupted by another navigation" not in error.message:
                raise
        # Playwright would wait for an event that a page never fires if its parsing is cut short.
        while self.is_alive and not await self._read_number(_IS_PARSED):
            await asyncio.sleep(_POLL_SECONDS)

    async def settle(self, quiet: float, max_wait: float = 3, enough: float = float("inf")) -> None:
        """Wait until requests and text have been still for `quiet` seconds, or there is `enough`.

        Some pages never rest, so only a navigation is waited for beyond `max_wait`.
        """
        since, length = time.monotonic(), -1
        end = since + max_wait
        while self.is_alive:
            await asyncio.sleep(_POLL_SECONDS)
            if any(map(self._is_navigation, self._pending)):
                end = time.monotonic() + max_wait
                continue
            before, length = length, await self.text_length()
            now = time.monotonic()
            if self._pending or length != before:
                since = now
            elif length > enough or now - max(since, self._last_traffic) >= quiet:
                return
            if now > end:
                return

    async def text_length(self) -> int:
        """The length of the page's visible text. 0 while it is between two documents."""
        return await self._read_number("document.body?.innerText.length")

    async def _read_number(self, expression: str) -> int:
        with suppress(Error):  # The page may be between two documents.
            return int(await self.page.evaluate(expression) or 0)
        return 0

    async def _check_request(self, session: CDPSession, top: str, event: dict[str, Any]) -> None:
        kind, answer = event["resourceType"], {"requestId": event["requestId"]}
        is_top = kind == "Document" and event["frameId"] == top
        allowed = False
        try:
            if is_top or not (self._reading and kind in _NOT_FOR_READING):
                url = web_url(event["request"]["url"])
                asks = kind == "Document" or self.ask_for_all
                await (self._access.admit(url) if asks else check_address(url))
                allowed = True
        except ToolError as refusal:
            if is_top:
                self.refusal = refusal
            self.page_log.problem("refused", str(refusal))
        finally:
            with suppress(Error):  # The page has gone meanwhile.
                if allowed:
                    await session.send("Fetch.continueRequest", answer)
                else:  # Unlike other reasons, this one leaves the old document in place.
                    await session.send("Fetch.failRequest", answer | {"errorReason": "Aborted"})

    def _is_navigation(self, request: Request) -> bool:
        return request.is_navigation_request() and request.frame is self.page.main_frame

    def _started(self, request: Request) -> None:
        if request.resource_type not in ("eventsource", "media"):  # These never end.
            self._pending.add(request)

    def _ended(self, request: Request) -> None:
        self._pending.discard(request)
        self._last_traffic = time.monotonic()

    def _answered(self, response: Response) -> None:
        if self._is_navigation(response.request):
            self.status = response.status

    def _crashed(self, _: Page) -> None:
        self._has_crashed = True

    async def _answer_dialog(self, dialog: Dialog) -> None:
        with suppress(Error):
            if dialog.type == "beforeunload":
                await dialog.accept()
            elif self._dialog_answer.accept:
                self.page_log.problem(f"{dialog.type} accepted", dialog.message)
                await dialog.accept(self._dialog_answer.prompt_text or dialog.default_value)
            else:
                advice = ' (To accept it, repeat the action with dialog: "accept".)'
                message = dialog.message + ("" if dialog.type == "alert" else advice)
                self.page_log.problem(f"{dialog.type} dismissed", message)
                await dialog.dismiss()

    async def _close_popup(self, popup: Page) -> None:
        self.page_log.problem("window closed", f"Navigate to {popup.url} to see it.")
        with suppress(Error):
            await popup.close()
