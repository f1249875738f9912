"""One resource over plain HTTP, with every redirect checked."""

import re
import ssl
from functools import cache, cached_property

import attrs
import httpx
from socksio import SOCKSError
from w3lib.encoding import (
    html_body_declared_encoding,
    html_to_unicode,
    http_content_type_encoding,
    read_bom,
    to_unicode,
)
from w3lib.html import get_meta_refresh

from plainhook import ToolError
from plainhook_suite.browser.access import Access
from plainhook_suite.browser.addresses import canonical, web_url
from plainhook_suite.browser.compression import decompress
from plainhook_suite.browser.proxies import describe_proxies

ROBOT_NAME = "plainhook"
MAX_BYTES = 5 * 1024 * 1024
_MAX_REDIRECTS = 10
_MAX_REFRESH_SECONDS = 5
_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; {ROBOT_NAME})",
    "Accept": "text/html, application/xhtml+xml, */*;q=0.8",
    "Accept-Encoding": "gzip",
}
_HTML_START = re.compile(r"(?i)\s*<(!doctype html|!--|(html|head|body|meta|title|h1|div|p)[\s>])")
_XML_DECLARATION = re.compile(rb"<\?xml [^>]{0,200}>")


@attrs.frozen
class Download:
    """An HTTP response, with its body unpacked."""

    url: httpx.URL
    """Where the redirects ended."""
    status: int
    content_type: str
    body: bytes

    @property
    def mime(self) -> str:
        """The content type in lower case, without parameters such as `charset`."""
        return self.content_type.partition(";")[0].strip().lower()

    @cached_property
    def decoded(self) -> tuple[str, str]:
        """The encoding and the text. Only HTML is searched for a `meta` tag: JSON may quote one."""
        return html_to_unicode(self.content_type, self.body) if self.is_html else self._as_text

    @cached_property
    def _as_text(self) -> tuple[str, str]:
        """Decoded as the BOM, the header or an XML declaration says, or else as UTF-8."""
        encoding, bom = read_bom(self.body)
        encoding = encoding or http_content_type_encoding(self.content_type)
        if not encoding and (declaration := _XML_DECLARATION.match(self.body)):
            encoding = html_body_declared_encoding(declaration[0])
        encoding = encoding or "utf-8"
        return encoding, to_unicode(self.body.removeprefix(bom or b""), encoding)

    @property
    def text(self) -> str:
        """The decoded body."""
        return self.decoded[1]

    @property
    def is_html(self) -> bool:
        """Whether the body is HTML, by its content type or, without one, by its start."""
        if self.mime in ("", "application/octet-stream"):
            return bool(_HTML_START.match(self._as_text[1]))
        return self.mime in ("text/html", "application/xhtml+xml")

    @property
    def is_binary(self) -> bool:
        """Whether the body is a PDF or has many control characters. Content types mislead."""
        start = self.text[:2000]
        controls = len(re.findall(r"[\x00-\x08\x0e-\x1a]", start))
        return start.startswith("%PDF-") or controls > 2 + len(start) / 100


def describe_status(url: httpx.URL, status: int) -> str:
    """A sentence such as "https://example.com/ answered 404 Not Found." """
    reason = httpx.codes.get_reason_phrase(status)
    return f"{canonical(url)} answered {status} {reason}".rstrip() + "."


def too_large(url: httpx.URL) -> ToolError:
    """The error for a body that is over `MAX_BYTES`."""
    return ToolError(f"{canonical(url)} is larger than the limit of {MAX_BYTES // 2**20} MiB.")


async def download(url: httpx.URL, access: Access) -> Download:
    """Fetch a URL, and return any status. Cookies last through the redirects and no longer."""
    first, proxies = canonical(url), describe_proxies()
    async with _client() as client, access.limit(first):
        for _ in range(_MAX_REDIRECTS + 1):
            await access.admit(url)
            try:
                outcome = await _get(client, url)
            except (httpx.HTTPError, httpx.InvalidURL, SOCKSError, ValueError) as error:
                cause = _cause(error)
                if proxies and isinstance(error, httpx.TransportError | SOCKSError):
                    cause += f" ({proxies})"
                raise ToolError(f"{canonical(url)} could not be fetched: {cause}") from None
            if isinstance(outcome, Download):
                return outcome
            url = outcome if outcome.fragment else outcome.copy_with(fragment=url.fragment or None)
    raise ToolError(f"{first} redirects more often than the limit of {_MAX_REDIRECTS} times.")


def unpack(url: httpx.URL, body: bytes, content_encoding: str) -> bytes:
    """Decompress a body. Raises `ToolError` if it is damaged or grows too large."""
    try:
        body = decompress(body, content_encoding, MAX_BYTES)
    except ValueError as error:
        raise ToolError(f"{canonical(url)} could not be read: {error}.") from None
    if len(body) > MAX_BYTES:
        raise too_large(url)
    return body


def _client() -> httpx.AsyncClient:
    try:
        return httpx.AsyncClient(headers=_HEADERS, verify=_ssl_context(), timeout=None)
    except httpx.InvalidURL as error:
        raise ToolError(f"NO_PROXY has an entry that cannot be used: {error}") from None


async def _get(client: httpx.AsyncClient, url: httpx.URL) -> Download | httpx.URL:
    async with client.stream("GET", url) as response:
        if response.next_request:
            return web_url(str(response.next_request.url))
        if response.status_code == httpx.codes.PARTIAL_CONTENT:
            raise ToolError(f"{describe_status(url, response.status_code)} It sent only a part.")
        if int(response.headers.get("Content-Length", 0)) > MAX_BYTES:
            raise too_large(url)
        body = bytearray()
        async for chunk in response.aiter_raw():
            body += chunk
            if len(body) > MAX_BYTES:
                raise too_large(url)
    unpacked = unpack(url, bytes(body), response.headers.get("Content-Encoding", ""))
    content_type = response.headers.get("Content-Type", "")
    fetched = Download(url, response.status_code, content_type, unpacked)
    return _refresh(fetched) or fetched


def _refresh(fetched: Download) -> httpx.URL | None:
    """Where a `<meta http-equiv="refresh">` leads, which is how static sites redirect."""
    if fetched.is_html:
        delay, target = get_meta_refresh(fetched.text[:4096], str(fetched.url))
        if target and delay is not None and delay <= _MAX_REFRESH_SECONDS:
            url = web_url(target)
            return url if canonical(url) != canonical(fetched.url) else None
    return None


def _cause(error: BaseException) -> str:
    """Why a request failed. httpx hides that behind "All connection attempts failed"."""
    if isinstance(error, SOCKSError):
        return "the proxy does not answer in SOCKS5"
    inner: BaseException | None = error
    while inner:
        if isinstance(inner, ConnectionRefusedError):
            return "the connection was refused. Is the server running?"
        causes = inner.exceptions if isinstance(inner, BaseExceptionGroup) else [inner.__cause__]
        inner = causes[0] or inner.__context__
    return str(error) or "the connection was lost"


@cache
def _ssl_context() -> ssl.SSLContext:
    """One context for all requests: loading the certificates costs more than a fetch."""
    return httpx.create_ssl_context()
