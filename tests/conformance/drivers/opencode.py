"""OpenCode V2 and V1, whose rigs take a script's tools as they are."""

import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from plainhook.adapters.opencode import CAPABILITIES
from support.rig import Model, OpenCode, OpenCodeV1, Sandbox, shared, wait_for, wire_requests
from support.script import Driver, Outcome


def turn(reply):
    return {"text": reply.pieces, "tools": [(reply.tool, reply.arguments)] if reply.tool else []}


def run(program, options, script, *, root):
    # OpenCode offers `patch` to GPT models only.
    model_id = "gpt-5" if any(reply.tool == "patch" for reply in script) else "m"
    with (
        tempfile.TemporaryDirectory() as folder,
        shared.network().section() as network,
        Sandbox(Path(folder), network) as sandbox,
    ):
        sandbox.project, model = root, Model(network, map(turn, script))
        with shared.project(program, sandbox, model, model_id=model_id, options=options) as rig:
            session = rig.say()
            with suppress(TimeoutError):  # The cases that were not played will say so.
                wait_for(lambda: not rig.turns, 60)  # On V1 a gate starts a new turn.
            rig.settle(session)
            return Outcome([*map(wire_requests.chat, model.requests)], rig.reply(session))


driver = partial(Driver, can=CAPABILITIES, program=True, embedded=False, patches=True)
DRIVERS = [
    driver("opencode-v2", "OpenCode V2", partial(run, OpenCode)),
    driver("opencode-v1", "OpenCode V1", partial(run, OpenCodeV1)),
]
