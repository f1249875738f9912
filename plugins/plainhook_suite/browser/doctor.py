"""What `plainhook doctor` says about the web tools."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Error, sync_playwright

from plainhook import Finding, ToolError
from plainhook_suite.browser.options import BrowserOptions, find_endpoint, find_program
from plainhook_suite.browser.proxies import proxies
from plainhook_suite.browser.tab import first_line

_TOPIC = "browser"
_INSTALL = "install Chrome or Chromium, or set browser.executablePath"


def diagnose(options: BrowserOptions, root: Path) -> Iterator[Finding]:
    """Check that there is a browser to use, and that the proxy variables are valid."""
    yield _check_browser(options, root)
    try:
        proxies()
    except ToolError as error:
        yield Finding(_TOPIC, str(error), "correct or unset that variable")


def _check_browser(options: BrowserOptions, root: Path) -> Finding:
    if find_endpoint(options):
        return Finding(_TOPIC, "no browser is started: it attaches to a running one over CDP")
    program = find_program(options, root)
    if program is None:
        return _check_channel(options.channel or "chrome")
    if shutil.which(program):
        return Finding(_TOPIC, f"the browser is {program}")
    fault = "is not a program that can be run" if Path(program).exists() else "does not exist"
    setting = "browser.executablePath" if options.executable_path else "CHROME_BIN"
    advice = f"set {setting} to Chrome or Chromium, or unset it"
    return Finding(_TOPIC, f"{program} {fault}", advice)


def _check_channel(channel: str) -> Finding:
    """Start a channel's browser to see if it is there: Playwright does not tell its path."""
    try:
        with sync_playwright() as playwright:
            version = playwright.chromium.launch(channel=channel).version
    except Error as error:
        return Finding(_TOPIC, f"{channel} does not start: {first_line(error)}", _INSTALL)
    return Finding(_TOPIC, f"the browser is {channel} {version}")
