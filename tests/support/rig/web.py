"""A site that a test fills with pages, and a Chromium that can reach nothing else."""

import contextlib
import select
import shlex
import socket
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import StreamRequestHandler

from support.rig.network import Network
from support.rig.programs import require

WORDS = "Words enough for a page to count as more than an empty shell. " * 6

APP = f"""<!doctype html><title>Shop</title><div id="root"></div><script type="module">
const stock = await (await fetch("/stock.json")).json()
root.innerHTML = `<h1>Stock</h1><p>We have ${{stock.lamps}} lamps.</p><p>{WORDS}</p>`
</script>"""
APP_PAGES = {"/app": APP, "/stock.json": (200, {"Content-Type": "application/json"}, '{"lamps":7}')}


def redirect(location):
    return 302, {"Location": location}, ""


class Loopback(Network):
    """For a host that runs in this process, and so cannot reach into a namespace."""

    def _open(self, *flags):
        return False


class Site:
    """`pages` maps a path to HTML, to (status, headers, body), or to a function of the handler."""

    def __init__(self, network, pages=()):
        self.pages, self.requests = dict(pages), []
        server = network.serve(_Handler)
        server.site, self.url, self.port = self, server.url, server.server_port


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.requests.append(self.path)
        page = site.pages.get(self.path.partition("?")[0], (404, {}, "No such page"))
        with contextlib.suppress(ConnectionError):
            if (page := page(self) if callable(page) else page) is None:
                return
            html = {"Content-Type": "text/html; charset=utf-8"}
            status, headers, body = (200, html, page) if isinstance(page, str) else page
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode() if isinstance(body, str) else body)

    def log_message(self, *args):
        pass


class SocksProxy:
    """A SOCKS5 proxy that connects every request to one site. `hosts` has the names asked for."""

    def __init__(self, network, site):
        self.hosts = []
        server = network.serve(_SocksHandler)
        server.hosts, server.connect = self.hosts, lambda: network.connect(site.port)
        self.url = f"socks5://127.0.0.1:{server.server_port}"


class _SocksHandler(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        with contextlib.suppress(ConnectionError, IndexError), self.server.connect() as site:
            self._shake_hands()
            other_end = {self.request: site, site: self.request}
            while ready := select.select(other_end, [], [], 60)[0]:
                if not (data := ready[0].recv(65536)):
                    return
                other_end[ready[0]].sendall(data)

    def _shake_hands(self):
        read = self.rfile.read
        read(read(2)[1])
        self.wfile.write(b"\5\0")
        is_name = read(4)[3] == 3
        self.server.hosts.append(
            read(read(1)[0]).decode() if is_name else socket.inet_ntoa(read(4))
        )
        read(2)
        self.wfile.write(b"\5\0\0\1" + bytes(6))


class Chromium:
    """`program` starts the real one with a home of its own, and resolves only loopback."""

    def __init__(self, folder, proxied=False):
        self.program, self._log = Path(folder, "chromium"), Path(folder, "starts")
        self._log.touch()
        flags = [
            "--disable-background-networking",
            *([] if proxied else ["--no-proxy-server"]),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
        ]
        self.program.write_text(
            f"#!/bin/sh\necho $$ >> {shlex.quote(str(self._log))}\n"
            f"export HOME={shlex.quote(str(folder))}\nunset XDG_CONFIG_HOME XDG_CACHE_HOME\n"
            f'exec {shlex.quote(require("chromium"))} "$@" {shlex.join(flags)}\n'
        )
        self.program.chmod(0o755)

    @property
    def starts(self):
        """The process id of each browser that has been started."""
        return [int(line) for line in self._log.read_text().split()]
