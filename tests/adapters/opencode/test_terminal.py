"""What the server gives a terminal UI. Node plays both OpenCode and the terminal."""

import json
import subprocess
import sys

import pytest

from support import plainhook, python_with
from support.rig import require
from support.shim import run_shim

# Starts the plugin once more, with an rpc that the script can reach.
TERMINAL = """
await close()
let rpc, watching = true
const toasts = []
const emit = async (event, { id, text }) => {
  if (event === "toast" && watching) toasts.push(text), await rpc.seen({ id })
}
ctx.rpc.register = async (_, methods) => ((rpc = methods), { events: { emit } })
for (const name in hooks) delete hooks[name]
const stop = await (await import(`${process.cwd()}/plugin/index.js`)).default.setup(ctx)
const show = async (...path) => (await rpc.show({ path })).text
const counts = async () => (await show("plainhook")).split("\\n")[1]
const prompt = (sessionID) => fire("prompt", { sessionID })
try { %s } finally { await stop() }
"""
CHATTY = """
    import logging
    from plainhook import View, hookimpl

    class Chatty:
        def __init__(self, context):
            self.tell = context.agent_host.tell
            logging.getLogger("plainhook").warning("An early warning.")

        @hookimpl
        def tool_execute_after(self, event):
            logging.getLogger("plainhook").warning("The same warning.")
            self.tell(f"Notice {event.id}.")

        @hookimpl
        def register_views(self):
            choices = [View("long", "", lambda: "x" * 5000), View("sly", "", lambda: "\\x1b[2J")]
            return [View("menu", "A menu", lambda: choices), View("none", "Nothing", lambda: None)]
"""


@pytest.fixture(scope="module")
def chatty(tmp_path_factory):
    points = "[plainhook]\nchatty = chatty:Chatty"
    return python_with(tmp_path_factory.mktemp("python"), "chatty", CHATTY, points)


def in_terminal(folder, script, options=None, python=sys.executable):
    return run_shim(folder, TERMINAL % script, options, python)


def test_a_notice_is_a_toast_while_a_terminal_watches_and_a_message_after(tmp_path, chatty):
    script = """
        await rpc.attached({})
        for (const id of "12") await result("", id), await prompt("s")
        watching = false
        await result("", "3"), await prompt("s")
        return [toasts.join("\\n"), told]
    """

    toasts, told = in_terminal(tmp_path, script, python=chatty)

    assert toasts == "An early warning.\nThe same warning.\nNotice 1.\nNotice 2."
    assert told == ["Notice 3."]


def test_with_bad_options_the_status_says_so_and_the_model_is_not_told(tmp_path):
    script = """
        await rpc.attached({}), await prompt("s")
        return [(await rpc.describe()).views, await show("plainhook"), toasts[0], told]
    """

    views, status, toast, told = in_terminal(tmp_path, script, {"notifyIdle": "yes"})

    assert [view["name"] for view in views] == ["plainhook"]
    assert status == "plainhook is off: option 'notifyIdle' must be true or false, not 'yes'"
    assert toast == f"{status}\nRun `plainhook doctor`."
    assert told == []


def test_options_that_were_given_to_the_terminal_get_a_warning(tmp_path):
    script = "await rpc.attached({ hasOptions: true }), await prompt('s'); return toasts"

    (toast,) = in_terminal(tmp_path, script)

    assert toast.startswith("plainhook ignores options in tui.json")


def test_whatever_a_view_returns_fits_a_toast(tmp_path, chatty):
    script = """
        const paths = [["menu", "long"], ["menu", "sly"], ["menu", "gone"], ["none"]]
        return await Promise.all(paths.map((path) => show(...path)))
    """

    long, sly, gone, none = in_terminal(tmp_path, script, python=chatty)

    assert long == "x" * 997 + "..."
    assert (sly, gone) == ("\\x1b[2J", "gone is no longer there.")
    assert none.startswith("Nothing failed: ")


