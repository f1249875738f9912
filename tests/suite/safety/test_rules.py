"""Which commands are refused. The labels are model-made; doubtful ones face real git."""

import json
import re
import shutil
from pathlib import Path

import pytest

from plainhook import Host, Refused
from support import Agent

HERE = Path(__file__).parent


def labelled():
    for case in json.loads((HERE / "git-commands.json").read_bytes()):
        yield case["command"], case["rule"]
    for line in (HERE / "more-commands.txt").read_text().splitlines()[1:]:
        if heading := re.fullmatch(r"\[([a-z-]+)\]", line):
            rule = None if heading[1] == "harmless" else heading[1]
        else:
            yield line.replace("<NL>", "\n"), rule


CASES = list(labelled())


@pytest.fixture(scope="module")
def refusal(tmp_path_factory):
    def refusal(command):
        try:
            assert Agent(host).before("shell", command=command) == {"command": command}
        except Refused as refused:
            return str(refused)
        return ""

    with Host({"safety": True}, root=tmp_path_factory.mktemp("project")) as host:
        yield refusal


def test_every_destructive_command_is_refused_under_its_rule(refusal):
    missed = [c for c, rule in CASES if rule and f"safety rule {rule}:" not in refusal(c)]
    assert missed == []


def test_no_harmless_command_is_refused(refusal):
    assert [command for command, rule in CASES if not rule and refusal(command)] == []


@pytest.mark.parametrize(
    "around",
    ["cd x &&\n{}\n", "(\n{}\n)", "if true; then\n{}\nfi", "out=$(\n{}\n)", "a | b\nc | d | e\n{}"],
)
def test_the_verdict_does_not_depend_on_what_surrounds_a_command(refusal, around):
    wrong = [c for c, rule in CASES if bool(refusal(around.format(c))) != bool(rule)]
    assert wrong == []


def test_windows_line_ends_change_no_verdict(refusal):
    texts = [(f"{c}\n".replace("\n", "\r\n"), rule) for c, rule in CASES if "\\\n" not in c]
    assert [text for text, rule in texts if bool(refusal(text)) != bool(rule)] == []


def test_every_way_forward_is_itself_allowed(refusal):
    examples = {rule: command for command, rule in reversed(CASES) if rule}
    assert len(examples) == 8
    for command in examples.values():
        ways = re.findall("`(git .*?)`", refusal(command))
        assert ways
        assert [way for way in ways if refusal(way)] == []


SET_UP = """
git init -q --bare ../remote && git init -q -b main && git remote add origin ../remote
mkdir src && echo 1 > a && echo 1 > src/b && git add . && git commit -qm one
git switch -qc old && git commit -qm unmerged --allow-empty && git switch -q main
git commit -qm theirs --allow-empty && git push -qu origin main
git push -q origin old:shared
git commit -q --amend -m ours --allow-empty
echo stashed > a && git stash -q
echo work > a && echo work > src/b && echo new > untracked
"""
ALL_IS_THERE = """
grep -q work a src/b && test -f untracked && git rev-parse old && git stash list | grep . &&
git -C ../remote rev-parse shared && git -C ../remote log main | grep -q theirs
"""
DOUBTFUL = """
push --force-w; push --force-if-includes; push --force --no-force; push -n --no-dry-run -f
push -f --dry; push -f -h; push origin :; push origin -- +main; push --mirror; push origin +:shared
push --prune origin 'refs/heads/*'; push --del origin shared; push -nd origin shared; push -of
reset --h; reset --hard --help; reset -- --hard; reset --keep; reset --merge; reset HEAD --hard
read-tree --reset -u HEAD; read-tree --reset HEAD; checkout-index -af; checkout-index -a
clean --f; clean -fen; clean -f -e -n; clean -e -f; clean -d; clean --dry -f; clean -efoo
-c clean.requireforce=0 clean; -c clean.requireForce clean; -c alias.x=clean x -f
branch -d old; branch old -D; branch --del --forc old; branch -f old old; branch --format -D old
update-ref -d refs/heads/old; update-ref -d refs/stash; stash -q drop; stash drop -h; stash -- drop
checkout --theirs .; checkout -fb new; checkout -f -- a; checkout -f HEAD a; checkout -f HEAD --
checkout -B new; checkout -p .; checkout -bfix; switch -fc new old; switch --force-create new
switch --discard main; restore :/; restore ':(top)'; restore ':/*'; restore ':!untracked'
rm -rf .; rm -r .; rm -rf --cached .; -c remote.origin.mirror push; restore $(git ls-files -m)
restore src/..; restore "$PWD"; restore --stage .; restore . --work --stage; restore -S -s HEAD .
restore src; restore '*'; -C src restore ..; reset --{quiet,hard}; restore {src,.}
reflog expire --all; reflog expire --expire=now --all; reflog expire --expire=now main
"""


def test_a_doubtful_form_is_refused_just_when_real_git_loses_work(refusal, succeeds, tmp_path):
    (tmp_path / "seed/work").mkdir(parents=True)
    assert succeeds(SET_UP + ALL_IS_THERE, tmp_path / "seed/work")
    wrong = []
    for number, form in enumerate(re.split("; |\n", DOUBTFUL.strip())):
        ignore = shutil.ignore_patterns("hooks")
        work = shutil.copytree(tmp_path / "seed", tmp_path / str(number), ignore=ignore) / "work"
        kept = succeeds(f"git {form} || true\n{ALL_IS_THERE}", work)
        if kept == bool(refusal(f"git {form}")):
            wrong.append(form)
    assert wrong == []


OTHER_TREES = """
git init -q ../library && echo 1 > ../library/a && git -C ../library add a
git -C ../library commit -qm one
git init -q && git -c protocol.file.allow=always submodule -q add ../library module
echo 1 > a && git add . && git commit -qm one && git worktree add -q ../tree
echo work > module/a && echo work > ../tree/a
"""


@pytest.mark.parametrize(
    "form",
    [
        *("worktree remove ../tree", "worktree remove -f ../tree", "worktree remove ../tree --f"),
        *("worktree remove -f --no-force ../tree", "worktree add -f ../other", "worktree prune"),
        *("submodule update --init", "submodule update --init --force", "submodule -q update -f"),
        *("submodule deinit module", "submodule deinit -f module", "submodule deinit --all -f"),
        "submodule foreach git add -f a",
    ],
)
def test_the_same_holds_for_work_in_a_submodule_or_another_worktree(
    refusal, succeeds, tmp_path, form
):
    (work := tmp_path / "work").mkdir()
    assert succeeds(OTHER_TREES, work)
    kept = succeeds(f"git {form} || true\ngrep -q work module/a && grep -q work ../tree/a", work)
    assert ("rule discard-all-worktree:" in refusal(f"git {form}")) != kept
