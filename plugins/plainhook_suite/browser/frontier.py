"""The pages that a crawl has found and not yet read."""

from collections import defaultdict, deque
from itertools import takewhile

import httpx


class Frontier:
    """Gives out the pages whose path is nearest to the start first, and those breadth first.

    From `/3/tutorial/index.html`, all of `/3/tutorial/` comes before the rest of `/3/`.
    """

    def __init__(self, start: httpx.URL) -> None:
        self.start = start
        self._start_path = _segments(start)
        if "." in start.path.rpartition("/")[2].lstrip("v0123456789."):  # A file, not `/v2.1`.
            self._start_path.pop()
        self._waiting: defaultdict[int, deque[tuple[httpx.URL, int]]] = defaultdict(deque)
        """Pages and their depths, by how many segments their path shares with the start."""

    def __bool__(self) -> bool:
        return any(self._waiting.values())

    @property
    def under_start(self) -> int:
        """How many of the waiting pages lie under the start's path."""
        return len(self._waiting[len(self._start_path)])

    def add(self, url: httpx.URL, depth: int) -> None:
        """Queue a page that is `depth` links away from the first."""
        pairs = zip(self._start_path, _segments(url), strict=False)
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        self._waiting[shared].append((url, depth))

    def take(self, count: int) -> list[tuple[httpx.URL, int]]:
        """Remove up to `count` of the nearest pages. Farther ones wait for what these link to."""
        nearest = self._waiting[max(shared for shared, pages in self._waiting.items() if pages)]
        return [nearest.popleft() for _ in range(min(count, len(nearest)))]


def _segments(url: httpx.URL) -> list[str]:
    return [segment for segment in url.path.split("/") if segment]
