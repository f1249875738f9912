"""Pages in real Chromium: rendered for their text, and driven by `browser`."""

import base64
import re
import subprocess
from pathlib import Path

import pytest

from plainhook import ToolError
from plainhook_suite.browser import access
from plainhook_suite.browser.screenshots import Screenshots
from support.rig.web import APP_PAGES, WORDS, redirect

CALM = "Since the last result:\nNo errors or failed requests."

FORM = """<title>Sign up</title><form action="/done">
<label>Email <input name="email" oninput="console.error('bad address ' + value)"></label>
<label>Password <input name="word" type="password"></label>
<label>Size <select name="size"><option value="s">Small<option value="l">Large</select></label>
<input id="age" type="number"><button>Send</button></form>"""

THROWS = """<title>Broken</title><button onclick="fetch('/api'); confirm('Sure?'); nothing()">Go
</button><script>console.log("starting"); console.error("twice"); console.error("twice")
null.field</script><img src="/gone.png">"""


@pytest.fixture
def act(tools):
    yield lambda action, **arguments: tools.call("browser", action=action, **arguments).text
    tools.call("browser", action="close")


def ref_of(snapshot, name):
    return re.search(rf'"{name}".*\[ref=(\w+)\]', snapshot)[1]


def test_a_client_rendered_page_gives_its_text_to_webfetch_and_crawl(tools, site):
    site.pages |= APP_PAGES
    result = tools.call("webfetch", url=f"{site.url}/app")
    assert "# Stock\n\nWe have 7 lamps." in result.text
    assert result.metadata["rendered"]
    assert "We have 7 lamps." in tools.text("crawl", url=f"{site.url}/app", format="digest")


def test_a_hash_route_drawn_late_into_a_shadow_root_is_read(tools, site):
    site.pages["/"] = f"""<p id=app>Loading</p><script>setTimeout(() => app.attachShadow(
        {{mode: "open"}}).innerHTML = `<h1>Route ${{location.hash}}</h1>{WORDS}`, 700)</script>"""
    assert "# Route #/about" in tools.text("webfetch", url=f"{site.url}/#/about")


def test_an_app_that_fails_to_draw_says_why(tools, site):
    site.pages["/"] = '<div id="root"></div><script>throw new Error("no config")</script>'
    error = tools.error("webfetch", url=site.url)
    assert "has no text. Its scripts ran and drew none.\n[exception] Error: no config" in error


def test_a_site_that_serves_only_browsers_is_read(tools, site):
    refusal = 403, {"Content-Type": "text/html"}, "Browsers only"
    site.pages["/"] = lambda asked: WORDS if "Chrome" in asked.headers["User-Agent"] else refusal
    assert WORDS.strip() in tools.text("webfetch", url=site.url)


def test_a_script_cannot_take_webfetch_to_a_denied_page(tools, site):
    site.pages |= {"/": "<script>location = '/secret'</script>", "/secret": WORDS}
    tools.denied.add(f"{site.url}/secret")
    assert "Permission denied" in tools.error("webfetch", url=site.url)
    assert "/secret" not in site.requests


def test_a_form_is_filled_by_refs_and_selectors_and_nothing_typed_is_echoed(act, site):
    site.pages |= {"/": FORM, "/done": "<title>Done</title>"}
    assert act("navigate", url=site.url) == (
        f"Opened the page, with status 200.\nPage: Sign up <{site.url}/>\n\n{CALM}"
    )
    snapshot = act("snapshot")
    filled = act("fill", selector="input[name='email']", text="me@mail.example")
    assert "bad address [REDACTED]" in filled
    later = [
        act("fill", ref=ref_of(snapshot, "Password"), value='hunter2 "&'),
        failed := act("fill", selector="#age", text="hunter3"),
        missing := act("select", selector="select", value="Huge"),
        act("select", ref=ref_of(snapshot, "Size"), value="Large"),
        act("snapshot"),
        sent := act("click", ref=f"[ref={ref_of(snapshot, 'Send')}]"),
    ]

    assert "hunter" not in str(later)
    assert "Cannot type text into input[type=number]" in failed
    assert "It has: 'Small', 'Large'." in missing
    assert "Page: Done" in sent
    assert "/done?email=me%40mail.example&word=hunter2+%22%26&size=l" in site.requests
    assert "Take a new snapshot" in act("click", ref=ref_of(snapshot, "Send"))


