"""When gates run, what they are given, and who hears of the outcome."""

import asyncio
import gc
import time
from pathlib import Path

import psutil
import pytest

from support.rig import wait_for

FAILED = '[guard "check" failed (exit 1)]'
WHOLE_OUTPUT = "\n[the whole output is in "
SHOW = "cat a.txt; ! grep -q bad a.txt"
COUNT = "echo >> runs; false"
either_lifetime = pytest.mark.parametrize("lasting", [True, False], ids=["worker", "process"])


def runs(at):
    return len((at.root / "runs").read_text()) if (at.root / "runs").exists() else 0


def working(at):
    """Timers leave a busy session alone."""
    at.event("started")
    return at


@either_lifetime
def test_a_gate_runs_once_at_the_end_of_a_turn_that_wrote(desk, lasting):
    at = working(desk(COUNT, lasting=lasting, debounceMs=50))
    at.ran("read", path="a.txt")
    at.fire("execute.after", tool="edit", input={"path": "a"}, status="error", error={})
    assert at.idle() == []

    assert [at.write(name) for name in "abc"] == ["Done."] * 3
    assert runs(at) == 0
    (report,) = at.idle()

    assert report.startswith(FAILED)
    assert (at.idle(), runs(at)) == ([], 1)


@either_lifetime
def test_a_failure_is_told_once_until_the_gate_has_passed(desk, lasting, caplog):
    at = working(desk(SHOW, lasting=lasting))

    def reports(content):
        at.write("a.txt", content)
        return len(at.idle())

    assert [reports(t) for t in ("bad in 0.31s", "bad in 1.20s", "good", "bad")] == [1, 0, 0, 1]
    assert ["seen this failure" in line for line in caplog.messages] == [True]


@either_lifetime
@pytest.mark.parametrize(("guard", "most"), [({}, 3), ({"maxRounds": 1}, 1), ({"maxRounds": 0}, 0)])
def test_repair_rounds_are_bounded_in_each_turn(desk, lasting, guard, most, caplog):
    at = working(desk(SHOW, guard=guard, lasting=lasting))
    for turn in "ab":
        rounds = 0
        while at.write("a.txt", f"bad {turn} {rounds}") and at.idle() and rounds < 9:
            rounds += 1
        assert rounds == most
    assert ["maxRounds" in line for line in caplog.messages] == [True, True]


def test_the_users_next_prompt_renews_the_rounds_after_an_abort_that_went_unreported(desk):
    at = desk(SHOW, guard={"maxRounds": 1}, lasting=False)
    for turn in "ab":
        working(at).write("a.txt", f"bad {turn}")
        assert len(at.idle()) == 1


@either_lifetime
def test_each_session_answers_for_its_own_files(desk, lasting):
    at = desk('echo "$GUARD_FILE"; false', lasting=lasting, debounceMs=60_000)
    for path, session in (("a", "ses_1"), ("b", "ses_2"), ("c", "ses_1")):
        at.write(path, session=session)

    assert at.idle("ses_3") == []
    assert at.idle("ses_2")[0].startswith(f"{FAILED}\nb\n\n")
    assert at.idle("ses_1")[0].startswith(f"{FAILED}\na\nc\n\n")


def test_a_file_is_checked_until_it_passes_or_is_gone(desk):
    at = working(desk('! grep -H bad "$GUARD_FILE"'))
    at.write("a", "bad")
    at.write("b", "bad")
    at.idle()
    (at.root / "b").unlink()
    at.write("c", "good")

    assert at.idle()[0].startswith(f"{FAILED}\na:bad\n\n")


def test_the_failures_of_several_gates_make_one_message(desk):
    hooks = [{"name": run, "tools": ["write"], "run": run} for run in ("exit 2", "true", "exit 3")]
    at = working(desk(guard={"hooks": hooks}))
    at.write("a")

    (report,) = at.idle()

    assert [line for line in report.splitlines() if line.startswith("[")] == [
        '[guard "exit 2" failed (exit 2)]',
        '[guard "exit 3" failed (exit 3)]',
    ]


