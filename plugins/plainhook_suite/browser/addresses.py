"""Checks and normalises URLs. Nothing here touches the network."""

import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from plainhook import ToolError

# Two clouds keep their credentials outside the link-local ranges.
_METADATA = (ip_address("fd00:ec2::254"), ip_address("100.100.100.200"))
_IPV4_INSIDE = (ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96"))


def web_url(text: str) -> httpx.URL:
    """Parse an http or https URL. Raises `ToolError` for anything else."""
    try:
        url = httpx.URL(text.strip())
        if url.scheme not in ("http", "https") or not url.host:
            raise ToolError(f"{text!a:.200} is refused: a URL must begin with http:// or https://.")
        if (url.port or 0) not in range(65536):
            raise ValueError("its port is out of range")
        return url.copy_with(raw_path=url.raw_path)  # Writes an empty path as "/".
    except (httpx.InvalidURL, ValueError) as error:
        raise ToolError(f"{text!a:.200} is not a valid URL: {error}") from None


def canonical(url: httpx.URL) -> str:
    """A URL's normal form, so that `user@`, `%73` or `..` cannot slip past a rule."""

    def unescape(match: re.Match[str]) -> str:
        character = chr(int(match[1], 16))
        return character if re.fullmatch(r"[\w.~-]", character, re.ASCII) else match[0].upper()

    path = re.sub(r"%([0-9A-Fa-f]{2})", unescape, url.raw_path.decode())
    return str(httpx.URL(origin(url) + path))


def origin(url: httpx.URL) -> str:
    """A URL's scheme, host and port."""
    return str(httpx.URL(scheme=url.scheme, host=url.host.removesuffix("."), port=url.port))


def refuse_link_local(host: str, resolved: Iterable[str] = ()) -> None:
    """Raise if a host, or any address that it resolves to, is where clouds serve credentials."""
    if any(map(_is_link_local, (host, *resolved))):
        raise ToolError(f"{host} is refused: it is a link-local or cloud metadata address.")


def _is_link_local(host: str) -> bool:
    with suppress(OSError, ValueError):  # Reads decimal, octal and hex forms, as browsers do.
        host = socket.inet_ntoa(socket.inet_aton(host.removesuffix(".")))
    try:
        address = ip_address(host)
    except ValueError:
        return False
    if isinstance(address, IPv6Address) and any(address in each for each in _IPV4_INSIDE):
        address = IPv4Address(address.packed[-4:])
    return address.is_link_local or address in _METADATA
