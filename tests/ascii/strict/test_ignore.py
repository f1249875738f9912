"""`plainhook: ignore`, `off` and `on` keep text as it is."""

import pytest

from plainhook import FileChange
from support import plainhook

COMMENTS = ["# @", "// @", "/* @ */", "<!-- @ -->", "-- @", "; @", "% @", "' @", '" @', "REM @"]
COMMENTS += [":: @", ".. @", "(* @ *)", "{- @ -}", "{# @ #}", "<# @ #>", "{/* @ */}", "! @", "#@"]
COMMENTS += ["[//]: # (@)", '[comment]: <> "@"']


@pytest.fixture
def kept(make_host):
    """The numbers of the lines that keep their dash. Only `ignore` can veto."""
    host = make_host({"syntax": False})

    def review(*lines, end="\n", name="a.txt"):
        text = host.review(FileChange(name, "", end.join(lines))).text
        return [number for number, line in enumerate(text.split(end), 1) if "—" in line]

    return review


@pytest.mark.parametrize("comment", COMMENTS)
def test_markers_work_in_any_comment_syntax(kept, comment):
    ignore, off, on = (comment.replace("@", f"plainhook: {w}") for w in ("ignore", "off", "on"))
    assert kept("a — b", f"a — b {ignore}", "a — b", off, "a — b", on, "a — b") == [2, 5]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_blocks_do_not_nest_and_an_open_one_runs_to_the_end(kept, end):
    off, on = "\ufeff# Plainhook:OFF, for a table", "# plainhook: on"
    lines = [off, off[1:], "a — b # plainhook: ignore", "a — b", on, "a — b", on, off[1:], "a — b"]
    assert kept(*lines, end=end) == [3, 4, 9]


def test_a_marker_in_a_code_fence_has_no_effect_after_the_fence(kept):
    example = ["````python", "# plainhook: off", "```", "a — b", "````", "a — b"]
    assert kept(*example, name="a.md") == [4]
    example = ["<!-- plainhook: off -->", "~~~", "# plainhook: on", "~~~", "a — b"]
    assert kept(*example, name="a.md") == [5]


def test_ignore_may_follow_other_words_in_a_comment(kept):
    assert kept("a — b  # noqa: E501, plainhook: ignore") == [1]


@pytest.mark.parametrize(
    "line",
    [
        "plainhook: off",
        "- plainhook: off",
        'print("plainhook: off")',
        "Write `# plainhook: off` before it",
        "# plainhook: offers more",
        "# we could say plainhook: off here",
        "tell plainhook: ignore it",
    ],
)
def test_other_mentions_are_no_markers(kept, line):
    assert kept(f"{line} a — b", "a — b") == []


def test_an_edit_sees_the_block_round_it_and_the_model_is_not_told(make_agent, tmp_path):
    (tmp_path / "a.py").write_text("# plainhook: off\n# one\n# plainhook: on\n")
    agent, edit = make_agent({"strict": True}), {"path": "a.py", "oldString": "one"}
    assert agent.before("edit", newString="a — é", **edit)["newString"] == "a — é"
    assert agent.after("edit", "Done.", **edit) == "Done."


@pytest.mark.parametrize("options", [[], ["--set", "strict=true"]])
def test_check_and_fix_pass_over_ignored_text(tmp_path, options):
    ignored = "# a — 5°  # plainhook: ignore\n# plainhook: off\nx = 'a — 5°'\n# plainhook: on\n"
    (tmp_path / "a.py").write_text(f"{ignored}# c — d\n", "utf-8")
    checked = plainhook("check", *options, "a.py", cwd=tmp_path)
    places = [
        line.split(":")[1] for line in checked.stdout.splitlines() if line.startswith("a.py:")
    ]
    assert (checked.returncode, places) == (1, ["5"])
    plainhook("fix", "--unsafe-fixes", *options, "a.py", cwd=tmp_path)
    assert (tmp_path / "a.py").read_text("utf-8") == f"{ignored}# c - d\n"
