"""The `crawl` tool."""

import asyncio
import re
import time
from collections.abc import Iterable
from contextlib import aclosing
from fnmatch import fnmatchcase

import attrs
import httpx

from plainhook import ToolCall, ToolError, ToolResult
from plainhook_suite.browser.access import Access
from plainhook_suite.browser.addresses import canonical, origin, web_url
from plainhook_suite.browser.document import WebPage
from plainhook_suite.browser.download import Download, download
from plainhook_suite.browser.frontier import Frontier
from plainhook_suite.browser.reader import PageReader
from plainhook_suite.browser.robots import Robots
from plainhook_suite.browser.sitemaps import Sitemaps

_AT_ONCE = 3
_MAX_SECONDS = 120
_MAX_FAILURES = 30
_MAX_HEADINGS = 12
_MAX_PAGE_LENGTH = 20_000
_SITEMAP = re.compile(r"(?i)(\.xml|sitemap[^/]*\.txt)(\.gz)?$")
_NOT_A_PAGE = re.compile(
    r"(?i)\.(png|jpe?g|gif|webp|svg|ico|css|woff2?|ttf|pdf|epub|zip|t?gz|bz2|xz|mp[34]|exe|dmg)$"
)


class Crawl:
    """One call of `crawl`: reads a site's pages by following its links or its sitemaps."""

    def __init__(self, reader: PageReader, access: Access, call: ToolCall) -> None:
        self._reader, self._access, self._arguments = reader, access, call.arguments
        self._robots = Robots(access)
        self._deadline = time.monotonic() + _MAX_SECONDS
        self._origin = ""
        self._seen: set[str] = set()
        self._frontier = Frontier(web_url(call.arguments["url"]))
        self._pages: dict[str, WebPage] = {}
        self._failures: list[str] = []
        self._disallowed = 0

    async def run(self) -> ToolResult:
        """Read pages until none is left or a limit is reached, and return the map or digest."""
        start = self._frontier.start
        if self._arguments["sitemapOnly"] or _SITEMAP.search(start.path):
            await self._queue_sitemaps(start)
        else:
            # The site is wherever the first page turns out to be, as after http to https.
            first = await self._reader.read(start, self._polite(anywhere=True))
            self._origin, self._frontier = origin(first.url), Frontier(first.url)
            self._seen.add(canonical(start))
            await self._keep(first, depth=0)
        while self._frontier and not self._limit_reached():
            count = min(_AT_ONCE, self._arguments["maxPages"] - len(self._pages))
            batch = self._frontier.take(count)
            pages = await asyncio.gather(*(self._read(url) for url, _ in batch))
            for page, (_, depth) in zip(pages, batch, strict=True):
                if page:
                    await self._keep(page, depth)
        return self._result()

    def _polite(self, anywhere: bool = False) -> Access:
        """Access for one page, which holds its redirects to the site and robots.txt too."""

        async def ask(resource: str) -> None:
            url = web_url(resource)
            if not anywhere and origin(url) != self._origin:
                raise ToolError(f"{resource} is on another site.")
            await self._access.ask(resource)
            if not await self._robots.allows(url):
                raise ToolError(f"robots.txt disallows {resource}")
            await self._robots.wait_for_turn(url)

        return attrs.evolve(self._access, ask=ask)

    async def _read(self, url: httpx.URL) -> WebPage | None:
        try:
            return await self._reader.read(url, self._polite())
        except ToolError as error:
            self._failures.append(str(error).partition("\n")[0])
            return None

    async def _keep(self, page: WebPage, depth: int) -> None:
        self._seen.add(canonical(page.url))
        if self._is_wanted(page.url) and not any(_is_same(page, p) for p in self._pages.values()):
            self._pages.setdefault(canonical(page.url), page)
        if depth < self._arguments["maxDepth"]:
            for link in page.links:
                await self._queue(link, depth + 1)
                await asyncio.sleep(0)  # An index has thousands, and hooks share this loop.

    async def _queue(self, link: str, depth: int) -> None:
        try:
            url = web_url(link).copy_with(fragment=None)
        except ToolError:
            return
        if origin(url) != self._origin or canonical(url) in self._seen:
            return
        self._seen.add(canonical(url))
        if self._is_wanted(url) and not _NOT_A_PAGE.search(url.path):
            if await self._robots.allows(url):
                self._frontier.add(url, depth)
            else:
                self._disallowed += 1

    async def _queue_sitemaps(self, start: httpx.URL) -> None:
        async def fetch(url: httpx.URL) -> Download:
            return await download(url, self._polite(anywhere=True))  # It may be on a CDN.

        self._origin = await self._robots.home(start)
        if _SITEMAP.search(start.path):
            places = [str(start)]
        else:
            usual = [str(start.join(path)) for path in ("sitemap.xml", "/sitemap.xml")]
            places = await self._robots.sitemaps(start) or usual
        sitemaps, listed = Sitemaps(fetch), 0
        async with aclosing(sitemaps.pages(places)) as pages:
            async for page in pages:
                listed += 1
                await self._queue(page, depth=self._arguments["maxDepth"])
                await asyncio.sleep(0)  # There may be 50,000, and hooks share this loop.
                enough = self._arguments["maxPages"] + _MAX_FAILURES
                if self._frontier.under_start > enough or self._limit_reached():
                    break
        if not listed:
            reasons = sitemaps.faults or ["It lists no pages."]
            raise ToolError("\n".join(["No sitemap was usable. Follow links instead.", *reasons]))
        self._failures += sitemaps.faults

    def _is_wanted(self, url: httpx.URL) -> bool:
        def matches(patterns: Iterable[str]) -> bool:
            return any(fnmatchcase(url.path, f"*{each.replace('[', '[[]')}*") for each in patterns)

        included = self._arguments["includePaths"] or [""]
        return matches(included) and not matches(filter(None, self._arguments["excludePaths"]))

    def _limit_reached(self) -> str:
        if len(self._pages) >= self._arguments["maxPages"]:
            return "maxPages"
        if len(self._failures) >= _MAX_FAILURES:
            return f"the limit of {_MAX_FAILURES} failures"
        return f"the limit of {_MAX_SECONDS} s" if time.monotonic() > self._deadline else ""

    def _result(self) -> ToolResult:
        summary = [f"Pages read from {self._origin}: {len(self._pages)}."]
        if not (self._pages or self._failures or self._disallowed):
            summary.append("None that was found is on this site and passes the path filters.")
        if self._frontier:
            summary.append(f"Stopped at {self._limit_reached()}, with more pages to read.")
        if self._disallowed:
            summary.append(f"Left out because of robots.txt: {self._disallowed}.")
        summary += [f"Not read: {failure}" for failure in self._failures]
        is_map = self._arguments["format"] == "map"
        entries = map(_map_entry if is_map else _digest_entry, self._pages.values())
        body = ("\n" if is_map else "\n\n---\n\n").join(entries)
        text = "\n\n".join(filter(None, ["\n".join(summary), body]))
        return ToolResult(text, is_error=not self._pages, metadata={"urls": list(self._pages)})


def _is_same(one: WebPage, other: WebPage) -> bool:
    """Whether two URLs gave the same page, as `/a`, `/a/?x=1` and `/a/index.html` may."""
    paths = {re.sub(r"/(index\.html?)?$", "", page.url.path) for page in (one, other)}
    return len(paths) == 1 and (one.title, one.text) == (other.title, other.text)


def _map_entry(page: WebPage) -> str:
    titles = [heading.title for heading in page.headings if heading.level in (2, 3)]
    shown = "; ".join(titles[:_MAX_HEADINGS]) + ("; ..." if titles[_MAX_HEADINGS:] else "")
    return "\n  ".join(filter(None, [f"- {page.label}", shown, page.note]))


def _digest_entry(page: WebPage) -> str:
    parts = [f"Page: {page.label}", page.text[:_MAX_PAGE_LENGTH]]
    if len(page.text) > _MAX_PAGE_LENGTH:
        parts.append("[The rest of this page is left out. Fetch it alone.]")
    return "\n\n".join(filter(None, [*parts, page.note and f"[{page.note}]"]))