@either_lifetime
def test_append_mode_reports_in_the_tool_result(desk, lasting):
    at = desk(SHOW, mode="append", lasting=lasting)

    assert at.write("a.txt", "bad \N{EM DASH} one") == f"Done.\n{FAILED}\nbad \N{EM DASH} one"
    assert at.write("b.txt") == f"Done.\n{FAILED} The output is the same as before."
    assert at.write("a.txt", "good") == "Done."
    assert at.idle() == []


@pytest.mark.parametrize("mode", ["inject", "append"])
def test_a_pass_is_announced_only_on_request(desk, mode, caplog):
    for fields in ({"name": "quiet"}, {"onSuccess": "notify"}):
        at = working(desk("true", mode=mode, **fields))
        at.write("a")
        assert at.idle() == []

    assert caplog.messages == ['[guard "check" passed]']


def test_outside_a_turn_a_gate_runs_when_the_edits_pause(desk):
    patient, prompt = desk(COUNT, debounceMs=60_000), desk("false", debounceMs=50)
    patient.write("a", session="ses_2")
    prompt.write("a")

    assert wait_for(prompt.posts)[0].startswith(FAILED)
    assert runs(patient) == 0


def test_a_turn_that_goes_on_hears_after_max_defer(desk):
    at = working(desk("false", maxDeferMs=1))
    at.write("a")

    assert wait_for(at.posts)[0].startswith(FAILED)


def test_with_no_timer_a_later_call_notices_max_defer(desk):
    at = desk("false", maxDeferMs=1, lasting=False)
    at.write("a")
    time.sleep(1.05)
    assert at.posts() == []

    at.ran("read", path="a")

    assert at.posts()[0].startswith(FAILED)


@pytest.mark.parametrize("ending", ["interrupted", "failed"])
def test_after_a_turn_is_cut_short_the_gate_waits_for_the_next(desk, ending):
    at = working(desk(COUNT, debounceMs=50))
    at.write("a")
    at.event(ending)
    time.sleep(0.3)
    assert (at.posts(), runs(at)) == ([], 0)

    assert len(working(at).idle()) == 1


def test_a_timeout_ends_the_whole_process_tree(desk):
    run = "(sleep 100 & echo $!); (trap '' TERM; sleep 100) & echo $!; wait"
    at = desk(run, mode="append", timeoutMs=2000)

    _, headline, *pids = at.write("a").splitlines()

    assert headline == '[guard "check" failed (timed out after 2 s)]'
    assert len(pids) == 2
    for pid in filter(psutil.pid_exists, map(int, pids)):
        assert psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("name", ["$(touch ran).py", "a'; touch ran; '", "two words", "-n"])
def test_a_files_name_stays_text(desk, name):
    at = desk('echo "$GUARD_TOOL"; cat "$GUARD_FILE"; false', mode="append")

    assert at.write(name, "its text") == f"Done.\n{FAILED}\nwrite\nits text"
    assert not (at.root / "ran").exists()


def test_secrets_are_withheld_or_if_allowed_hidden(desk, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "first-value")
    monkeypatch.setenv("NPM_TOKEN", "second-value")
    run = 'echo "<$API_TOKEN> <$NPM_TOKEN> $CI"; false'
    at = desk(run, mode="append", guard={"envAllowlist": ["NPM_TOKEN"]})

    assert at.write("a").endswith("\n<> <[REDACTED]> true")


@pytest.mark.parametrize(
    ("run", "tail"),
    [
        ("seq 100000", "[earlier output is cut]\n" + "\n".join(map(str, range(99961, 100001)))),
        ("head -c 900000 /dev/zero | tr '\\0' x", "[earlier output is cut]\n" + "x" * 4000),
        (r"printf '\033[31mred\033[0m\r\n' >&2", "red"),
        (r"printf 'a\377b'", "a\N{REPLACEMENT CHARACTER}b"),
    ],
    ids=["many lines", "one long line", "colour", "not UTF-8"],
)
def test_the_report_holds_the_end_of_the_output(desk, run, tail):
    report, _, link = desk(f"{run}; false", mode="append").write("a").partition(WHOLE_OUTPUT)
    assert report == f"Done.\n{FAILED}\n{tail}"
    assert bool(link) == ("is cut" in tail)
    assert not link or Path(link.removesuffix("]")).stat().st_size > 100_000


