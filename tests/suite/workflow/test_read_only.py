import asyncio

import pytest

from plainhook import AgentHost, Refused, Tool, hookimpl
from support import IDS

READS = r"""
git diff --merge-base main -- 'src/*.py'
git --no-pager -C web log --oneline -5 @{u}..HEAD
git status --short && git diff HEAD~1 --stat; git branch --show-current
git show HEAD:a.py | sed -n '10,$p' | head -20
git log -S'rm -rf' --format='%h %s' 2>&1 | cut -d' ' -f1 | sort -rn | uniq -c
git ls-files --others --exclude-standard
git grep -n --only-matching -e a --or -e b
git log -SOrder
git stash list && git remote -v && git tag && git tag -l "v1.*" && git worktree list
git config --get user.name; git describe --tags; git reflog
rg ok *.py src/*
git blame -L 1,9 a.py
cd src && ls -la *.py 2>/dev/null || echo none
grep -rn "end$" src/*.py
grep -E '^(a|b)$' --include=*.py -r .
rg -n --pretty "a > b$" -g '*.ts'
find . -name '*.py' -o -type d -print
cat a.py<NL>wc -l "b c.py"<NL>
"""
OTHERS = r"""
touch a
echo x > a
echo x >> a
echo x >& a
cat a 2> b
> a
cat a | tee b
cat <<E > a<NL>x<NL>E
ls; rm a
ls<NL>rm a
ls & rm a
echo $(rm a)
echo "`rm a`"
echo "'$(rm a)'"
cat <(rm a)
echo ${PATH:=.}
for PATH in .; do ls; done
[[ 'a[$(rm b)]' -eq 1 ]]
(ls) > a
ls() { cat a; }
./ls
PAGER=rm git log
env ls
sh -c ls
ls | xargs rm
python -c pass
pytest
sed -i s/a/b/ a
sed -n 1p a -i
sed -n '1w b' a
sort -ro a a
sort --out=a a
sort *
uniq a b
find . -delete
find . -fprint a
find . -exec ls {} +
rg --pre rm a
git commit -m x
git checkout a
git stash
git branch new
git tag v1
git tag -l -d v1
git remote add a b
git stash list --output=a
git config a.b c
git reflog expire
rg ok *
git branch -d old
git -c core.pager=rm log
git diff --output=a
git log --outp a
git diff --{output,stat}=a
git grep -nOrm a
git grep --open-files-in-pager=rm a
git
echo "unfinished
"""


def commands(table):
    return [line.replace("<NL>", "\n") for line in table.strip().splitlines()]


class Tools:
    @hookimpl
    def register_tools(self):
        return [
            Tool(effect + "_it", "A tool.", {"type": "object"}, lambda call: "ran", effect=effect)
            for effect in ("read", "write", "command")
        ]


@pytest.fixture
def host(make_host):
    return make_host({"workflow": True, "toolNames": {"write_it": "look"}}, plugins=[Tools])


def refusal(host, tool, caller="security-auditor", **arguments):
    try:
        host.dispatch("execute.before", {**IDS, "agent": caller, "tool": tool, "input": arguments})
    except Refused as refused:
        return str(refused)
    return ""


def test_reading_commands_pass(host):
    assert [each for each in commands(READS) if refusal(host, "shell", command=each)] == []


def test_no_other_command_does(host):
    assert [each for each in commands(OTHERS) if not refusal(host, "shell", command=each)] == []


def test_a_refusal_names_the_command_at_fault_and_those_that_pass(host):
    assert "cannot run 'rm a'. Use cat, cd," in refusal(host, "shell", command="ls && rm a")


def test_only_tools_that_are_known_to_read_pass(host):
    for tool in ("write", "edit", "patch", "execute", "ast_grep_apply", "task_run", "some_mcp"):
        assert f"read-only, so it cannot use {tool}" in refusal(host, tool, command="ls")
    for tool in ("read", "grep", "glob", "skill", "webfetch"):
        assert not refusal(host, tool)


def test_a_plugins_tool_is_judged_by_its_effect_under_any_name(host):
    def ran(tool):
        return asyncio.run(host.call_tool(tool, {}, agent="doubt-reviewer")).text == "ran"

    assert (ran("read_it"), ran("look"), ran("command_it")) == (True, False, False)


def test_it_may_look_at_tasks_and_schedules_but_not_change_them(make_host):
    host = make_host({"workflow": True, "tasks": True, "sched": True})
    passing = {tool.name for tool in host.tools if not refusal(host, tool.name)}

    assert passing == {"task_status", "task_output", "schedule_list"}


def test_it_delegates_only_to_its_like(host):
    assert not refusal(host, "subagent", agent="codebase-researcher")
    for other in ("craftsman", "general", "explore", None):
        assert "may delegate only to: codebase-researcher" in refusal(host, "subagent", agent=other)


@pytest.mark.parametrize("caller", ["build", "craftsman", "doc-writer", ""])
def test_other_agents_are_left_alone(host, caller):
    assert not refusal(host, "shell", caller, command="touch a")


def test_where_ours_are_not_registered_an_agent_of_that_name_is_the_users(make_host):
    elsewhere = make_host({"workflow": True}, agent_host=AgentHost("claude"))
    for host in (elsewhere, make_host({"workflow": {"subagents": False}})):
        assert not refusal(host, "shell", "test-engineer", command="touch a")
