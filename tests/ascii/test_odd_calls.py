"""Whatever a model sends to a file tool, no plugin fails on it. The fuzzing is seeded."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plainhook import Refused
from support.workbench import envelope

OPTIONS = {"recommended": True, "stripNonLatin": True, "exclude": ["vendor"]}
DASHED = "one \u2014 two"
NOT_STRINGS = [None, 7, True, ["a.md"], {"name": "a.md"}]
ODD_NAMES = ["", "a\0.md", "\ud800.md", "x" * 5000, "a.md/b.md", "~", "."]
CALLS = {
    "read": {},
    "grep": {"pattern": "one"},
    "glob": {"pattern": "*"},
    "write": {"content": DASHED},
    "edit": {"oldString": "one", "newString": DASHED},
    "patch": {"patchText": envelope("*** Add File: b.md", f"+{DASHED}")},
}
FILE = "top\ntea \u2192 pot\n\n\u732b \u2022 1\ntea > pot\nend\n"
PATCH_LINES = st.sampled_from(
    [
        *(f"*** {action} File: {name}" for action in ("Add", "Update", "Delete") for name in "ab"),
        *["*** Begin Patch", "*** End Patch", "*** End of File", "*** Move to: b", "*** Move to: "],
        *["*** Update File:", " *** Update File: a", "@@", "@@ top", "@@ tea > pot", "@@ ", "\r"],
    ]
) | st.builds(
    "{}{}{}".format,
    st.sampled_from([" ", " ", "+", "+", "-", "", "\\"]),
    st.sampled_from([*FILE.split("\n"), " * 1", DASHED, "\ufeff", "\u2028", "\U0001f680"]),
    st.sampled_from(["", "", "\r", " "]),
)
PATCHES = st.builds(
    lambda opening, lines: envelope(*opening, *lines),
    st.sampled_from(
        [[], ["*** Update File: a"], ["*** Update File: a", "@@"], ["*** Add File: a"]]
    ),
    st.lists(PATCH_LINES, max_size=8),
)


@pytest.fixture
def agent(make_agent, tmp_path, caplog):
    for name in ("a", "a.md"):
        (tmp_path / name).write_bytes(FILE.encode())
    yield make_agent(OPTIONS)
    assert not caplog.get_records("call")


@pytest.mark.parametrize("path", NOT_STRINGS + ODD_NAMES, ids=lambda path: ascii(path)[:20])
def test_an_odd_path_is_left_for_the_tool_to_reject(agent, path):
    for tool, arguments in CALLS.items():
        assert agent.before(tool, path=path, **arguments)["path"] == path
        assert agent.after(tool, "done", path=path).startswith("done")
        agent.after(tool, DASHED, path=path)


@pytest.mark.parametrize("value", NOT_STRINGS, ids=ascii)
def test_text_that_is_no_string_is_left_for_the_tool_to_reject(agent, value):
    for tool, arguments in CALLS.items():
        for key in arguments:
            assert agent.before(tool, **{**arguments, "path": "a.md", key: value})[key] == value


@settings(max_examples=300)
@given(PATCHES)
def test_any_patch_keeps_its_lines_and_their_marks(agent, caplog, patch):
    with contextlib.suppress(Refused):
        sent, run = patch.split("\n"), agent.before("patch", patchText=patch)["patchText"]
        for before, after in zip(sent, run.split("\n"), strict=True):
            if before.startswith(("***", "\\")):
                assert after.removesuffix("\r") == before.removesuffix("\r")
            assert after[:1].strip() == before[:1].strip()
    assert not caplog.records


@settings(max_examples=60)
@given(PATCHES | st.text().map(envelope))
def test_any_patch_to_ascii_files_passes_byte_for_byte(make_agent, tmp_path, patch):
    (tmp_path / "a").write_text("top\nother\nend\n")
    assert make_agent().before("patch", patchText=patch)["patchText"] == patch
