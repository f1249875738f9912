"""`plainhook schedules`, and the import of overclock's."""

import json
import time

import pytest

from support.rig import wait_for

ENTRY = {
    "id": "s-0a1b2c",
    "spec": "5m",
    "prompt": "check \N{SNOWMAN}",
    "target": "current",
    "sessionID": "s1",
    "createdAt": "2026-01-01T00:00:00.000Z",
}


def test_imported_schedules_stay_paused_until_resumed(clock, start, command, leave, caplog):
    clock.now = time.time_ns() / 1e9  # The command runs on the real clock.
    file = leave([ENTRY])
    before = file.read_bytes()
    sched = start()
    assert "plainhook schedules resume" in caplog.text
    clock.now += 3600
    assert not sched.settle() and not sched.agent_host.loaded
    clock.now -= 3600
    assert command().stdout == "s-0a1b2c [5m] -> current (paused) :: check \N{SNOWMAN}\n"

    assert command("resume", "s-0a1b2c").stdout.startswith("Resumed s-0a1b2c [5m]")
    wait_for(lambda: sched.agent_host.loaded)
    clock.now += 3600
    assert len(sched.settle()) == 1

    assert command("delete", "s-0a1b2c").stdout == "Deleted s-0a1b2c.\n"
    assert start().stored == []
    assert file.read_bytes() == before


def test_the_command_shows_all_of_a_prompt_and_no_terminal_codes(command, leave, tmp_path):
    prompt = "harmless " * 20 + "\x1b[2K\rhidden \N{RIGHT-TO-LEFT OVERRIDE}end"
    entries = [{"id": "\x1b[8m", "spec": "5m", "prompt": prompt, "target": "new-session"}]
    leave(json.dumps(entries, indent=2).replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / ".git").mkdir()
    (inner := tmp_path / "src").mkdir()

    shown = command(cwd=inner).stdout

    assert shown.endswith("\\x1b[2K hidden \\u202eend\n") and "\x1b" not in shown
    (listed,) = json.loads(command("--json").stdout)
    assert (listed["prompt"], listed["paused"], listed["nextRun"]) == (prompt, True, None)


def test_a_bad_entry_is_named_and_the_others_are_imported(start, leave, caplog):
    faults = [{"spec": "obey me"}, {"prompt": None}, {"target": "all"}, {"prompt": "\ud800"}]
    leave([7, *(ENTRY | fault for fault in faults), ENTRY, ENTRY])

    first, second = start().stored

    assert "obey me" not in caplog.text
    assert first.id == ENTRY["id"] != second.id
    assert [f"number {n} was not" in caplog.text for n in range(1, 8)] == [True] * 5 + [False] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'[{"id": ', "Expecting value"),
        (b"{}", "not a list"),
        (b"[" * 100_000, "recursion"),
        (b" " * 11_000_000, "over 10 MiB"),
        ([ENTRY] * 51, "more than 50"),
    ],
    ids=["cut", "table", "deep", "large", "many"],
)
def test_a_bad_file_is_reported_and_imported_once_mended(start, leave, caplog, content, cause):
    leave(content)
    assert start().stored == []
    assert cause in caplog.text and "schedules.json was not imported" in caplog.text

    leave([ENTRY])

    assert len(start().stored) == 1


def test_deleting_drops_a_waiting_prompt_and_an_unknown_id_is_an_error(clock, start, command):
    sched = start(wakes=False)
    made = sched.create("1m")
    clock.now += 60
    sched.event("started")
    assert sched.host.sessions.waiting(f"sched:{made}")

    assert command("delete", made).returncode == 0

    assert sched.host.sessions.collect("s1", idle=True) == []
    missing = command("resume", made)
    assert missing.returncode == 2 and "there is no schedule" in missing.stderr
