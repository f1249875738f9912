"""docs/hosts.md says what the adapters declare."""

import re
from pathlib import Path

import pytest

from plainhook.adapters import mcp
from plainhook.adapters.kit.capabilities import Capability
from support.script import drivers

PAGE = (Path(__file__).parents[2] / "docs" / "hosts.md").read_text("utf-8")
DECLARED = {driver.host: driver.can for driver in drivers()} | {"MCP": mcp.CAPABILITIES}


def table(heading):
    """The second cell of each row under `heading`, by the text of the first."""
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    _, *rows = re.findall(r"(?m)^\| (.+?) \| (.+) \|$", section)
    return {re.sub(r"\[(.+)\]\(.+\)", r"\1", first): second for first, second in rows}


def test_every_capability_is_explained_once():
    assert list(table("Capabilities").values()) == [capability.value for capability in Capability]


def test_every_host_has_a_row_and_every_row_a_driver():
    assert table("What each host cannot do").keys() == DECLARED.keys()


@pytest.mark.parametrize("host", DECLARED)
def test_a_row_lists_what_the_adapter_does_not_declare(host):
    names = {Capability(meaning): name for name, meaning in table("Capabilities").items()}
    can = [name for capability, name in names.items() if capability in DECLARED[host]]
    cannot = [name for name in names.values() if name not in can]
    accepted = [", ".join(cannot) or "nothing", f"anything but {', '.join(can)}"]
    assert table("What each host cannot do").get(host) in accepted, min(accepted, key=len)
