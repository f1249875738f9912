"""`display` in real OpenCode, over each protocol that it reads."""

import json
import os
import signal
import sys
import threading

import pytest

from support.rig import wait_for
from support.rig.wire_model import WireModel

TRANSPORTS = ["chat", "messages", "responses", "websocket"]
DASH, ARROW, OPEN, CLOSE = "\N{EM DASH}", "\N{RIGHTWARDS ARROW}", "\u201c", "\u201d"
SAID = (
    f"\N{WHITE HEAVY CHECK MARK} It works{DASH}{OPEN}mostly{CLOSE} \N{ROCKET}\n"
    f"```py\nsay('it\u2019s')  # 9 {ARROW} 40\n```\n"
    f"\u8a2d\u8a08 \N{NOT EQUAL TO} {OPEN}done{CLOSE}"
)
SHOWN = (
    '[OK] It works - "mostly"\n```py\nsay(\'it\u2019s\')  # 9 -> 40\n```\n\u8a2d\u8a08 != "done"'
)
OPTIONS = {"recommended": True, "stripNonLatin": True, "keepTranslations": False}

# Another plugin: it logs what OpenCode streams to its user.
LISTENER = """
import { appendFileSync } from "node:fs"
export default { id: "listener", setup(ctx) {
  (async () => { for await (const { type, data } of ctx.event.subscribe())
    if (type === "session.text.delta")
      appendFileSync(ctx.options.log, JSON.stringify(data.delta) + "\\n") })()
} }
"""


def pieces(text, size=3):
    return [text[at : at + size] for at in range(0, len(text), size)]


def parts(rig, session, kind):
    replies = [message for message in rig.stored(session) if message["type"] == "assistant"]
    return [part for reply in replies for part in reply["content"] if part["type"] == kind]


def texts(rig, session, kind="text"):
    return [part["text"] for part in parts(rig, session, kind)]


@pytest.fixture
def python(tmp_path):
    """The worker's interpreter, which notes its process id in a file beside it."""
    script = tmp_path / "python"
    script.write_text(f'#!/bin/sh\necho $$ > "$0.pid"\nexec "{sys.executable}" "$@"\n')
    script.chmod(0o755)
    return script


@pytest.fixture
def start(shared_opencode, network, tmp_path, python):
    """Gives a running OpenCode, its model, and a function for the text streamed so far."""

    def start(transport, turns):
        model = WireModel(network, transport, turns, title=f"Title {DASH} raw")
        log, listener = tmp_path / "deltas", tmp_path / "listener"
        log.touch()
        listener.mkdir()
        (listener / "index.js").write_text(LISTENER)
        plugins = [{"package": str(listener), "options": {"log": str(log)}}]
        rig = shared_opencode(options=OPTIONS, config={**model.config, "plugins": plugins})
        rig.launch_with(python)

        def streamed():
            return "".join(map(json.loads, log.read_text("utf-8").splitlines()))

        return rig, model, streamed

    return start


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_the_reply_is_plain_as_it_streams_and_as_it_is_stored(start, transport):
    thought, command = f"Hmm {DASH} {OPEN}why{CLOSE}", f"printf '%s' '{ARROW}' > arrow.txt"
    before_the_end = []

    def look(event):
        if "\u8a2d" in str(event) and not before_the_end:
            wait_for(lambda: streamed().endswith("```\n"))
            before_the_end.append(streamed())

    first = {"reasoning": thought, "text": pieces(SAID), "tool": ("shell", {"command": command})}
    turns = [first | {"between": look}, {"text": ["Bye ", ARROW]}]
    rig, model, streamed = start(transport, turns)
    session = rig.say()

    assert before_the_end == [SHOWN[: SHOWN.rindex("\n") + 1]]
    assert texts(rig, session) == [SHOWN, "Bye ->"]
    wait_for(lambda: streamed() == SHOWN + "Bye ->")
    assert texts(rig, session, "reasoning") == [thought]
    assert (rig.project / "arrow.txt").read_text("utf-8") == ARROW
    title = f"Title {DASH} raw"
    wait_for(lambda: rig.api("GET", f"/api/session/{session}")["data"].get("title") == title)
    assert bool(model.socket_requests) == (transport == "websocket")


