"""One example of each kind of harm, and of each kind of text that should be converted."""

import json
from pathlib import Path

import pytest

from ascii.workbench import Workbench
from plainhook import Refused

CASES = json.loads(Path(__file__).with_name("cases.json").read_bytes())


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
    if "acceptJson" in case:
        assert json.loads(shown) == case["acceptJson"], case["why"]
    else:
        assert shown in case["accept"], case["why"]
