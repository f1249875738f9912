"""What a page logs, and what goes wrong in it."""

from collections import Counter, deque

from playwright.async_api import ConsoleMessage, Error, Page, Request, Response

from plainhook_suite.browser.passwords import Passwords

_MAX_ENTRIES = 1_000
_MAX_PROBLEMS = 10
_MAX_ENTRY_LENGTH = 1_000
# The page left before an answer came, or we stopped the request and have said why.
_NO_FAILURE = "net::ERR_ABORTED"


class PageLog:
    """Collects a page's console messages, exceptions and failed requests, without passwords."""

    def __init__(self, page: Page, passwords: Passwords) -> None:
        self._passwords = passwords
        self.log: deque[str] = deque(maxlen=_MAX_ENTRIES)
        self._problems: Counter[str] = Counter()
        page.on("console", self._console)
        page.on("pageerror", self._exception)
        page.on("response", self._response)
        page.on("requestfailed", self._failed)

    def problem(self, kind: str, text: str) -> None:
        """Log an entry, and report it with the next result too."""
        entry = self._record(kind, text)
        if len(self._problems) < _MAX_ENTRIES or entry in self._problems:
            self._problems[entry] += 1

    def take_problems(self) -> list[str]:
        """A line for each distinct problem since this was last called."""
        found, self._problems = self._problems, Counter()
        lines = [f"{entry} ({n} times)" if n > 1 else entry for entry, n in found.items()]
        if (more := len(lines) - _MAX_PROBLEMS) > 0:
            lines[_MAX_PROBLEMS:] = [f"... and {more} more: see the action console."]
        return lines

    def _record(self, kind: str, text: str) -> str:
        text = self._passwords.hide(self._passwords.hide_in_log(text))  # Before it is cut short.
        self.log.append(f"[{kind}] {text[:_MAX_ENTRY_LENGTH]}")
        return self.log[-1]

    def _console(self, message: ConsoleMessage) -> None:
        if message.text.startswith("Failed to load resource:"):
            return  # It lacks the URL, which the request's own entry has.
        if message.type in ("error", "assert"):
            self.problem("console error", message.text)
        else:
            self._record(message.type, message.text)

    def _exception(self, error: Error) -> None:
        frames = [line.strip() for line in (error.stack or "").splitlines() if "  at " in line]
        what = ": ".join(filter(None, [error.name, error.message]))
        self.problem("exception", " ".join([what, *frames[:1]]))

    def _response(self, response: Response) -> None:
        if response.status >= 400 and not response.url.endswith("/favicon.ico"):
            request = response.request
            self.problem("failed request", f"{request.method} {request.url}: {response.status}")

    def _failed(self, request: Request) -> None:
        if request.failure != _NO_FAILURE:
            self.problem("failed request", f"{request.method} {request.url}: {request.failure}")
