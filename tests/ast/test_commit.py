"""An apply that fails, or is killed, halfway."""

import os
import signal
import subprocess
import sys

import pytest

OLD = {"a.py": b"\xef\xbb\xbff(1)\r\n", "b.py": b"f(2)\n", "src/c.py": b"f(3)"}
NEW = {name: data.replace(b"f(", b"g(") for name, data in OLD.items()}

# The real command, in a process that is sent a signal just before the nth such step on such a name.
INTERRUPTED = """
import signal, sys
from plainhook.cli.main import main

step, ending, left, sent = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])

def watch(event, arguments):
    global left
    if event == step and any(str(each).endswith(ending) for each in arguments):
        left -= 1
        if left == 0:
            signal.raise_signal(sent)

sys.addaudithook(watch)
sys.argv[1:] = ["ast", "replace", "f($A)", "g($A)", "-l", "python", "--apply"]
main()
"""


def start(tree, step, ending, nth, sent):
    argv = [sys.executable, "-P", "-c", INTERRUPTED, step, ending, str(nth), str(int(sent))]
    return subprocess.Popen(argv, cwd=tree.root, stdout=subprocess.DEVNULL)


def kill_at(tree, step, ending, nth):
    assert start(tree, step, ending, nth, signal.SIGKILL).wait(120) == -signal.SIGKILL


@pytest.mark.parametrize(
    ("step", "nth", "written"),
    [("open", 4, 0), ("os.rename", 1, 0), ("os.rename", 2, 1), ("os.rename", 3, 2)],
)
def test_the_next_start_undoes_a_killed_apply(project, caplog, step, nth, written):
    tree = project(OLD)
    (tree.root / "a.py").chmod(0o750)
    kill_at(tree, step, ".tmp", nth)
    left = tree.snapshot()
    assert sum(left[name] == NEW[name] for name in OLD) == written
    assert len(left) > len(OLD)

    assert project().snapshot() == OLD
    assert (tree.root / "a.py").stat().st_mode & 0o777 == 0o750
    assert "interrupted rewrite of 3 files was undone" in caplog.text


def test_an_apply_killed_after_its_last_rename_stands(project):
    tree = project(OLD)
    kill_at(tree, "os.remove", ".json", 1)
    assert project().snapshot() == NEW


def test_recovery_never_overwrites_a_file_changed_since(project, caplog):
    tree = project(OLD)
    kill_at(tree, "os.rename", ".py", 3)
    mine = {"a.py": b"g(1)  # mine\n", "src/c.py": b"f(3)  # mine too\n"}
    tree.write(mine)
    assert project().snapshot() == OLD | mine
    assert "left alone: a.py" in caplog.text


def test_recovery_that_is_itself_killed_is_taken_up_again(project):
    tree = project(OLD)
    kill_at(tree, "os.rename", ".py", 3)
    kill_at(tree, "os.rename", ".undo", 2)
    assert (tree.snapshot()["a.py"], tree.snapshot()["b.py"]) == (OLD["a.py"], NEW["b.py"])
    assert project().snapshot() == OLD


def test_a_start_leaves_a_living_apply_alone(project, monkeypatch):
    monkeypatch.setattr("plainhook._sessions.store._BUSY_SECONDS", 0.05)
    tree = project(OLD)
    with start(tree, "os.rename", ".py", 2, signal.SIGSTOP) as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        try:
            halfway = project().snapshot()
        finally:
            process.send_signal(signal.SIGCONT)
    assert halfway["a.py"] == NEW["a.py"]
    assert (process.returncode, tree.snapshot()) == (0, NEW)


@pytest.fixture
def before_renaming(monkeypatch):
    """Runs an action once, just before a file of this name is replaced."""

    def arrange(name, action):
        def replace(source, target, real=os.replace, pending=[action]):  # noqa: B006
            if pending and os.fspath(target).endswith(name):
                pending.pop()()
            real(source, target)

        monkeypatch.setattr(os, "replace", replace)

    return arrange


def disk_full(*_):
    raise OSError(28, "No space left on device")


def test_a_failure_in_staging_writes_nothing_and_keeps_the_plan(project, monkeypatch):
    tree = project(OLD)
    preview = tree.preview()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda *_, **__: disk_full())
        assert tree.apply(preview).text.startswith("[STAGING_FAILED]")
    assert tree.snapshot() == OLD
    tree.apply(preview)
    assert tree.snapshot() == NEW


@pytest.mark.parametrize(
    ("name", "code", "finally_"), [("a.py", "COMMIT_FAILED", NEW), ("c.py", "COMMIT_PARTIAL", OLD)]
)
def test_a_failed_rename_is_rolled_back(project, before_renaming, name, code, finally_):
    tree = project(OLD)
    preview = tree.preview()
    before_renaming(name, disk_full)
    assert tree.apply(preview).text.startswith(f"[{code}]")
    assert tree.snapshot() == OLD
    tree.apply(preview)  # Only a partial commit uses the plan up.
    assert tree.snapshot() == finally_


def test_a_file_saved_during_the_commit_is_kept(project, before_renaming):
    tree, mine = project(OLD), {"src/c.py": b"mine\n"}
    preview = tree.preview()
    before_renaming("b.py", lambda: tree.write(mine))
    assert tree.apply(preview).text.startswith("[COMMIT_PARTIAL] src/c.py")
    assert tree.snapshot() == OLD | mine


def test_a_call_cancelled_before_the_first_rename_writes_nothing(project):
    def permission(request):
        if request.action == "edit":
            request.call.cancelled.set()
        return True

    tree = project(OLD, permission=permission)
    assert tree.apply(tree.preview()).text.startswith("[ABORTED]")
    assert tree.snapshot() == OLD


def test_a_file_keeps_its_hard_links_and_attributes(project):
    tree = project(OLD)
    (tree.root / "twin.txt").hardlink_to(tree.root / "a.py")
    os.setxattr(tree.root / "b.py", "user.mine", b"kept")
    tree.rewrite()
    assert tree.snapshot() == NEW | {"twin.txt": NEW["a.py"]}
    assert os.getxattr(tree.root / "b.py", "user.mine") == b"kept"
