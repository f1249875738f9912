"""What every request has to pass: the address rule, permission and a time limit."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import attrs
import httpx

from plainhook import Refused, ToolError
from plainhook_suite.browser.addresses import canonical, refuse_link_local


class TooSlow(ToolError):
    """The time limit has passed."""


@attrs.define
class Access:
    """The permission and time limit of one fetch. `attrs.evolve` copies it with a new clock."""

    ask: Callable[[str], Awaitable[None]]
    seconds: float
    _allowed: set[str] = attrs.field(factory=set, init=False)
    _asking: asyncio.Lock = attrs.field(factory=asyncio.Lock, init=False)
    _clock: asyncio.Timeout | None = attrs.field(default=None, init=False)

    async def admit(self, url: httpx.URL) -> None:
        """Raise `ToolError` unless `url` may be fetched. Permission comes before any DNS query."""
        refuse_link_local(url.host)
        resource = canonical(url)
        async with self._asking:
            if resource not in self._allowed:
                await self._ask_off_the_clock(resource)
                self._allowed.add(resource)
        await check_address(url)

    @asynccontextmanager
    async def limit(self, what: str) -> AsyncIterator[None]:
        """Give a block `seconds` to finish, or raise `TooSlow` with `what` in the message."""
        try:
            async with asyncio.timeout(self.seconds) as self._clock:
                yield
        except TimeoutError:
            raise TooSlow(f"{what} took longer than the limit of {self.seconds:g} s.") from None
        finally:
            self._clock = None

    async def _ask_off_the_clock(self, resource: str) -> None:
        """Ask permission with the time limit paused: a person may take minutes to answer."""
        now, clock, left = asyncio.get_running_loop().time, self._clock, None
        if clock and not clock.expired() and (end := clock.when()):
            left = end - now()
            clock.reschedule(None)
        try:
            await self.ask(resource)
        except Refused as refusal:
            raise ToolError(f"{refusal} {resource}") from None
        finally:
            if clock and clock is self._clock and left is not None:
                clock.reschedule(now() + left)


async def check_address(url: httpx.URL) -> None:
    """Resolve a URL's host, and raise `ToolError` if any of its addresses is link-local."""
    loop = asyncio.get_running_loop()
    try:
        found = await loop.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError:  # A proxy may know the name. If none does, the request will say so.
        found = []
    refuse_link_local(url.host, [str(address[0]) for *_, address in found])
