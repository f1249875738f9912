"""The harm benchmark's counts rise when harm is done, and only then."""

import sys

import pytest

from benchmarks.harm import documents, projects, replay
from benchmarks.harm.corpus import Collection, Project
from benchmarks.harm.tools import OURS, PEERS
from plainhook import Refused, hookimpl
from support.rig import Network

FILES = {
    "shelf.py": 'def label():\n    return "Attic — top"  # first — last\n',
    "test_shelf.py": "from shelf import label\n\ndef test():\n    assert not label().isascii()\n",
    "turns.json": '{"→": "one", "⇒": "two"}\n',
    "notes.md": "\ufeffTea\r\n— hot `a–b`\r\n\r\n[up](#a--b)\r\n\r\n# A — b\r\n",
}
TOOLS = {"fix": OURS["fix"], "anyascii": PEERS["anyascii"]}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


def row(tally, measure):
    return [tally.counts[tool, measure] for tool in TOOLS]


def test_a_changed_structure_code_span_or_anchor_counts(folder):
    tally = documents.measure(Collection(folder, "1"), TOOLS)
    assert row(tally, "documents changed") == [1, 1]
    for measure in ("structure changed", "verbatim changed", "inner links broken"):
        assert row(tally, measure) == [0, 1]


def test_a_new_failure_or_a_changed_tree_counts(folder):
    with Network() as network:
        if not network.isolated:
            pytest.skip("other projects' tests run only in a network namespace")
    project = Project(folder, "1", "Python", f"{sys.executable} -m pytest -rA", {})
    tally = projects.measure(project, TOOLS)
    assert row(tally, "new failures") == row(tally, "files broken") == [0, 1]


def test_a_move_that_loses_a_character_counts_and_so_does_a_refusal(folder):
    class Refuser:
        @hookimpl
        def tool_execute_before(self, event):
            if event.tool == "edit":
                raise Refused("No.")

    def failed(task, **settings):
        counts = replay.measure(folder, **settings).counts
        return counts[replay.AGENT, f"{task} failed"], counts[replay.AGENT, task]

    assert failed("moves") == (0, 3)
    assert failed("moves", options={"blind": True}) == (3, 3)
    refused, made = failed("edits", plugins=[Refuser])
    assert refused == made > 0
