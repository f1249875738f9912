"""Which browser the options and the environment name."""

import os
import shutil
from pathlib import Path

from plainhook_suite.browser.options import BrowserOptions

_CDP_VARIABLES = ("CDP_ENDPOINT", "CHROME_CDP_URL", "PLAYWRIGHT_CDP_ENDPOINT")
_CHROMIUMS = ("chromium", "chromium-browser")
_PROGRAMS = ("google-chrome", "google-chrome-stable", *_CHROMIUMS, "microsoft-edge")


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
