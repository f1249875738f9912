"""What plain HTTP saves: one page served whole, beside the same page drawn by a script."""

import asyncio
import json
import tempfile

from harness import Figure, race

from plainhook import Host
from support.rig.web import WORDS, Chromium, Loopback, Site

CONTENT = "".join(
    f"<h2>Part {n}</h2><p>{WORDS}<a href='/{n}'>More</a></p><pre>run({n})</pre>" for n in range(40)
)
PAGES = {
    "/static": f"<script>let visits</script><main>{CONTENT}</main>",
    "/drawn": f"<main id=root></main><script>root.innerHTML = {json.dumps(CONTENT)}</script>",
}


def measure():
    def fetcher(path):
        def fetch():
            result = asyncio.run(host.call_tool("webfetch", {"url": site.url + path}))
            assert "run(39)" in result.text, result.text

        return fetch

    with tempfile.TemporaryDirectory() as root, Loopback() as network:
        site, chromium = Site(network, PAGES), Chromium(root)
        with Host({"browser": {"executablePath": str(chromium.program)}}, root=root) as host:
            fetcher("/static")()
            started = len(chromium.starts)
            static, drawn = race(fetcher("/static"), fetcher("/drawn"), rounds=5)
    return [
        Figure("webfetch: a static page, beside a running browser", static / drawn, "<", 0.2),
        Figure("webfetch: browsers started for a static page", started, "<=", 0, ""),
    ]
