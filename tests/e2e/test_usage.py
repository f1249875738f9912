"""Usage in real OpenCode, against what the scripted model billed."""

import json
import sys

import pytest

from support.rig import both_versions, wait_for
from support.rig.model import USAGE

DOLLARS = (USAGE["prompt_tokens"] * 1 + USAGE["completion_tokens"] * 2) / 1e6


def usage(rig, place):
    argv = [sys.executable, "-P", "-m", "plainhook", "usage", "--json"]
    return json.loads(rig.sandbox.run(argv, cwd=place).stdout)


def billed(requests, steps):
    tokens = {"input": USAGE["prompt_tokens"], "output": USAGE["completion_tokens"]}
    tokens |= {"reasoning": 0, "cacheRead": 0, "cacheWrite": 0}
    tokens = {kind: count * requests for kind, count in tokens.items()}
    return {"cost": pytest.approx(DOLLARS * requests), "steps": steps, "tokens": tokens}


@both_versions
def test_a_headless_run_is_counted_to_its_last_step(opencode):
    rig = opencode([{"tools": [("read", {"path": "."})]}], options={"usage": True})

    assert rig.run("go", "--title", "named").returncode == 0

    assert len(rig.requests) == 2 and not rig.title_requests
    assert usage(rig, rig.project)["models"] == {"mock/m": billed(2, steps=2)}


def test_two_open_directories_each_count_their_own_with_titles_and_compaction(opencode):
    turns = [{"text": "one"}, {"text": "two"}, {"text": "three"}, {"text": "## Objective\n- s"}]
    rig = opencode(turns, options={"usage": True}).serve()
    (other := rig.root / "other").mkdir()
    first, second = (rig.say(location={"directory": str(place)}) for place in (rig.project, other))
    rig.say(session=first)
    rig.compact(first)

    for place, session, steps in ((rig.project, first, 3), (other, second, 1)):
        expected = billed(steps + (rig.version == 2), steps)  # V1 does not report the title.
        wait_for(lambda: usage(rig, place)["total"] == expected)  # noqa: B023
        assert usage(rig, place)["sessions"] == {session: expected}
    assert (len(rig.requests), len(rig.title_requests)) == (4, 2)
