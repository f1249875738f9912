"""Containment, permission, the life of a plan, and which engine runs."""

import asyncio
import os
import stat
import time
from fnmatch import fnmatch

import pytest

from plainhook import OptionsError

TWO = {"a.py": "f(1)\n", "src/b.py": "f(2)\n"}


def denying(action, glob):
    return lambda asked: (
        asked.action != action or not any(fnmatch(r, glob) for r in asked.resources)
    )


@pytest.fixture
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "b.py").write_text("f(2)\n")
    return folder


def test_paths_stay_in_the_worktree(project, outside):
    tree = project({"a.py": "f(1)\n"})
    (tree.root / "door").symlink_to(outside)
    (tree.root / "link.py").symlink_to(outside / "b.py")
    os.mkfifo(tree.root / "pipe.py")
    absolute = str(tree.root / "a.py")
    for path in ("..", "x/../a.py", "..\\a", absolute, "C:\\a", "", "a\0", "door", "link.py"):
        assert tree.search(paths=[path]).text.startswith("[PATH_OUTSIDE_WORKTREE]"), path
        assert tree.preview(paths=[path]).text.startswith("[PATH_OUTSIDE_WORKTREE]"), path
    assert tree.search(include=["../*.py"]).text.startswith("[PATH_OUTSIDE_WORKTREE]")
    assert tree.search(paths=["gone.py"]).text.startswith("[PATH_NOT_FOUND]")
    assert "not a regular file" in tree.search(paths=["pipe.py"]).text
    assert tree.found() == ["a.py"]


def test_a_link_inside_the_worktree_stays_a_link(project):
    tree = project(TWO)
    (tree.root / "link.py").symlink_to("a.py")
    tree.rewrite(paths=["link.py", "a.py"])
    assert (tree.root / "link.py").is_symlink()
    assert tree.read("a.py") == "g(1)\n"


def test_a_file_that_read_rules_deny_is_never_shown(project):
    files = {"a.py": "f(1)\n", "secret/key.py": "f('hunter2')\n", "secret/bad.py": b"\xff"}
    tree = project(files, permission=denying("read", "secret/*"))
    (tree.root / "link.py").symlink_to("secret/key.py")
    for result in (tree.search(), tree.search("f('hunter2')"), tree.preview()):
        assert "denied for 2 files" in result.text
        assert not any(word in repr(result) for word in ("hunter2", "key.py", "bad.py"))
    for path in ("secret/key.py", "./secret//key.py", "link.py"):
        assert tree.search(paths=[path]).text.startswith("[PERMISSION_DENIED]")
    assert tree.found() == ["a.py"]


def test_apply_asks_to_edit_exactly_its_files_and_a_denial_keeps_the_plan(project):
    asked, answers = [], [False, True]

    def permission(request):
        if request.action != "edit":
            return True
        asked.append(request.resources)
        return answers.pop(0)

    tree = project(TWO | {"c.py": "pass\n"}, permission=permission)
    before, preview = tree.snapshot(), tree.preview()
    assert tree.apply(preview).text.startswith("[PERMISSION_DENIED]")
    assert tree.snapshot() == before
    assert not tree.apply(preview).is_error
    assert asked == [tuple(TWO)] * 2


def test_apply_takes_nothing_but_a_plan(project):
    tree = project(TWO)
    plan = tree.preview().metadata["planId"]
    for arguments in ({"planId": plan, "force": True}, {"planId": plan[1:]}, {}):
        assert tree.call("apply", **arguments).text.startswith("[INVALID_ARGUMENT]")


def test_a_plan_is_for_one_session_one_worktree_and_one_use(project, outside):
    tree = project(TWO)
    preview = tree.preview()
    assert tree.apply(preview, "s2").text.startswith("[PLAN_OWNER_MISMATCH]")
    assert project(TWO, root=outside).apply(preview).text.startswith("[PLAN_NOT_FOUND]")

    async def twice():
        plan = {"planId": preview.metadata["planId"]}
        calls = [tree.host.call_tool("ast_grep_apply", plan, session_id="s1") for _ in "12"]
        return sorted(result.text[:16] for result in await asyncio.gather(*calls))

    assert asyncio.run(twice()) == ["Applied the plan", "[PLAN_NOT_FOUND]"]
    tree.write(TWO)
    assert tree.apply(preview).text.startswith("[PLAN_NOT_FOUND]")


@pytest.mark.parametrize(
    ("ast", "seconds"), [(True, 900), ({"limits": {"planTtlSeconds": 60}}, 60)]
)
def test_a_plan_expires(project, monkeypatch, ast, seconds):
    tree, now = project(TWO, ast), time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    preview = tree.preview()
    now += seconds + 1
    assert tree.apply(preview).text.startswith("[PLAN_EXPIRED]")
    now -= 2
    assert not tree.apply(preview).is_error


