"""Reads a page over plain HTTP, and in the browser if it needs one."""

import asyncio

import attrs
import httpx

from plainhook import ToolError
from plainhook_suite.browser.access import Access
from plainhook_suite.browser.addresses import canonical, web_url
from plainhook_suite.browser.chromium import Chromium
from plainhook_suite.browser.document import SHORT, Document, from_html, from_text
from plainhook_suite.browser.download import MAX_BYTES, Download, answered, download, too_large
from plainhook_suite.browser.tab import explained

# A browser may be signed in, or be the only client that the site serves.
_TURNED_AWAY = (401, 403)
_MAX_EXCERPT_LENGTH = 500
_WITH_SHADOW_ROOTS = """most => {
  const roots = node => [...node.querySelectorAll("*")].flatMap(
    ({ shadowRoot }) => shadowRoot ? [shadowRoot, ...roots(shadowRoot)] : [])
  return document.documentElement.getHTML({ shadowRoots: roots(document) }).slice(0, most + 1)
}"""


@attrs.frozen
class Reader:
    _chromium: Chromium

    async def read(
        self, url: httpx.URL, access: Access, form: str = "markdown", render: bool | None = None
    ) -> Document:
        """`form` is `markdown`, `text`, or `html` for the source as it was served.

        `render` says whether to run a page's scripts. None leaves that to how the page looks.
        """
        got = await download(url, access)
        served = await asyncio.to_thread(_document, got, form)
        turned_away = (
            got.status in _TURNED_AWAY and served.content is not None and render is not False
        )
        if got.status >= 300 and not turned_away:
            raise _failure(got, served)
        is_wanted = (
            served.needs_scripts if render is None else render and served.content is not None
        )
        if not (turned_away or is_wanted):
            return served
        try:
            return await self._render(got.url, access, plain=form == "text")
        except ToolError as error:
            if turned_away:
                raise _failure(got, served) from None
            if render:
                raise
            return attrs.evolve(served, note=f"It may need a browser, which failed: {error}")

    async def _render(self, url: httpx.URL, access: Access, plain: bool) -> Document:
        async with self._chromium.reading(access) as tab:
            async with access.limit(f"Rendering {canonical(url)}"), explained():
                await tab.go(url)
                await tab.settle(quiet=0.3)
                if await tab.text_length() <= SHORT:  # Perhaps a spinner, on a timer or a slow API.
                    await tab.settle(quiet=1.5, patience=access.seconds / 2, enough=SHORT)
                html = await tab.page.evaluate(_WITH_SHADOW_ROOTS, MAX_BYTES)
            if tab.refusal:
                raise tab.refusal
            if tab.status >= 400:
                raise ToolError(answered(url, tab.status))
            url, problems = web_url(tab.page.url), tab.trace.take_problems()
        if len(html) > MAX_BYTES:
            raise too_large(url)
        page = await asyncio.to_thread(from_html, url, html, plain)
        note = "" if page.text else "\n".join(["Its scripts ran and drew none.", *problems])
        return attrs.evolve(page, rendered=True, note=note)


def _document(got: Download, form: str) -> Document:
    if got.is_binary:
        if got.status >= 300:
            return Document(got.url, "")
        kind = f"{got.mime or 'no content type'}, {len(got.body):,} bytes"
        raise ToolError(f"{canonical(got.url)} is a binary file ({kind}), not text.")
    if got.is_html and form != "html":
        page = from_html(got.url, got.text, plain=form == "text")
    else:
        named = got.url.path.lower().endswith((".md", ".mdx", ".markdown", "llms.txt"))
        page = from_text(got.url, got.text, named or got.mime.endswith("markdown"))
    if "\N{REPLACEMENT CHARACTER}" in page.text:
        note = f"Some characters are lost: the page is not valid {got.decoded[0]}."
        return attrs.evolve(page, note=note)
    return page


def _failure(got: Download, page: Document) -> ToolError:
    """A second line quotes the body, where an API gives its reason."""
    excerpt = " ".join(page.text[:_MAX_EXCERPT_LENGTH].split())
    return ToolError(answered(got.url, got.status) + (f"\nIt says: {excerpt}" if excerpt else ""))