def test_each_result_ends_with_what_went_wrong_since_the_last(act, site):
    site.pages |= {"/": THROWS, "/api": (500, {}, "")}
    opened = act("navigate", url=site.url)
    assert "[console error] twice (2 times)" in opened
    assert (
        f"[exception] TypeError: Cannot read properties of null (reading 'field') at {site.url}"
        in opened
    )
    assert f"[failed request] GET {site.url}/gone.png: 404" in opened
    assert "starting" not in opened

    clicked = act("click", selector="text=Go").partition("Since the last result:\n")[2]
    kinds = sorted(line.partition("]")[0] for line in clicked.splitlines())
    assert kinds == ["[confirm dismissed", "[exception", "[failed request"]

    log = act("console")
    assert {"[log] starting", "[console error] twice"} <= set(log.splitlines())
    assert log.endswith(CALM)
    failed = act("evaluate", script="for (let n = 0; n < 15; n++) console.error(n); oops()")
    assert failed.startswith("ReferenceError: oops is not defined")
    assert failed.endswith("[console error] 9\n... and 5 more: see the action console.")


def test_evaluate_gives_json(act, site):
    site.pages |= APP_PAGES
    act("navigate", url=f"{site.url}/app")
    values = {
        "({title: document.title, none: undefined})": '{"title": "Shop", "none": null}',
        "const a = 1; return a + 1": "2",
        "const b = [1].map(n => { return n + 1 }); b": "[2]",
        "async () => { return await 3 }": "3",
        "await (await fetch('/stock.json')).json()": '{"lamps": 7}',
        "'a'.repeat(6e6)": "The result is over the limit of 5 MiB. Ask for less.",
    }
    for script, value in values.items():
        assert act("evaluate", script=script) == f"{value}\n\n{CALM}"


def test_a_call_that_cannot_be_carried_out_says_what_to_do(act, site):
    site.pages["/"] = "<p>a<p>b"
    assert "Navigate first" in act("snapshot")
    assert "needs `url`" in act("navigate")
    assert "must begin with http" in act("navigate", url="about:blank")
    assert "with status 404" in act("navigate", url=f"{site.url}/missing")
    act("navigate", url=site.url)
    assert "needs `ref` or `selector`" in act("click")
    assert "needs `text`" in act("fill", selector="p")
    assert "2 elements match p" in act("click", selector="p")
    assert "while parsing css selector" in act("click", selector="p[")


def test_a_screenshot_is_an_image_and_a_file_in_the_artifacts_folder(tools, act, site):
    site.pages["/"] = (
        '<body style="margin: 0; height: 9000px"><p style="width: 50px; height: 20px">'
    )
    act("navigate", url=site.url)

    shot = tools.call("browser", action="screenshot", name="../My Page")
    path = Path(shot.metadata["path"])
    assert path.parent == tools.host.root / ".opencode/artifacts/browser"
    assert path.name.endswith("-my-page.png")
    assert path.read_bytes() == base64.b64decode(shot.images[0].data)
    assert path.read_bytes().startswith(b"\x89PNG")
    subprocess.run(["git", "init", "-q"], cwd=tools.host.root, check=True)
    untracked = ["git", "status", "--porcelain", ".opencode"]
    assert subprocess.check_output(untracked, cwd=tools.host.root) == b""
    assert "50 by 20 pixels" in act("screenshot", selector="p")
    tall = tools.call("browser", action="screenshot", fullPage=True)
    assert "too large to show" in tall.text
    assert not tall.images


