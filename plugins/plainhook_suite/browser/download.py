"""One resource over plain HTTP, with every redirect checked."""

import re
import ssl
from functools import cache, cached_property

import attrs
import httpx
from w3lib.encoding import html_to_unicode
from w3lib.html import get_meta_refresh

from plainhook import ToolError
from plainhook_suite.browser.access import Access
from plainhook_suite.browser.addresses import canonical, web_url

ROBOT = "plainhook"
MOST_BYTES = 5 * 1024 * 1024
_MOST_REDIRECTS = 10
_LONGEST_REFRESH_SECONDS = 5
_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; {ROBOT})",
    "Accept": "text/html, application/xhtml+xml, */*;q=0.8",
    "Accept-Encoding": "gzip",
}


@attrs.frozen
class Download:
    url: httpx.URL
    """Where the redirects ended."""
    status: int
    content_type: str
    body: bytes

    @property
    def mime(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @cached_property
    def decoded(self) -> tuple[str, str]:
        """The encoding that the BOM, the header or the page names (else UTF-8), and the text."""
        return html_to_unicode(self.content_type, self.body)

    @property
    def text(self) -> str:
        return self.decoded[1]

    @property
    def is_html(self) -> bool:
        if self.mime in ("", "application/octet-stream"):
            return bool(re.match(r"(?i)\s*<(!doctype html|!--|html|head|body|h1|div|p)", self.text))
        return self.mime in ("text/html", "application/xhtml+xml")

    @property
    def is_binary(self) -> bool:
        """Judged by content, since servers call source code anything from octet-stream to video."""
        start = self.text[:2000]
        controls = len(re.findall(r"[\x00-\x08\x0e-\x1a]", start))
        return start.startswith("%PDF-") or controls > 2 + len(start) / 100


def answered(url: httpx.URL, status: int) -> str:
    reason = httpx.codes.get_reason_phrase(status)
    return f"{canonical(url)} answered {status} {reason}".rstrip() + "."


def too_large(url: httpx.URL) -> ToolError:
    return ToolError(f"{canonical(url)} is larger than the limit of {MOST_BYTES >> 20} MiB.")


async def download(url: httpx.URL, access: Access) -> Download:
    """Any status is a result. Cookies last through the redirects and no longer."""
    first = canonical(url)
    async with (
        httpx.AsyncClient(headers=_HEADERS, verify=_trust(), timeout=None) as client,
        access.limit(first),
    ):
        for _ in range(_MOST_REDIRECTS + 1):
            await access.admit(url)
            try:
                outcome = await _get(client, url)
            except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
                raise ToolError(f"{canonical(url)} could not be fetched: {_cause(error)}") from None
            if isinstance(outcome, Download):
                return outcome
            url = outcome if outcome.fragment else outcome.copy_with(fragment=url.fragment or None)
    raise ToolError(f"{first} redirects more often than the limit of {_MOST_REDIRECTS} times.")


async def _get(client: httpx.AsyncClient, url: httpx.URL) -> Download | httpx.URL:
    async with client.stream("GET", url) as response:
        if response.next_request:
            return web_url(str(response.next_request.url))
        if int(response.headers.get("Content-Length", 0)) > MOST_BYTES:
            raise too_large(url)
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MOST_BYTES:
                raise too_large(url)
    got = Download(url, response.status_code, response.headers.get("Content-Type", ""), bytes(body))
    return _refresh(got) or got


def _refresh(got: Download) -> httpx.URL | None:
    """Static sites cannot send a redirect, so they move a page with a `meta` tag."""
    if got.is_html:
        delay, target = get_meta_refresh(got.text[:4096], str(got.url))
        if target and delay is not None and delay <= _LONGEST_REFRESH_SECONDS:
            url = web_url(target)
            return url if canonical(url) != canonical(got.url) else None
    return None


def _cause(error: BaseException) -> str:
    """httpx says "All connection attempts failed", and keeps the reason further down."""
    if isinstance(error, httpx.DecodingError):
        return f"its compression is damaged ({error})"
    inner: BaseException | None = error
    while inner:
        if isinstance(inner, ConnectionRefusedError):
            return "the connection was refused. Is the server running?"
        causes = inner.exceptions if isinstance(inner, BaseExceptionGroup) else [inner.__cause__]
        inner = causes[0] or inner.__context__
    return str(error) or "the connection was lost"


@cache
def _trust() -> ssl.SSLContext:
    """Loading the certificates costs more than fetching a page."""
    return httpx.create_ssl_context()
