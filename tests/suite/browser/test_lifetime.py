"""Loading the plugin, and finding, attaching to and closing the browser."""

import json
import subprocess
import sys

import psutil
import pytest

from plainhook import OptionsError
from plainhook._extras import install_command
from support.rig import wait_for
from support.rig.web import APP_PAGES, Chromium

HEAVY = {"asyncio", "playwright", "httpx", "lxml", "bs4", "markdownify", "protego", "w3lib"}
BUILD = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[3:]))
from plainhook import AgentHost, Host
with Host({sys.argv[1]: True}, agent_host=AgentHost(lasting=sys.argv[2] == "lasting")) as host:
    print(*sys.modules)
    print(*(tool.name for tool in host.tools))
"""


def build(folder, *arguments):
    argv = [sys.executable, "-c", BUILD, *arguments]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=True)
    modules, tools = done.stdout.splitlines()
    return set(modules.split()), tools.split(), done.stderr.splitlines()


def test_building_the_plugin_imports_nothing_heavy(tmp_path):
    modules, tools, _ = build(tmp_path, "browser", "command")
    assert tools == ["webfetch", "browser", "crawl"]
    assert not modules & HEAVY


def test_without_the_extra_the_suite_works_and_one_line_says_what_to_install(tmp_path):
    _, tools, said = build(tmp_path, "suite", "lasting", "playwright", "httpx")
    assert "task_run" in tools
    assert "webfetch" not in tools
    (line,) = [line for line in said if "browser" in line]
    assert line.endswith(install_command("browser"))
    assert build(tmp_path, "browser", "command", "playwright")[2] == []


def test_options_choose_the_tools_and_are_checked(make_host):
    def names(**options):
        return [tool.name for tool in make_host({"browser": options}).tools]

    assert names(overrideWebfetch=False) == ["browser", "crawl"]
    assert names(enabled=False) == []
    for key, value in {"channel": "firefox", "idleTimeoutMs": 0}.items():
        with pytest.raises(OptionsError, match=key):
            names(**{key: value})


def test_doctor_checks_the_browser_that_would_be_started(make_host, tmp_path, monkeypatch):
    def check(**options):
        (finding,) = make_host({"browser": options}).diagnose()
        return finding.text, bool(finding.remedy)

    program = Chromium(tmp_path).program
    assert check(executablePath=str(program)) == (f"the browser is {program}", False)
    assert check(executablePath=f"{tmp_path}/gone") == (f"{tmp_path}/gone does not exist", True)
    assert check(executablePath=str(tmp_path))[1]
    monkeypatch.setenv("CHROME_BIN", f"{tmp_path}/gone")
    assert check()[1]
    assert not check(cdpEndpoint="http://127.0.0.1:9222")[1]  # It is not contacted.
    assert make_host({"browser": {"enabled": False}}).diagnose() == []

    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "none"))
    text, is_fault = check(channel="chromium")
    assert text.startswith("chromium does not start")
    assert is_fault


def test_with_no_browser_a_short_page_is_still_read(make_tools, site, monkeypatch):
    monkeypatch.setenv("CHROME_BIN", "/nowhere/chrome")
    site.pages["/"] = "<script></script>Short"
    text = make_tools(executablePath="").text("webfetch", url=site.url)
    assert "Short\n\n[It may need a browser" in text
    assert "/nowhere/chrome. Install Chrome or Chromium, or set executablePath." in text


def test_an_idle_browser_closes_and_the_next_call_starts_another(make_tools, site):
    tools = make_tools(idleTimeoutMs=300)
    site.pages |= APP_PAGES
    tools.text("browser", action="navigate", url=f"{site.url}/app")
    wait_for(lambda: not psutil.pid_exists(tools.chromium.starts[0]), 90)
    assert "Navigate first" in tools.error("browser", action="snapshot")

    assert "7 lamps" in tools.text("webfetch", url=f"{site.url}/app")
    wait_for(lambda: not psutil.pid_exists(tools.chromium.starts[1]), 90)


def test_a_stuck_page_or_a_dead_browser_costs_one_call(make_tools, site):
    tools = make_tools(navigationTimeoutMs=4000)
    site.pages["/"] = "<button disabled>Go</button>"

    def navigate():  # On a busy machine this limit is short even for that.
        wait_for(lambda: not tools.call("browser", action="navigate", url=site.url).is_error, 120)

    navigate()
    stuck = tools.error("browser", action="evaluate", script="while (true);")
    assert "limit of 4 s. The page did not respond, and was closed." in stuck
    navigate()
    psutil.Process(tools.chromium.starts[0]).kill()
    wait_for(lambda: "Navigate first" in tools.call("browser", action="console").text)
    navigate()
    tools.host.close()
    assert [psutil.pid_exists(pid) for pid in tools.chromium.starts] == [False, False]


@pytest.fixture
def users_chrome(tmp_path_factory, site):
    """The port of a Chromium that has one tab open, and is signed in to the site."""
    folder = tmp_path_factory.mktemp("chrome")
    signed_in = {"Content-Type": "text/html", "Set-Cookie": "user=ada"}
    site.pages["/mine"] = 200, signed_in, "<script>fetch('/ready')</script>"
    flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", "--password-store=basic"]
    argv = [Chromium(folder).program, *flags, f"--user-data-dir={folder}", f"{site.url}/mine"]
    with subprocess.Popen(argv, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: "/ready" in site.requests, 120)
            yield int((folder / "DevToolsActivePort").read_text().split()[0])
        finally:
            process.terminate()


def test_over_cdp_we_use_a_tab_of_our_own_and_leave_the_browser_open(
    make_tools, site, loopback, users_chrome
):
    def tabs():
        targets = json.loads(loopback.request(users_chrome, "GET", "/json")[1])
        return sorted(t["url"].removeprefix(site.url) for t in targets if t["type"] == "page")

    site.pages["/ours"] = "Ours"
    tools = make_tools(cdpEndpoint=f"http://127.0.0.1:{users_chrome}")
    tools.text("browser", action="navigate", url=f"{site.url}/ours")
    assert tools.text("browser", action="evaluate", script="document.cookie").startswith(
        '"user=ada"'
    )
    assert tabs() == ["/mine", "/ours"]

    tools.host.close()
    wait_for(lambda: tabs() == ["/mine"])
    assert tools.chromium.starts == []


def test_an_endpoint_that_is_no_browser_is_named(make_tools, site, monkeypatch):
    monkeypatch.setenv("CDP_ENDPOINT", site.url)
    error = make_tools().error("browser", action="navigate", url=site.url)
    assert error.startswith("Could not attach to Chrome: Unexpected status 404")