def test_a_folder_of_the_users_is_not_hidden_from_git(tmp_path):
    (tmp_path / "pictures").mkdir()
    for folder in ("pictures", "new"):
        Screenshots(tmp_path, folder).keep(bytes(24), "page")
    assert list(tmp_path.glob("*/.gitignore")) == [tmp_path / "new/.gitignore"]


def test_keys_are_pressed_on_an_element_or_on_the_page(act, site):
    site.pages |= {"/": "<form action=/done><input name=q value=old></form>", "/done": "Done"}
    act("navigate", url=site.url)
    act("press", selector="input", key="ctrl+a")
    assert "no such key" in act("press", key="Control+Nothing")
    act("press", key="+")
    assert "/done?q=%2B>" in act("press", key="enter")


def test_the_viewport_changes_the_layout(act, site):
    site.pages["/"] = "<style>@media (width < 400px) { p { display: none } }</style><p>Wide"
    act("navigate", url=site.url)
    assert "needs `width`" in act("viewport")
    assert "375 by 720" in act("viewport", width=375)
    assert "Wide" not in act("snapshot")
    assert "375 by 720 pixels" in act("screenshot")


def test_a_dialog_is_accepted_only_by_the_action_that_asks_for_that(act, site):
    site.pages["/"] = """<button onclick="document.title = confirm('Delete?')">Delete</button>"""
    act("navigate", url=site.url)
    accepted = act("click", selector="button", dialog="accept")
    assert "Page: true" in accepted
    assert "[confirm accepted] Delete?" in accepted
    dismissed = act("click", selector="button")
    assert "Page: false" in dismissed
    assert 'repeat the action with dialog: "accept"' in dismissed
    script = "prompt('Name?', 'Al')"
    assert act("evaluate", script=script, dialog="accept", promptText="Bo").startswith('"Bo"')
    assert act("evaluate", script=script, dialog="accept").startswith('"Al"')


def test_only_files_that_may_be_read_are_uploaded(tools, act, site, tmp_path):
    site.pages["/"] = """<button onclick="files.click()">Choose</button><p>Text</p>
        <input id=files type=file multiple hidden onchange="(async () =>
            document.title = await Promise.all([...files].map(file => file.text())))()">"""
    root = tools.host.root
    for name in ("a.txt", "b.txt", "secret.txt"):
        (root / name).write_text(name[0])
    (root / "link.txt").symlink_to("secret.txt")
    tools.denied |= {"secret.txt", f"{tmp_path}/*"}
    act("navigate", url=site.url)

    for name in ("secret.txt", "x/../secret.txt", "link.txt", f"{tmp_path}/outside.txt"):
        assert act("upload", selector="input", paths=["a.txt", name]).startswith(
            "Permission denied"
        )
    for name in (".", "missing.txt"):
        assert "is not a file" in act("upload", selector="input", paths=[name])
    assert act("evaluate", script="files.files.length").startswith("0")
    assert "Page: a,b <" in act("upload", selector="input", paths=["a.txt", "b.txt"])
    assert "Page: b <" in act("upload", selector="button", paths=[str(root / "b.txt")])
    assert tools.asked[-1] == ("read", "b.txt")


