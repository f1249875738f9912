"""One example of each kind of harm, and of each kind of text that should be converted."""

import json
from contextlib import nullcontext
from pathlib import Path

import pytest

from plainhook import Refused
from support.workbench import Project, Workbench

CASES = [
    case
    for name in ("text.json", "files.json", "stories.json", "leaks.json")
    for case in json.loads(Path(__file__).with_name(name).read_bytes())
]


def cases(key):
    return pytest.mark.parametrize("case", [c for c in CASES if key in c], ids=lambda c: c["id"])


@cases("input")
def test_a_call_leaves_an_accepted_file(make_host, case):
    bench = Workbench(make_host(case["options"]), case["before"], case["path"])
    try:
        arguments = bench.prepare(case["tool"], **case["input"])
    except Refused:
        assert case.get("mayRefuse")
    else:
        assert bench.run(case["tool"], arguments) in case["accept"], case["why"]


@cases("result")
def test_a_result_is_shown_as_accepted(make_agent, case):
    shown = make_agent(case["options"]).after(case["tool"], case["result"])
    assert shown in case["accept"], case["why"]


@cases("steps")
def test_a_story_ends_well(make_host, case):
    """`$shown` in an input stands for the last result. A step may have to be `refused`."""
    project, shown = Project(make_host(case["options"]), case["files"]), ""
    for step in case["steps"]:
        arguments = {key: value.replace("$shown", shown) for key, value in step["input"].items()}
        with pytest.raises(Refused) if step.get("refused") else nullcontext():
            shown = project.call(step["tool"], step.get("result", "Done."), **arguments)
        assert step.get("shows", "") in shown, case["why"]
    for name, accepted in case.get("accept", {}).items():
        assert project[name] in accepted, case["why"]
    if "passes" in case:
        done = project.run(case["passes"])
        assert done.returncode == 0, done.stdout