def test_text_before_a_signed_block_is_shown_plain_and_sent_back_as_it_came(start):
    said = f"One {DASH} two\nthree {ARROW} four"
    first = {"reasoning": "hm", "text": pieces(said), "tool": ("shell", {"command": "true"})}
    rig, model, _ = start("messages", [first | {"thinks_again": True}])

    assert texts(rig, rig.say())[0] == "One - two\nthree -> four"
    blocks = model.requests[-1]["messages"][1]["content"]
    assert [block.get("text") for block in blocks] == [None, said, None, None]


def test_a_websocket_is_still_sent_only_what_is_new(shared_opencode, network):
    step = {"text": ["It\u2019s next"], "tool": ("shell", {"command": "true"})}
    model = WireModel(network, "websocket", [step, step])
    shared_opencode(config=model.config).say()
    assert ["previous_response_id" in request for request in model.requests] == [False, True, True]


def test_run_prints_the_plain_reply_and_the_raw_error(shared_opencode):
    turns = [{"text": pieces(SAID), "tools": [("shell", {"command": "true"})]}]
    rig = shared_opencode([*turns, {"status": 400, "error": f"no {DASH} way"}], options=OPTIONS)
    done = rig.run()
    assert done.stdout.strip() == SHOWN
    assert f"no {DASH} way" in done.stderr


def test_another_format_passes_as_it_is(start):
    rig, _, _ = start("gemini", [{"text": pieces(SAID)}])
    assert texts(rig, rig.say()) == [SAID]


@pytest.mark.parametrize("transport", ["messages", "websocket"])
def test_no_text_is_lost_when_the_worker_dies_in_mid_line(start, python, transport):
    def dying(count, for_good):
        def kill(event):
            if "held" in str(event.get("delta")):
                wait_for(lambda: streamed().count("```\n") == count)
                if for_good:
                    python.unlink()
                os.kill(int(python.with_suffix(".pid").read_text()), signal.SIGKILL)

        return {
            "text": [f"{ARROW}\n```\nheld {ARROW}", f" {OPEN}on", " to the end"],
            "between": kill,
        }

    rig, _, streamed = start(transport, [dying(1, for_good=False), dying(2, for_good=True)])

    # A new worker goes on with the held text, and knows that it is in a code fence.
    restarted = f"->\n```\nheld {ARROW} {OPEN}on to the end"
    assert texts(rig, rig.say(title="first")) == [restarted]
    wait_for(lambda: streamed() == restarted)

    first_line = ARROW if transport == "websocket" else "->"
    raw = f"{first_line}\n```\nheld {ARROW} {OPEN}on to the end"
    assert texts(rig, rig.say(title="second")) == [raw]


def test_a_broken_connection_keeps_the_held_text_and_an_interrupt_ends_the_reply(start):
    released = threading.Event()
    broken = {"text": [f"one\ntwo {ARROW}", "never sent"], "cut": 2}
    broken["between"] = lambda event: "two" in str(event) and wait_for(streamed)
    stalled = {"text": ["three\n"], "between": lambda e: "three" in str(e) and released.wait(60)}
    rig, _, streamed = start("chat", [broken, stalled, {"text": [ARROW]}])
    session = rig.say(title="broken", wait=False)
    wait_for(lambda: streamed() == "one\ntwo ->three\n")

    rig.api("POST", f"/api/session/{session}/interrupt")
    rig.api("POST", f"/api/experimental/session/{session}/wait", timeout=30)
    released.set()
    assert texts(rig, rig.say(session=session))[-1] == "->"
