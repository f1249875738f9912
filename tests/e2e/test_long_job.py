"""Everything switched on at once, for one long job on a real code base: a copy of `rich`."""

import ast
import json
import re
from importlib.util import find_spec
from pathlib import Path

import pytest

from plainhook_ascii.output.results import NOTICE
from support.rig import call, require

DASH, ARROW, TICK = "\N{EM DASH}", "\N{RIGHTWARDS ARROW}", "\N{WHITE HEAVY CHECK MARK}"
LINT = {"name": "lint", "tools": ["edit", "write"], "run": "ruff check --isolated --select F821 ."}
OPTIONS = {
    "results": {"scope": "all"},
    "recommended": True,
    "ast": True,
    "suite": True,
    "guard": {"hooks": [LINT]},
}
DUMP = (
    'python -c "import json; print(json.dumps('
    "[{'n': n, 'say': chr(8220) + 'x' + chr(8221)} for n in range(5000)], ensure_ascii=False))\""
)


def shown(request):
    """The file in the last `read`, as the model saw it."""
    return re.findall(r"^\d+: (.*)$", request["messages"][-1]["content"], re.M)


def apply(request):
    return call("ast_grep_apply", planId=re.findall(r"planId: (\w+)", str(request))[-1])


@pytest.fixture
def start(shared_opencode):
    require("git"), require("rg")
    folder = Path(find_spec("rich").origin).parent
    names = ("box", "tree", "rule", "spinner", "progress_bar", "panel")
    files = {f"rich/{name}.py": (folder / f"{name}.py").read_bytes() for name in names}

    def start(turns, **keywords):
        rig = shared_opencode(turns, options=OPTIONS, files=files, **keywords)
        commit = "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm a"
        assert rig.sandbox.run(["sh", "-c", commit]).returncode == 0
        return rig, {name: data.decode() for name, data in files.items()}

    return start


def test_a_refactoring_from_search_to_a_passing_gate(start):
    def write_back(request):
        text = "\n".join([*shown(request), f"# Boxes {DASH} reviewed {TICK}", ""])
        return call("write", path="rich/box.py", content=text)

    def edit_guides(context):
        """Three rows of guides are shown alike, so one line alone does not say which is meant."""
        old = context + '        ("    ", "|   ", "+-- ", "+-- "),'
        return call("edit", path="rich/tree.py", oldString=old, newString=f"{old}  # thin")

    rename = {"pattern": "cell_len($A)", "replacement": "width_of($A)"}
    turns = [
        {"text": f"Plan {DASH} read {ARROW} change."} | call("read", path="rich/box.py"),
        write_back,
        call("read", path="rich/tree.py"),
        edit_guides(""),
        edit_guides("TREE_GUIDES = [\n"),
        call("ast_grep_search", pattern='"\N{BOX DRAWINGS LIGHT HORIZONTAL}"', language="python"),
        call("ast_grep_replace", operations=[rename], language="python", paths=["rich/rule.py"]),
        apply,
        call("shell", command=DUMP),
        call("shell", command="git checkout ."),
        {"text": f"Done {TICK}"},
        call(
            "edit",
            path="rich/rule.py",
            oldString="import cell_len,",
            newString="import cell_len as width_of,",
        ),
        call("task_run", command=f"sleep 1; echo 'built {TICK}'", description="build"),
        {"text": "Waiting."},
        {"text": "All good."},
    ]
    rig, before = start(turns)

    session = rig.play()

    read, wrote, _, vague, edited, found, preview, _, dumped, refused, *_ = rig.tool_results()
    after = {name: (rig.project / name).read_bytes().decode() for name in before}
    assert read.isascii() and "fits 3 places" in vague
    assert after["rich/box.py"] == before["rich/box.py"] + "# Boxes - reviewed [OK]\n"
    assert (
        after["rich/tree.py"].replace("  # thin", "")
        == before["rich/tree.py"]
        != after["rich/tree.py"]
    )
    assert [result.count("[plainhook]") for result in (wrote, edited)] == [1, 1]
    assert not found.isascii() and "+" in preview
    assert "width_of(" in after["rich/rule.py"] and ast.parse(after["rich/rule.py"])
    rows = json.loads(dumped.removesuffix(NOTICE))
    assert len(rows) < 3000 and rows[-1] == {"n": 4999, "say": '"x"'}
    assert "discard-all-worktree" in refused
    later = rig.requests[-1]["messages"][len(rig.requests[0]["messages"]) :]
    posts = [m["content"] for m in later if m["role"] == "user"]
    gate, task = posts
    assert "F821" in gate and "built [OK]" in task and str(posts).isascii()
    assert "Plan - read -> change." in json.dumps(rig.stored(session))


def test_a_patch_made_from_a_rewritten_read_lands_and_is_gated(start):
    def patch(request):
        line = next(line for line in shown(request) if "characters: str = " in line)
        hunk = f"@@\n {line}\n+        gap: int = unknown,  # left {ARROW} right"
        text = f"*** Begin Patch\n*** Update File: rich/rule.py\n{hunk}\n*** End Patch"
        return call("patch", patchText=text)

    turns = [call("read", path="rich/rule.py"), patch, {"text": "Done."}, {"text": "I see."}]
    rig, before = start(turns, model="gpt-5")

    rig.play()

    added = "        gap: int = unknown,  # left -> right\n"
    after = (rig.project / "rich/rule.py").read_bytes().decode()
    assert added in after and after.replace(added, "") == before["rich/rule.py"]
    assert "F821" in rig.requests[-1]["messages"][-1]["content"]