def test_the_oldest_of_thirty_three_plans_is_dropped(project):
    tree = project(TWO)
    first, second, *_ = [tree.preview(paths=["a.py"]) for _ in range(33)]
    assert tree.apply(first).text.startswith("[PLAN_NOT_FOUND]")
    assert not tree.apply(second).is_error


def move_out(file, outside):
    file.unlink()
    file.parent.rmdir()
    file.parent.symlink_to(outside)


CHANGES = {
    "content": lambda file, _: file.write_text("f(3)\n"),
    "mode": lambda file, _: file.chmod(0o700),
    "deleted": lambda file, _: file.unlink(),
    "a link": lambda file, outside: (file.unlink(), file.symlink_to(outside / "b.py")),
    "under a link": move_out,
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_stale_plan_writes_nothing(project, outside, change):
    tree = project(TWO)
    preview = tree.preview()
    CHANGES[change](tree.root / "src/b.py", outside)
    before = tree.snapshot()
    assert tree.apply(preview).text.startswith("[STALE_PLAN] src/b.py")
    assert tree.snapshot() == before
    assert (outside / "b.py").read_text() == "f(2)\n"


def test_modes_survive(project):
    tree, modes = project(TWO), {"a.py": 0o755, "src/b.py": 0o440}
    for name, mode in modes.items():
        (tree.root / name).chmod(mode)
    tree.rewrite()
    assert {name: stat.S_IMODE((tree.root / name).stat().st_mode) for name in TWO} == modes


def test_neither_path_nor_a_projects_config_has_a_say(project, outside, monkeypatch):
    script(outside / "ast-grep", "exit 9")
    monkeypatch.setenv("PATH", str(outside))
    tree = project(TWO | {"sgconfig.yml": "[broken", "c.py": "# ast-grep-ignore\nf(3)\n"})
    assert tree.found() == ["a.py", "c.py", "src/b.py"]


def script(file, body):
    file.write_text(f"#!/bin/sh\n{body}\n")
    file.chmod(0o755)


@pytest.fixture
def install_engine(outside, monkeypatch):
    """Puts another `ast-grep-cli` first, whose searches run a line of shell."""

    def install(search="", version="0.51.3"):
        info = outside / "ast_grep_cli-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: ast-grep-cli\nVersion: 1\n")
        (info / "RECORD").write_text("ast-grep,,\n")
        cases = f"--version) echo ast-grep {version};; *--json*) {search};;"
        script(outside / "ast-grep", f'case "$*" in {cases} esac')
        monkeypatch.syspath_prepend(outside)

    return install


def test_another_version_of_the_engine_is_refused(project, install_engine):
    tree = project(TWO)
    preview = tree.preview()
    install_engine(version="0.44.1")
    assert "ast-grep 0.51.3 is needed, but ast-grep 0.44.1 is installed" in tree.search().text
    assert tree.apply(preview).text.startswith("[STALE_PLAN] the engine has changed")


@pytest.mark.parametrize("search", ["echo {", "echo {}", "echo no >&2; exit 1", "exit 8"])
def test_an_engine_that_fails_is_not_an_empty_result(project, install_engine, search):
    install_engine(search)
    assert project(TWO).search().text.startswith("[ENGINE_OUTPUT_INVALID]")


def test_an_engine_that_hangs_times_out(project, install_engine, monkeypatch):
    install_engine("exec sleep 600")
    monkeypatch.setattr("plainhook_ast.search.SECONDS", 0.5)
    assert project(TWO).search().text.startswith("[ENGINE_TIMEOUT]")


def test_cancelling_a_search_ends_the_engine(project, install_engine, outside):
    install_engine(f"echo $$ > '{outside}/new'; mv '{outside}/new' '{outside}/pid'; exec sleep 600")

    async def cancel():
        arguments = {"pattern": "f($A)", "language": "python"}
        call = asyncio.create_task(project(TWO).host.call_tool("ast_grep_search", arguments))
        while not ((outside / "pid").exists() or call.done()):
            await asyncio.sleep(0.01)
        call.cancel()
        await call

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    with pytest.raises(ProcessLookupError):
        os.kill(int((outside / "pid").read_text()), 0)


@pytest.mark.parametrize("limits", [{"planTtlSeconds": 3601}, {"maxSearchResults": 0}, {"max": 1}])
def test_limits_are_checked(project, limits):
    with pytest.raises(OptionsError, match=next(iter(limits))):
        project(ast={"limits": limits})
