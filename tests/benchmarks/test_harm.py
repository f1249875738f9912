"""The corpus script's counts rise when harm is done, and only then."""

import importlib
from pathlib import Path

import pytest

from plainhook import Refused, hookimpl

FILES = {
    "shelf.py": 'raise KeyError("no shelf called \u201cattic\u201d")  # first \u2014 last\n',
    "turns.json": '{"\u2192": "one", "\u21d2": "two"}\n',
    "toast.js": "toast('Kettle isn\u2019t plugged in');\n",
    "notes.md": "\ufeffTea \u2014 hot\r\n\r\nwash \u2192 dry\r\nMon\u2013Fri open\r\n",
    "plain.md": "nothing to substitute\n",
}


@pytest.fixture
def harm(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return importlib.import_module("harm")


@pytest.fixture
def count(harm, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_bytes(text.encode())
    return lambda options, *plugins: harm.measure([tmp_path], {"": options}, plugins=plugins)[""]


def test_the_defaults_meet_the_target(harm, count):
    counts = count({})
    assert harm.meets_target(counts)
    assert [counts[key] for key in ("files", "parsed", "mapped", "converted")] == [4, 3, 9, 4]


def test_blind_substitution_shows_in_every_count(harm, count):
    counts = count({"blind": True})
    assert not harm.meets_target(counts)
    assert [counts[key] for key in ("broken", "lost", "writes wrong", "converted")] == [3, 9, 4, 9]
    assert counts["edits wrong"] > 0
    assert counts["edits refused"] > 0


def test_refusing_every_edit_misses_the_target(harm, count):
    class Refuser:
        @hookimpl
        def tool_execute_before(self, event):
            if event.tool == "edit":
                raise Refused("No.")

    counts = count({}, Refuser)
    assert (counts["edits right"], harm.meets_target(counts)) == (0, False)
    assert counts["edits refused"] > 0