def test_the_count_has_only_what_was_really_rewritten_and_has_it_once(tmp_path):
    script = r"""
        const content = (id) => [{ type: "text", text: `${id} \u2014 b` }]
        const said = (id) => ({ id, role: "assistant", content: content(id) })
        const user = { role: "user", content: content("c") }
        for (const ids of ["a", "a", "ab"]) {
          const messages = [user, ...[...ids].map(said)]
          await fire("context", { sessionID: "s", system: [], tools: {}, messages })
        }
        const input = { path: "a.py", content: "# \u2192 \u2192\nkey = '\u2014'\n" }
        await fire("execute.before", { tool: "write", sessionID: "s", id: "1", input })
        await result(JSON.stringify({ a: "\u2026\u2026\u2026" }))
        const before = await counts()
        const cut = await result("a \u2014 b\n".repeat(5000))
        return [before, await counts(), cut.split("a - b").length - 1]
    """
    options = {"truncator": {"maxChars": 2000}}

    before, after, shown = in_terminal(tmp_path, script, options)

    assert before == "2 in files, 3 in results, 2 in replies"
    assert 0 < shown < 400 and after == f"2 in files, {3 + shown} in results, 2 in replies"


def test_only_the_chosen_notifications_are_sent(tmp_path):
    options = {"notifyQuestion": True, "notifyError": False}

    sent = in_terminal(tmp_path, "return (await rpc.describe()).notifications", options)

    assert sent == {"question": "The agent has a question"}


def test_the_sprite_follows_the_sessions_and_sleeps_when_nothing_happens(tmp_path):
    plainhook("install", "opencode", "--dir", tmp_path)
    script = """
        import { Mood } from "./tui/mood.js"
        let now = 0
        Date.now = () => now
        const names = ["idle", "busy", "done", "permission", "sleep"]
        const sprite = { poses: Object.fromEntries(names.map((n) => [n, [n]])), sleepMs: 120 }
        const mood = new Mood(), seen = []
        const event = (kind, sessionID, id) => () => mood.observe({ kind, sessionID, id })
        for (const step of [
          () => (now += 119), () => now++, () => mood.wake(),
          event("busy", "a"), () => (now += 999), event("permission", "a", "p"),
          event("answered", "a", "p"), event("question", "a", "q"), event("busy", "b"),
          event("stopped", "a"), event("done", "b"), () => mood.react("done"), () => {},
          () => mood.react("unknown"),
        ]) step(), seen.push(mood.next(sprite))
        console.log(...seen)
    """

    argv = [require("node"), "--input-type=module"]
    seen = subprocess.check_output(argv, input=script, cwd=tmp_path, text=True)

    assert seen == "idle sleep idle busy busy permission busy idle idle busy idle done idle idle\n"


V2_ON, V1_ON = {"attention": {"sound": True}}, {"attention": {"enabled": True}}


@pytest.mark.parametrize(
    ("file", "settings", "status", "said"),
    [
        ("cli.json", {"attention": True}, 1, 'set "attention": {"notifications": true'),
        ("cli.json", V2_ON, 0, 'twice; to stop that, set "plugins": ["-opencode.notifications"]'),
        ("tui.jsonc", V1_ON, 0, 'twice; to stop that, set "plugin_enabled"'),
        ("cli.json", V2_ON | {"plugins": ["-opencode.notifications"]}, 0, "own notifications are"),
        ("tui.json", V1_ON | {"plugin_enabled": {"internal:notifications": False}}, 0, "are off"),
    ],
)
def test_doctor_says_what_notifications_need(tmp_path, home, file, settings, status, said):
    plainhook("install", "opencode", "--set", "notifyIdle=true", cwd=tmp_path)
    text = f"\ufeff// Mine.\r\n{json.dumps(settings)}"
    (home / "config/opencode" / file).write_bytes(text.encode())

    done = plainhook("doctor", cwd=tmp_path)

    assert said in done.stdout
    assert done.returncode == status
