"""The proxies that the environment names. httpx reads them by itself; Chromium needs help."""

from urllib.request import getproxies

import httpx

from plainhook import ToolError

_SOCKS = ("socks5", "socks5h")
_SOCKS_PORT = 1080


def proxies() -> dict[str, httpx.URL]:
    """Each proxy by the scheme that it serves: `http`, `https` or `all`."""
    found = {}
    for scheme, address in getproxies().items():
        if scheme in ("http", "https", "all"):
            try:
                proxy = httpx.Proxy(address if "://" in address else f"http://{address}")
            except (ValueError, httpx.InvalidURL):  # Its message may quote a password.
                raise ToolError(
                    f"The proxy in {scheme.upper()}_PROXY cannot be used. It must be a URL that "
                    "begins with http://, https://, socks5:// or socks5h://."
                ) from None
            found[scheme] = proxy.url
    return found


def describe_proxies() -> str:
    """The proxies without passwords, as "ALL_PROXY is socks5://localhost:1080", or ""."""
    return " and ".join(f"{scheme.upper()}_PROXY is {url}" for scheme, url in proxies().items())


def chromium_flags() -> list[str]:
    """The flags for a SOCKS proxy, which Chromium would take for an HTTP proxy without them."""
    found, exceptions = proxies(), getproxies().get("no", "")
    if not any(url.scheme in _SOCKS for url in found.values()):
        return []
    rules = []
    for scheme in ("http", "https"):
        if url := found.get(scheme) or found.get("all"):
            if url.scheme in _SOCKS:
                url = url.copy_with(scheme="socks5", port=url.port or _SOCKS_PORT)
            rules.append(f"{scheme}={url.scheme}://{url.netloc.decode()}")
    # In NO_PROXY, `example.com` covers its subdomains too. Chromium wants `.example.com` for that.
    hosts = exceptions.replace(",", " ").split()
    bypassed = [*hosts, *(f".{host}" for host in hosts if host[0].isalpha())]
    return [f"--proxy-server={';'.join(rules)}", f"--proxy-bypass-list={';'.join(bypassed)}"]
