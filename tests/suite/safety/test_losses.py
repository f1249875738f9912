"""In a real repository, a command is refused just when running it loses work."""

import re
import shutil

import pytest

from plainhook import Host, Refused
from support import Agent

CLEAN = """
git init -q --bare ../remote && git init -q -b main && git remote add origin ../remote
mkdir src docs && echo 1 | tee a.py src/b.py docs/c.md && echo build > .gitignore
git add . && git commit -qm one && git push -qu origin main && git branch merged
"""
DIRTY = """
git switch -qc old && git commit -qm precious --allow-empty && git switch -q main
git commit -qm unpushed --allow-empty && git worktree add -q --detach ../tree origin/main
echo work > src/b.py && echo new > src/new.py
mkdir build scratch && touch build/x scratch/y one_file.py
"""
NOTHING_IS_LOST = """
grep -q work src/b.py
test -f src/new.py
git log --branches --tags --remotes --format=%s > ../log
grep -q precious ../log
grep -q unpushed ../log
"""
FORMS = """
git restore src/; git restore docs; git restore -S src; git checkout -- '*.py'; git checkout src
git checkout -- '*.md'; git checkout HEAD~1 -- src; git checkout -- src/b*; git checkout merged
cd src && git restore .; cd docs && git restore .; git -C docs checkout .
(cd src && git restore '*')
git rm -rf src; git rm -rf docs; git rm -r src; git clean -f one_file.py; git clean -fd docs
git clean -f src; git checkout -B main origin/main; git checkout -B merged
git switch -C old; git switch -C new; git branch -M merged old; git branch -M old older
git branch -f old main; git branch -f merged main; git branch -D old; git branch -D merged
git reset --keep origin/main; git reset --keep HEAD; git update-ref refs/heads/old main
git worktree remove -f ../tree; git stash clear; rm -rf .git; rm -r src; rm -rf build scratch docs
rm -rf "$PWD/src"; git fetch origin +main:old; git fetch -f origin main:merged
git checkout main && git branch -D merged; git checkout main && git branch -D old
rm src/*.py; rm docs/*; cd .. && rm -rf work; git restore a.py docs/c.md
find src -delete; find src -type f -delete; find . -name '*.py' -delete; find -name '*.md' -delete
find build scratch -delete; find . -name src -exec rm -rf {} +; find . -name build -exec rm -r {} +
find . -name .git -prune -o -name 'b.*' -exec rm {} +; find . -name .git -exec rm -rf {} +
find src -name b.py -prune -o -name '*.md' -delete; find . -name '*.py' -print
git diff | git apply -R; git diff HEAD -- src | git apply --reverse; git diff docs | git apply -R
git diff | git apply -R --check; git diff main old | git apply -R; git diff --cached | git apply -R
"""
# These take a file that nothing else has, but the model has named it.
MEANT = ["git restore src/b.py", "git checkout HEAD -- src/b.py", "rm src/b.py"]


def refusal(folder, command, tool="shell", **more):
    with Host({"safety": True}, root=folder) as host:
        try:
            Agent(host).before(tool, command=command, **more)
        except Refused as refused:
            return str(refused)
    return ""


@pytest.fixture
def work(tmp_path, succeeds):
    (work := tmp_path / "seed/work").mkdir(parents=True)
    assert succeeds(CLEAN, work)
    return work


def test_a_form_is_refused_just_when_it_loses_work(work, succeeds, tmp_path):
    assert succeeds(DIRTY + NOTHING_IS_LOST, work)
    shutil.copytree(work.parent, saved := tmp_path / "saved")
    wrong = []
    for form in re.split("; |\n", FORMS.strip()):
        refused = bool(refusal(work, form))
        kept = succeeds(f"( {form} ) || true\ncd {work}\n{NOTHING_IS_LOST}", work)
        if kept == refused:
            wrong.append(form)
        shutil.rmtree(work.parent)
        shutil.copytree(saved, work.parent)
    assert wrong == []
    assert [form for form in MEANT if refusal(work, form)] == []


@pytest.mark.parametrize(
    "form", ["git reset --hard", "git fetch && git reset --hard origin/main", "git clean -fdx"]
)
def test_in_a_fresh_clone_nothing_can_be_lost(work, form):
    assert refusal(work, form) == ""


@pytest.mark.parametrize(
    "form",
    [
        "git stash pop && git reset --hard",
        'cd "$OTHER" && git reset --hard',
        "git reset --hard $TARGET",
        "git reset --hard no-such-commit",
        "ssh far git reset --hard",
        "git --work-tree=../x reset --hard",
    ],
)
def test_where_git_cannot_tell_the_words_decide(work, form):
    assert "rule hard-reset" in refusal(work, form)


def test_an_untracked_file_that_a_reset_would_overwrite_counts(work, succeeds):
    assert succeeds("git rm -q a.py && git commit -qm two && git push -q && echo mine > a.py", work)
    assert "rule hard-reset" in refusal(work, "git reset --hard HEAD~1")


def test_a_clone_inside_the_project_may_go_until_it_has_work_of_its_own(work, succeeds):
    assert succeeds("git clone -qb main ../remote clone", work)
    assert refusal(work, "rm -rf clone/.git") == refusal(work, "rm -rf clone") == ""
    assert succeeds("git -C clone commit -qm mine --allow-empty", work)
    assert "rule repository-delete" in refusal(work, "rm -rf clone")


def test_claude_codes_own_tool_may_discard_only_an_empty_worktree(work, succeeds):
    assert succeeds("git worktree add -q ../tree", work)
    leave = {"action": "remove", "discard_changes": True, "workdir": str(work.parent / "tree")}
    assert refusal(work, None, "ExitWorktree", **leave) == ""
    assert succeeds("git -C ../tree commit -qm mine --allow-empty", work)
    assert "keep the worktree" in refusal(work, None, "ExitWorktree", **leave)


def test_the_advice_of_a_refusal_can_be_chained(work, succeeds):
    assert succeeds("git commit -qm unpushed --allow-empty && echo work > a.py", work)
    reset = "git reset --hard origin/main"
    assert refusal(work, f"git stash push -u && git branch backup && {reset}") == ""
    for chain in ("git stash &&", "git branch backup &&", "git stash; git branch backup;"):
        assert "rule hard-reset" in refusal(work, f"{chain} {reset}")


def test_a_loop_and_a_folder_of_worktrees_are_seen_through(work, succeeds):
    assert succeeds("git worktree add -q trees/x && echo work | tee trees/x/a.py src/b.py", work)
    assert "rule repository-delete" in refusal(work, "rm -rf trees")
    assert "rule discard-all" in refusal(work, "for d in docs src; do git checkout -- $d; done")


@pytest.mark.parametrize(
    "form",
    [
        "git rebase --onto HEAD~2 HEAD~1",
        "git rebase --onto=origin/main main~1 main",
        "git rebase --onto origin/main HEAD~2",
        "git rebase origin/main",
    ],
)
def test_a_rebase_is_refused_just_when_it_drops_a_commit(work, succeeds, form):
    assert succeeds("for n in x y; do touch $n; git add $n; git commit -qm $n; done", work)
    refused = "rule branch-overwrite" in refusal(work, form)
    assert refusal(work, f"git branch backup && {form}") == ""
    assert succeeds(form, work)
    assert refused != (work / "x").exists()