def test_an_everyday_password_is_hidden_in_its_field_and_nowhere_else(act, site):
    site.pages["/admin/"] = """<title>The admin panel</title><h1>Welcome, admin</h1><form><table>
        <tr><td>User<td><input id=user name=user>
        <tr><td>Code<td><input id=code name=code type=password placeholder="Code: yours"
            oninput="console.error(value)"></table><input type=password value=guest disabled>
        <a href="/admin/users">admin tools</a><button>Send</button></form>"""
    act("navigate", url=f"{site.url}/admin/")
    assert f"The admin panel <{site.url}/admin/>" in act("fill", selector="#user", text="admin")
    filled = act("fill", selector="#code", text="admin")
    assert f"The admin panel <{site.url}/admin/>" in filled
    assert "[console error] [REDACTED]" in filled

    for field_type in ("password", "text"):  # As after a click on "Show password".
        act("evaluate", script=f"code.type = '{field_type}'")
        before, _, after = act("snapshot").partition("Code")
        password, _, after = after.partition("link")
        assert "Welcome, admin" in before
        assert re.search(r"textbox.*: admin\n", before)
        assert "admin" not in password
        assert "guest" not in password
        assert "admin tools" in after
    assert act("evaluate", script="[code.value, `(${code.value})`]").startswith(
        '["[REDACTED]", "([REDACTED])"]'
    )
    assert act("evaluate", script="document.title").startswith('"The admin panel"')
    assert "/admin/?user=admin&code=[REDACTED]>" in act("click", selector="button")


def test_each_session_has_its_own_page_and_cookies(act, site):
    site.pages |= {"/one": "<script>document.cookie = 'a=1'</script>", "/two": "Two"}
    script = "location.pathname + document.cookie"
    act("navigate", url=f"{site.url}/one")
    act("navigate", url=f"{site.url}/two", session="s2")
    assert act("evaluate", script=script, session="s2").startswith('"/two"')
    assert act("close", session="s2").startswith("Closed")
    assert act("evaluate", script=script).startswith('"/onea=1"')


def test_no_way_of_navigating_gets_past_a_denial(tools, act, site):
    site.pages |= {
        "/": """<a id=link href=/hop>a</a> <a id=blank href=/secret target=_blank>b</a>
            <button onclick="window.open('/secret')">c</button><iframe src=/secret></iframe>""",
        "/hop": redirect("/secret"),
    }
    denial = f"Permission denied: webfetch {site.url}/secret"
    tools.denied.add(f"{site.url}/secret")

    assert act("navigate", url=f"{site.url}/secret") == denial
    assert act("navigate", url=f"{site.url}/hop").startswith(denial)
    assert f"[refused] {denial}" in act("navigate", url=site.url)
    for selector in ("#link", "#blank", "button"):
        assert act("click", selector=selector).startswith(denial)
    assert f"[refused] {denial}" in act("evaluate", script="fetch('/secret')")
    assert "/secret" not in site.requests


def test_the_address_rule_sees_a_redirected_picture(act, site, monkeypatch):
    def refuse_localhost(host, resolved=()):  # Stands in for the rule, to stay on loopback.
        if host == "localhost":
            raise ToolError("Stopped")

    monkeypatch.setattr(access, "refuse_link_local", refuse_localhost)
    site.pages |= {"/": "<img src=/hop>", "/hop": redirect(f"http://localhost:{site.port}/inner")}
    assert "[refused] Stopped" in act("navigate", url=site.url)  # Chromium may ask twice.
    assert "/inner" not in site.requests


@pytest.mark.parametrize(
    ("rest", "render", "is_drawn"),
    [
        ("<div id=prices></div><script src=/draw.js></script>", None, True),
        ("<p id=prices>None</p><script>prices.innerHTML = 'Lamps: 7'</script>", None, True),
        ("<p id=prices>None</p><script src=/draw.js></script>", None, False),
        ("<p id=prices>None</p><script src=/draw.js></script>", True, True),
        ("<div id=prices></div><script src=/draw.js></script>", False, False),
    ],
)
def test_scripts_run_if_they_seem_to_draw_or_on_request(tools, site, rest, render, is_drawn):
    site.pages["/"] = f"<p>{'Static words. ' * 40}</p>{rest}"
    site.pages["/draw.js"] = 200, {"Content-Type": "text/javascript"}, "prices.append('Lamps: 7')"
    asked = {} if render is None else {"render": render}
    assert ("Lamps: 7" in tools.text("webfetch", url=site.url, **asked)) == is_drawn
