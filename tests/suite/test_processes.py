import os
import subprocess
import sys

import psutil
import pytest

from plainhook_suite._shared.processes import MARK, end_tree

SLEEPER = "sh -c 'echo $$; exec sleep 60'"
STUBBORN = "sh -c 'trap \"\" TERM; echo $$; while :; do sleep 1; done'"
DETACH = f"{sys.executable} -Sc 'import os, sys; os.setsid(); os.execvp(\"sh\", sys.argv[1:])'"


def start(script, mark):
    leader = subprocess.Popen(
        script,
        shell=True,
        stdout=subprocess.PIPE,
        start_new_session=True,
        env={**os.environ, MARK: mark},
    )
    with leader.stdout:
        return leader, psutil.Process(int(leader.stdout.readline()))


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(f"{SLEEPER}; true", id="child"),
        pytest.param(f"({SLEEPER} &); sleep 60", id="orphan"),
        pytest.param(f"{DETACH} {SLEEPER} & wait", id="new session"),
        pytest.param(f"{STUBBORN} & wait", id="ignores TERM"),
        pytest.param(f"{DETACH} {STUBBORN} & wait", id="new session and ignores TERM"),
        pytest.param(f"{SLEEPER} &", id="leader has ended"),
    ],
)
def test_the_whole_tree_ends(script):
    leader, child = start(script, "unused")

    end_tree(leader.pid, grace=0.2)

    assert gone(child)
    assert leader.poll() is not None


def test_a_daemon_is_found_by_its_mark_and_a_stranger_is_left(tmp_path):
    leader, daemon = start(f"({DETACH} {SLEEPER} &)", str(tmp_path))
    other, stranger = start(SLEEPER, f"{tmp_path}-other")
    leader.wait()

    end_tree(leader.pid, mark=str(tmp_path), grace=0.2)

    assert (gone(daemon), gone(stranger)) == (True, False)
    end_tree(other.pid)
    other.wait()


def test_a_command_gets_time_to_clean_up_and_keeps_its_exit_status():
    leader, _ = start("trap 'sleep 0.1; exit 7' TERM; echo $$; while :; do sleep 0.05; done", "x")

    end_tree(leader.pid)

    assert leader.wait() == 7
