"""The options of `browser`, and the browser that they and the environment name."""

import os
import shutil
from pathlib import Path

import attrs

from plainhook_suite._shared.schemas import require_positive

_CDP_VARIABLES = ("CDP_ENDPOINT", "CHROME_CDP_URL", "PLAYWRIGHT_CDP_ENDPOINT")
_CHROMIUMS = ("chromium", "chromium-browser")
_PROGRAMS = ("google-chrome", "google-chrome-stable", *_CHROMIUMS, "microsoft-edge")
_CHANNELS = ("chrome", "msedge", "chromium")


@attrs.frozen
class BrowserOptions:
    """The options of `browser`. See docs/suite/browser.md."""

    enabled: bool = True
    headless: bool = True
    cdp_endpoint: str = ""
    channel: str = ""
    executable_path: str = ""
    navigation_timeout_ms: float = 15_000
    idle_timeout_ms: float = 300_000
    override_webfetch: bool = True
    artifacts_dir: str = ".opencode/artifacts/browser"

    def __attrs_post_init__(self) -> None:
        if self.channel not in ("", *_CHANNELS):
            raise ValueError(f"channel must be one of {', '.join(_CHANNELS)}, not {self.channel!a}")
        require_positive(
            navigationTimeoutMs=self.navigation_timeout_ms, idleTimeoutMs=self.idle_timeout_ms
        )


def find_endpoint(options: BrowserOptions) -> str:
    """The address of a running browser to attach to, or nothing if we start our own."""
    endpoints = (options.cdp_endpoint, *map(os.environ.get, _CDP_VARIABLES))
    return next(filter(None, endpoints), "")


def find_program(options: BrowserOptions, root: Path) -> str | None:
    """The program to start. With None, Playwright looks where the channel is usually installed."""
    given = options.executable_path or ("" if options.channel else os.environ.get("CHROME_BIN"))
    if given:
        return shutil.which(given) or str(root / Path(given).expanduser())
    names = {"": _PROGRAMS, "chromium": _CHROMIUMS}.get(options.channel, ())
    return next(filter(None, map(shutil.which, names)), None)
