"""Usage in real OpenCode, against what the scripted model billed."""

import json

from support.rig import wait_for
from support.rig.model import billed


def usage(rig):
    return json.loads(rig.sandbox.plainhook("usage", "--json"))


def test_two_open_directories_each_count_their_own_with_titles_and_compaction(shared_opencode):
    turns = [{"text": "one"}, {"text": "two"}, {"text": "## Objective\n- s"}]
    here, there = (shared_opencode(turns, options={"usage": True}) for _ in range(2))
    first, second = here.say(), there.say()
    here.say(session=first)
    here.compact(first)

    for rig, session, steps in ((here, first, 3), (there, second, 1)):
        expected = billed(steps + 1, steps)  # A title is a request, but no step.
        wait_for(lambda: usage(rig)["total"] == expected)  # noqa: B023
        assert usage(rig)["sessions"] == {session: expected}
        assert (len(rig.requests), len(rig.title_requests)) == (steps, 1)
