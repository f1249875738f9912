"""Kilo, with the plugin that `plainhook install kilo` gives it."""

from contextlib import suppress

from conformance.drivers.opencode import turn
from plainhook.adapters.opencode import KILO_CAPABILITIES
from support.rig import Model, installed, wait_for, wire_requests
from support.rig.kilo import Kilo
from support.script import Driver, Outcome

# Kilo asks before most commands, and nobody is there to answer.
ALLOW_COMMANDS = {"permission": {"bash": "allow"}}


def run(options, script, *, root):
    # Kilo offers `patch` to GPT models only.
    model_id = "gpt-5" if any(reply.tool == "patch" for reply in script) else "m"
    with installed(root, options, "kilo") as sandbox:
        model = Model(sandbox.network, map(turn, script))
        kilo = Kilo(sandbox, model, model_id=model_id, config=ALLOW_COMMANDS).serve()
        session = kilo.say()
        with suppress(TimeoutError):  # The cases that were not played will say so.
            wait_for(lambda: not kilo.turns, 60)  # A gate starts a new turn.
        kilo.settle(session)
        return Outcome([*map(wire_requests.chat, model.requests)], kilo.reply(session))


DRIVERS = [
    Driver(
        "kilo",
        "Kilo",
        run,
        KILO_CAPABILITIES,
        program=True,
        embedded=False,
        patches=True,
    )
]
