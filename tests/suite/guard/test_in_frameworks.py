"""The same gate, floor and hint in each real Python framework."""

import shlex
import sys

import pytest

from plainhook.adapters.kit.capabilities import Capability
from support.script import DONE, Reply, drivers, use

RUFF = f"{shlex.quote(sys.executable)} -m ruff check --isolated ."
GUARD = {"hooks": [{"name": "lint", "tools": ["edit", "write"], "run": RUFF}], "floorGuard": True}
ABLE = [driver for driver in drivers() if Capability.GATES in driver.can and not driver.program]


@pytest.mark.parametrize("driver", ABLE, ids=lambda driver: driver.name)
def test_the_model_may_not_silence_a_failed_gate_and_mends_it(driver, tmp_path):
    script = [
        use("write", path="a.py", content="print(x)\n"),
        DONE,
        use("edit", path="a.py", oldString="(x)", newString="(x)  # noqa"),
        use("edit", path="a.py", oldString="(y)", newString="(1)"),
        use("edit", path="a.py", oldString="(x)", newString="(1)"),
        Reply("mended"),
    ]

    outcome = driver.run({"guard": GUARD}, script, root=tmp_path)

    assert outcome.output == "mended"
    assert "F821" in outcome.requests[2].user[-1]
    assert "allowSuppressions" in outcome.results[1]
    assert "[edit recovery hint]" in outcome.results[2]
    assert (tmp_path / "a.py").read_text() == "print(1)\n"
