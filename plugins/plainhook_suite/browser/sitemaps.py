"""The pages that a site's sitemaps list."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence

import attrs
import httpx
from bs4 import BeautifulSoup

from plainhook import ToolError
from plainhook_suite.browser.addresses import canonical, web_url
from plainhook_suite.browser.distill import absolute
from plainhook_suite.browser.download import Download, describe_status, unpack

_MAX_DEPTH = 3
_MAX_FILES = 20


@attrs.define
class Sitemaps:
    """Reads sitemaps and their indexes. `faults` has a sentence for each that was unusable."""

    _fetch: Callable[[httpx.URL], Awaitable[Download]]
    faults: list[str] = attrs.field(factory=list, init=False)
    _seen: set[str] = attrs.field(factory=set, init=False)

    async def pages(self, sitemaps: Sequence[str], depth: int = 1) -> AsyncGenerator[str]:
        """Yield the URLs that sitemaps list. Each file is fetched only when it is needed."""
        for sitemap in sitemaps:
            if sitemap in self._seen:
                continue
            if depth > _MAX_DEPTH:
                limit = f"the limit of {_MAX_DEPTH} sitemaps"
                self.faults.append(f"{sitemap} is nested beyond {limit}.")
                return
            if len(self._seen) >= _MAX_FILES:
                self.faults.append(f"{sitemap} is beyond the limit of {_MAX_FILES} sitemaps.")
                return
            self._seen.add(sitemap)
            try:
                fetched = await self._fetch(web_url(sitemap))
                pages, children = await asyncio.to_thread(_entries, fetched)
            except ToolError as error:
                self.faults.append(str(error))
                continue
            for page in pages:
                yield page
            async for page in self.pages(children, depth + 1):
                yield page


def _entries(fetched: Download) -> tuple[list[str], list[str]]:
    if fetched.status >= 300:
        raise ToolError(describe_status(fetched.url, fetched.status))
    if fetched.body.startswith(b"\x1f\x8b"):
        fetched = attrs.evolve(fetched, body=unpack(fetched.url, fetched.body, "gzip"))
    text = fetched.text.strip()
    if text.startswith("http"):  # The protocol also allows a plain list.
        return text.split(), []
    soup = BeautifulSoup(text, "xml")
    if not soup.find(["urlset", "sitemapindex"]):
        raise ToolError(f"{canonical(fetched.url)} is not a sitemap.")

    def locations(kind: str) -> list[str]:
        found = (entry.find("loc", recursive=False) for entry in soup.find_all(kind))
        return [absolute(str(fetched.url), each.get_text()) for each in found if each]

    return locations("url"), locations("sitemap")
