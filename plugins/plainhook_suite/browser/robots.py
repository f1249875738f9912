"""What each site's robots.txt lets a crawl do."""

import asyncio

import attrs
import httpx
from protego import Protego

from plainhook import ToolError
from plainhook_suite.browser.access import Access
from plainhook_suite.browser.addresses import canonical, origin, web_url
from plainhook_suite.browser.download import ROBOT_NAME, describe_status, download

_MAX_DELAY_SECONDS = 30


@attrs.define
class Robots:
    """The robots.txt files that one crawl has read, each fetched when it is first needed."""

    _access: Access
    _rules: dict[str, Protego] = attrs.field(factory=dict, init=False)
    _moved: dict[str, str] = attrs.field(factory=dict, init=False)
    _next_turn: dict[str, float] = attrs.field(factory=dict, init=False)

    async def home(self, url: httpx.URL) -> str:
        """The origin that the site has moved to, as from http to https, or else its own."""
        await self._of(url)
        return self._moved.get(origin(url), origin(url))

    async def sitemaps(self, url: httpx.URL) -> list[str]:
        """The sitemaps that the site's robots.txt names."""
        return list((await self._of(url)).sitemaps)

    async def allows(self, url: httpx.URL) -> bool:
        """Whether robots.txt lets plainhook fetch a URL."""
        return (await self._of(url)).can_fetch(canonical(url), ROBOT_NAME)

    async def wait_for_turn(self, url: httpx.URL) -> None:
        """Keep requests as far apart as `Crawl-delay` asks."""
        delay = (await self._of(url)).crawl_delay(ROBOT_NAME) or 0
        if delay > _MAX_DELAY_SECONDS:
            limit = f"the limit is {_MAX_DELAY_SECONDS} s"
            raise ToolError(f"robots.txt asks for {delay:g} s between pages, and {limit}.")
        now = asyncio.get_running_loop().time()
        turn = max(now, self._next_turn.get(origin(url), 0))
        self._next_turn[origin(url)] = turn + delay
        await asyncio.sleep(turn - now)

    async def _of(self, url: httpx.URL) -> Protego:
        """A site's rules. As in RFC 9309, a missing file allows all and an unreachable one none."""
        site = origin(url)
        if site not in self._rules:
            try:
                fetched = await download(web_url(f"{site}/robots.txt"), attrs.evolve(self._access))
                if fetched.status >= 500:
                    raise ToolError(describe_status(fetched.url, fetched.status))
            except ToolError as error:
                raise ToolError(f"A crawl has to read robots.txt first. {error}") from None
            if fetched.url.path == "/robots.txt":
                self._moved[site] = origin(fetched.url)
            self._rules[site] = Protego.parse(fetched.text if fetched.status < 300 else "")
        return self._rules[site]
