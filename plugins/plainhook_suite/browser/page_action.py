"""One action on a page."""

import asyncio
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import attrs
from playwright.async_api import Error, FileChooser, Locator
from playwright.async_api import TimeoutError as NotReady

from plainhook import ToolError, ToolResult
from plainhook_suite.browser.addresses import web_url
from plainhook_suite.browser.document import slug
from plainhook_suite.browser.download import MAX_BYTES
from plainhook_suite.browser.keys import press
from plainhook_suite.browser.screenshots import Screenshots
from plainhook_suite.browser.tab import Tab, first_line

_QUIET_SECONDS = 0.2
_OBSTACLE = re.compile(r"element is not \w+|intercepts pointer events")
_IS_A_FUNCTION = re.compile(r"\s*((async\s+)?function\s*\(|(async\s*)?(\([^()]*\)|\w+)\s*=>)")
_IS_FILE_INPUT = "field => (field.control ?? field).type == 'file'"
_OPTIONS = "field => [...(field.control ?? field).options ?? []].map(o => [o.value, o.label])"


@attrs.frozen
class PageAction:
    """One call of the `browser` tool on a tab. Each action is the method of that name."""

    _tab: Tab
    _arguments: Mapping[str, Any]
    _seconds: float
    _screenshots: Screenshots

    async def take(self, action: str) -> ToolResult:
        """Carry out an action, such as "click". Raises `ToolError` with what stood in its way."""
        try:
            result: ToolResult | str = await getattr(self, f"_{action}")()
        except NotReady as error:
            why = (_OBSTACLE.findall(error.message) or ["it is not ready"])[-1]
            why = why.replace("intercepts pointer events", "another element covers it")
            raise ToolError(f"Could not {action} {self._target}: {why}.") from None
        if isinstance(result, ToolResult):
            return result
        if len(result) > MAX_BYTES:
            raise ToolError(f"The result is over the limit of {MAX_BYTES >> 20} MiB. Ask for less.")
        return ToolResult(result)

    async def _navigate(self) -> str:
        await self._tab.go(web_url(self._arguments["url"]))
        return await self._settled(f"Opened the page, with status {self._tab.status}.")

    async def _snapshot(self) -> str:
        scope = await self._element() if self._target else self._tab.page
        snapshot = await scope.aria_snapshot(mode="ai", timeout=0)
        await self._tab.passwords.read_fields()
        return f"{await self._page_line()}\n{await self._tab.passwords.hide_in_snapshot(snapshot)}"

    async def _click(self) -> str:
        await (await self._element()).click(timeout=self._wait_ms, no_wait_after=True)
        return await self._settled(f"Clicked {self._target}.")

    async def _fill(self) -> str:
        text, field = self._required("text", "value"), await self._element()
        await self._tab.passwords.before_fill(field, text)
        await field.fill(text, timeout=self._wait_ms)
        return await self._settled(f"Filled {self._target}.")

    async def _select(self) -> str:
        wanted, field = self._required("value", "text"), await self._element()
        if not (options := await field.evaluate(_OPTIONS)):
            raise ToolError(f"{self._target} is not a select with options. Try clicking it.")
        if not any(wanted in option for option in options):
            there = ", ".join(repr(label) for _, label in options[:50])
            raise ToolError(f"{self._target} has no option {wanted!r}. It has: {there}.")
        await field.select_option(wanted, timeout=self._wait_ms)
        return await self._settled(f"Selected {wanted!r} in {self._target}.")

    async def _press(self) -> str:
        key = self._required("key", "text", "value")
        if self._target:
            await (await self._element()).focus(timeout=self._wait_ms)
        await press(self._tab.page.keyboard, key)
        # A single character may be a part of a password.
        return await self._settled(f"Pressed {key if len(key) > 1 else 'the key'}.")

    async def _upload(self) -> str:
        paths, element = self._arguments["paths"], await self._element()
        if await element.evaluate(_IS_FILE_INPUT):
            await element.set_input_files(paths, timeout=self._wait_ms)
        else:
            await (await self._open_chooser(element)).set_files(paths, timeout=self._wait_ms)
        return await self._settled(f"Chose {', '.join(p.name for p in paths)} in {self._target}.")

    async def _open_chooser(self, button: Locator) -> FileChooser:
        await button.click(trial=True, timeout=self._wait_ms)
        try:
            async with self._tab.page.expect_file_chooser(timeout=self._wait_ms) as chooser:
                await button.click(timeout=self._wait_ms, no_wait_after=True)
            return await chooser.value
        except NotReady:
            raise ToolError(f"A click on {self._target} opened no file chooser.") from None

    async def _viewport(self) -> str:
        width, height = self._arguments.get("width"), self._arguments.get("height")
        if not (width or height):
            raise ToolError("The action viewport needs `width` or `height`.")
        page = self._tab.page
        width = int(width or await page.evaluate("innerWidth"))
        height = int(height or await page.evaluate("innerHeight"))
        await page.set_viewport_size({"width": width, "height": height})
        return await self._settled(f"The viewport is {width} by {height} pixels.")

    async def _evaluate(self) -> str:
        script, passwords = self._required("script"), self._tab.passwords
        await passwords.read_fields()
        try:
            value = await self._tab.page.evaluate(await self._runnable(script))
        except Error as error:
            raise ToolError(passwords.hide_in_value(first_line(error), script)) from None
        await self._tab.settle(_QUIET_SECONDS)
        try:
            text = json.dumps(value, ensure_ascii=False, default=str)
        except ValueError:
            raise ToolError("The script ran, but its value contains itself. Return less.") from None
        return passwords.hide_in_value(text, script)

    async def _runnable(self, script: str) -> str:
        """The script, wrapped in a function if it uses `await` or `return`. It is not run here."""
        if _IS_A_FUNCTION.match(script) or not re.search(r"\b(await|return)\b", script):
            return script
        expression = f"async () => ({script.strip().removesuffix(';')}\n)"
        as_it_is = [] if "await" in script else [(f"if (false) {{{script}\n}}", script)]
        for trial, runnable in [*as_it_is, (f"void ({expression})", expression)]:
            with suppress(Error):
                await self._tab.page.evaluate(trial)
                return runnable
        return f"async () => {{{script}\n}}"

    async def _console(self) -> str:
        return "\n".join(self._tab.page_log.log) or "The console is empty."

    async def _screenshot(self) -> ToolResult:
        page = self._tab.page
        if self._target:
            png = await (await self._element()).screenshot(scale="css", timeout=self._wait_ms)
        else:
            whole = self._arguments["fullPage"]
            png = await page.screenshot(full_page=whole, scale="css", timeout=0)
        name = slug(self._arguments.get("name") or await page.title())[:40] or "page"
        return await asyncio.to_thread(self._screenshots.keep, png, name)

    @property
    def _target(self) -> str:
        return str(self._arguments.get("ref") or self._arguments.get("selector") or "")

    @property
    def _wait_ms(self) -> float:
        """How long to wait for an element. Under the time limit, so the error can say why."""
        return 1000 * self._seconds / 3

    def _required(self, *names: str) -> str:
        """The first of these arguments that is not empty: some models send "" for unused ones."""
        if not (given := [str(self._arguments[name]) for name in names if name in self._arguments]):
            raise ToolError(f"The action {self._arguments['action']} needs `{names[0]}`.")
        return next(filter(None, given), "")

    async def _element(self) -> Locator:
        if not self._target:
            raise ToolError(f"The action {self._arguments['action']} needs `ref` or `selector`.")
        if ref := self._arguments.get("ref"):
            ref = ref.strip("[]").removeprefix("ref=")  # As a snapshot writes it.
            found = self._tab.page.locator(f"aria-ref={ref}")
            with suppress(Error):
                if re.fullmatch(r"\w+", ref) and await found.count():
                    return found
            raise ToolError(f"The page has no ref {ref}. Take a new snapshot.")
        found = self._tab.page.locator(self._target)
        try:
            await found.first.wait_for(state="attached", timeout=self._wait_ms)
        except NotReady:
            raise ToolError(f"Nothing matches {self._target}. Take a snapshot.") from None
        if (count := await found.count()) == 1:
            return found
        if await (visible := found.filter(visible=True)).count() == 1:
            return visible
        raise ToolError(f"{count} elements match {self._target}. Narrow it, or use a ref.")

    async def _settled(self, done: str) -> str:
        await self._tab.settle(_QUIET_SECONDS)
        if self._tab.refusal:
            raise self._tab.refusal
        return f"{done}\n{await self._page_line()}"

    async def _page_line(self) -> str:
        page = self._tab.page
        return " ".join(filter(None, ["Page:", await page.title(), f"<{page.url}>"]))