PATCH = "*** Begin Patch\n*** Update File: a.txt\n*** Move to: src/a.py\n@@\n-a\n+b\n*** End Patch"


@pytest.mark.parametrize(
    ("fields", "tool", "arguments", "triggers"),
    [
        ({"pathFilter": "**/*.py"}, "write", {"path": "a.py"}, True),
        ({"pathFilter": "**/*.py"}, "write", {"path": "a.pyc"}, False),
        ({"pathFilter": "*.{ts,tsx}"}, "edit", {"path": ".web/a.tsx"}, True),
        ({"pathFilter": "./src/**"}, "edit", {"path": "ROOT/lib/../src/a"}, True),
        ({"pathFilter": "ROOT/src/**"}, "edit", {"path": "src/a"}, True),
        ({"pathFilter": "src/**"}, "edit", {"path": "lib/src/a"}, False),
        ({"pathFilter": "src/"}, "edit", {"path": "src/lib/a"}, True),
        ({"pathFilter": "."}, "edit", {"path": "src/a"}, True),
        ({"pathFilter": "**/*.@(c|h)"}, "edit", {"path": "src/A.C"}, True),
        ({"pathFilter": "!*.md"}, "edit", {"path": "docs/a.py"}, True),
        ({"pathFilter": "!*.md"}, "edit", {"path": "docs/a.md"}, False),
        ({"pathFilter": "**/*.py"}, "patch", {"patchText": PATCH}, True),
        ({"pathFilter": "**/*.rs"}, "patch", {"patchText": PATCH}, False),
        ({"tools": ["edit"]}, "write", {"path": "a"}, False),
        ({"tools": ["Write"]}, "write", {"path": "a"}, True),
        ({"tools": ["bash"]}, "shell", {"command": "make"}, True),
        ({}, "shell", {"command": "make"}, False),
    ],
)
def test_tools_and_path_filter_choose_the_calls(desk, tmp_path, fields, tool, arguments, triggers):
    def rooted(table):
        root = str(tmp_path.resolve())
        return {k: v.replace("ROOT", root) if isinstance(v, str) else v for k, v in table.items()}

    at = desk("false", mode="append", **rooted(fields))

    assert (FAILED in at.ran(tool, **rooted(arguments))) is triggers


def test_a_tool_that_writes_no_file_triggers_nothing(desk):
    at = desk("false", mode="append", others={"sched": True})

    assert at.ran("schedule_delete", id="s-1") == "Done."


def test_applying_a_structural_rewrite_triggers_gates_and_its_preview_does_not(desk):
    at = working(desk('cat "$GUARD_FILE"; false', pathFilter="*.py", others={"ast": True}))
    (at.root / "a.py").write_text("old(1)\n")

    def call(tool, **arguments):
        return asyncio.run(at.host.call_tool(tool, arguments, session_id="ses_1"))

    rules = [{"pattern": "old($A)", "replacement": "new($A)"}]
    preview = call("ast_grep_replace", operations=rules, language="python")
    assert at.idle() == []
    call("ast_grep_apply", planId=preview.metadata["planId"])

    assert at.idle()[0].startswith(f"{FAILED}\nnew(1)\n")


def test_a_timer_cancelled_before_it_starts_leaves_no_warning(desk, recwarn):
    at = desk(COUNT, debounceMs=60_000)

    async def write_and_cancel():
        before = asyncio.all_tasks()
        at.write("a.txt")
        await asyncio.sleep(0)  # The timer now exists, and has yet to take its first step.
        (timer,) = asyncio.all_tasks() - before
        assert timer.cancel()
        await asyncio.wait([timer])

    at.host.spawn(write_and_cancel()).result(30)
    at.host.close()
    gc.collect()
    assert [str(each.message) for each in recwarn if "never awaited" in str(each.message)] == []
