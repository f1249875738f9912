"""The web tools in real OpenCode, with real Chromium."""

import base64

import psutil

from support.rig import call, wait_for
from support.rig.web import APP_PAGES, Chromium, Site, redirect


def test_an_app_is_read_a_denied_page_is_not_and_a_screenshot_is_seen(
    shared_opencode, network, tmp_path, version
):
    site = Site(network, APP_PAGES | {"/hop": redirect("/secret/b")})
    chromium = Chromium(tmp_path)
    turns = [
        call("webfetch", url=f"{site.url}/app", format="markdown", timeout=120),
        call("webfetch", url=f"{site.url}/open/../secret/a"),
        call("browser", action="navigate", url=f"{site.url}/hop"),
        call("browser", action="navigate", url=f"{site.url}/app"),
        call("browser", action="screenshot"),
    ]
    options = {"executablePath": str(chromium.program), "navigationTimeoutMs": 90_000}
    action = "webfetch" if version == 2 else "webfetch*"  # V1 takes no URLs under the exact name.
    rule = {"action": action, "resource": f"{site.url}/secret/*", "effect": "deny"}
    rig = shared_opencode(turns, options={"browser": options}, config={"permissions": [rule]})

    rig.say()
    rig.unload()

    app, denied, redirected, opened, shot = rig.tool_results()
    assert "# Stock\n\nWe have 7 lamps." in app
    assert "Permission denied: webfetch" in denied
    assert "Permission denied: webfetch" in redirected
    assert not any("secret" in path for path in site.requests)
    assert "Page: Shop" in opened

    tools = [tool["function"] for tool in rig.requests[-1]["tools"]]
    (webfetch,) = [tool for tool in tools if tool["name"] == "webfetch"]
    assert "section" in webfetch["parameters"]["properties"]

    (saved,) = rig.project.glob(".opencode/artifacts/browser/*-shop.png")
    assert saved.name in str(shot)
    picture = f"data:image/png;base64,{base64.b64encode(saved.read_bytes()).decode()}"
    assert {"type": "image_url", "image_url": {"url": picture}} in rig.requests[-1]["messages"][-1][
        "content"
    ]
    (browser,) = chromium.starts
    wait_for(lambda: not psutil.pid_exists(browser) or psutil.Process(browser).status() == "zombie")
