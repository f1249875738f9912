"""OpenCode V2 and V1, whose rigs take a script's tools as they are."""

from contextlib import suppress
from functools import partial

from plainhook.adapters.opencode import CAPABILITIES
from support.rig import Model, OpenCode, OpenCodeV1, installed, wait_for, wire_requests
from support.script import Driver, Outcome


def turn(reply):
    return {"text": reply.pieces, "tools": [(reply.tool, reply.arguments)] if reply.tool else []}


def run_v2(rig):
    done = rig.run()
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_v1(rig):
    """V1's `run` would exit when the model first stops, before any gate."""
    session = rig.serve().say()
    with suppress(TimeoutError):  # The cases that were not played will say so.
        wait_for(lambda: not rig.turns, 60)
    rig.settle(session)
    return "".join(part.get("text", "") for part in rig.stored(session)[-1]["parts"])


def run(program, converse, options, script, *, root):
    # OpenCode offers `patch` to GPT models only.
    model_id = "gpt-5" if any(reply.tool == "patch" for reply in script) else "m"
    with installed(root, None, "opencode", "--dir", "plugin") as sandbox:
        model, plugin = Model(sandbox.network, map(turn, script)), sandbox.home / "plugin"
        rig = program(sandbox, model, model_id=model_id, plugin=plugin, options=options)
        output = converse(rig)
    return Outcome([wire_requests.chat(body) for body in model.requests], output)


driver = partial(Driver, can=CAPABILITIES, program=True, embedded=False, patches=True)
DRIVERS = [
    driver("opencode-v2", "OpenCode V2", partial(run, OpenCode, run_v2)),
    driver("opencode-v1", "OpenCode V1", partial(run, OpenCodeV1, run_v1)),
]
