"""Reads a page over plain HTTP, and in the browser if it needs one."""

import asyncio

import attrs
import httpx

from plainhook import ToolError
from plainhook_suite.browser.access import Access
from plainhook_suite.browser.addresses import canonical, web_url
from plainhook_suite.browser.chromium import Chromium
from plainhook_suite.browser.document import SHORT_TEXT, WebPage, from_html, from_text
from plainhook_suite.browser.download import (
    MAX_BYTES,
    Download,
    describe_status,
    download,
    too_large,
)
from plainhook_suite.browser.tab import as_tool_errors

# A browser may be signed in, or be the only client that the site serves.
_DENIED_STATUSES = (401, 403)
_MAX_EXCERPT_LENGTH = 500
_WITH_SHADOW_ROOTS = """most => {
  const roots = node => [...node.querySelectorAll("*")].flatMap(
    ({ shadowRoot }) => shadowRoot ? [shadowRoot, ...roots(shadowRoot)] : [])
  return document.documentElement.getHTML({ shadowRoots: roots(document) }).slice(0, most + 1)
}"""


@attrs.frozen
class PageReader:
    """Reads pages for `webfetch` and `crawl`."""

    _chromium: Chromium

    async def read(
        self, url: httpx.URL, access: Access, form: str = "markdown", render: bool | None = None
    ) -> WebPage:
        """`form` is `markdown`, `text`, or `html` for the source as it was served.

        `render` says whether to run a page's scripts. None leaves that to how the page looks.
        """
        fetched = await download(url, access)
        served = await asyncio.to_thread(_document, fetched, form)
        is_html = served.content is not None
        denied = is_html and fetched.status in _DENIED_STATUSES and render is not False
        if fetched.status >= 300 and not denied:
            raise _failure(fetched, served)
        is_wanted = served.needs_scripts if render is None else render and is_html
        if not (denied or is_wanted):
            return served
        try:
            return await self._render(fetched.url, access, plain=form == "text")
        except ToolError as error:
            if denied:
                raise _failure(fetched, served) from None
            if render:
                raise
            return attrs.evolve(served, note=f"It may need a browser, which failed: {error}")

    async def _render(self, url: httpx.URL, access: Access, plain: bool) -> WebPage:
        async with self._chromium.reading(access) as tab:
            async with access.limit(f"Rendering {canonical(url)}"), as_tool_errors():
                await tab.go(url)
                await tab.settle(quiet=0.3)
                if await tab.text_length() <= SHORT_TEXT:  # Perhaps only a spinner so far.
                    await tab.settle(quiet=1.5, max_wait=access.seconds / 2, enough=SHORT_TEXT)
                html = await tab.page.evaluate(_WITH_SHADOW_ROOTS, MAX_BYTES)
            if tab.refusal:
                raise tab.refusal
            if tab.status >= 400:
                raise ToolError(describe_status(url, tab.status))
            url, problems = web_url(tab.page.url), tab.page_log.take_problems()
        if len(html) > MAX_BYTES:
            raise too_large(url)
        page = await asyncio.to_thread(from_html, url, html, plain)
        note = "" if page.text else "\n".join(["Its scripts ran and drew none.", *problems])
        return attrs.evolve(page, rendered=True, note=note)


def _document(fetched: Download, form: str) -> WebPage:
    if fetched.is_binary:
        if fetched.status >= 300:
            return WebPage(fetched.url, "")
        kind = f"{fetched.mime or 'no content type'}, {len(fetched.body):,} bytes"
        raise ToolError(f"{canonical(fetched.url)} is a binary file ({kind}), not text.")
    if fetched.is_html and form != "html":
        page = from_html(fetched.url, fetched.text, plain=form == "text")
    else:
        named = fetched.url.path.lower().endswith((".md", ".mdx", ".markdown", "llms.txt"))
        page = from_text(fetched.url, fetched.text, named or fetched.mime.endswith("markdown"))
    if "\N{REPLACEMENT CHARACTER}" in page.text:
        note = f"Some characters are lost: the page is not valid {fetched.decoded[0]}."
        return attrs.evolve(page, note=note)
    return page


def _failure(fetched: Download, page: WebPage) -> ToolError:
    """The error for a bad status. It quotes the body, where an API gives its reason."""
    excerpt = " ".join(page.text[:_MAX_EXCERPT_LENGTH].split())
    status = describe_status(fetched.url, fetched.status)
    return ToolError(f"{status}\nIt says: {excerpt}" if excerpt else status)
