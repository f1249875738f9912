"""What `task_run` will not start."""

import pytest

from plainhook import OptionsError


@pytest.fixture
def attempt(make_session):
    """Gives the error of a call whose shell permission is denied, and the questions asked."""
    asked = []

    def permission(request):
        asked.append((request.action, *request.resources))
        return request.action != "shell"

    session = make_session({"safety": True}, permission)

    def run(command, **arguments):
        result = session.call("run", command=command, description="a job", **arguments)
        assert result.is_error
        assert session.call("status").text == "No background tasks."
        return result.text, asked

    return run


def test_an_interactive_command_is_refused(attempt):
    commands = [
        *("vim a.txt", "cd x && vim", "sudo /usr/bin/nano f", "sh -c 'emacs f'", "top"),
        *("python", "python3.12 -i", "bash", "env A=1 node", "git rebase -i HEAD~3"),
        *("git -C x rebase --interactive main", "git add -p", "git add -i"),
        *("tmux ls; sudo vim a.txt", "ls | xargs wc; sudo python"),
    ]

    assert [each for each in commands if "is interactive" not in attempt(each)[0]] == []
    assert not attempt("vim")[1]


def test_a_lookalike_is_not(attempt):
    commands = [
        *("git commit --amend --no-edit", "git commit -m 'use vim'", "echo python", "top -bn1"),
        *("python app.py", "python -V", "echo 1 | python", "python <<E\n1\nE", "bash < run.sh"),
        *("command -v vim", "vim --version", "nvim --headless +q", "git stash show -p"),
        *("GIT_SEQUENCE_EDITOR=true git rebase -i main", "git log -p", "xargs -a list node"),
        *("tmux new -d vim", "tmux new -d 'sudo vim a.txt'", "xargs -a list env node"),
    ]

    assert [each for each in commands if attempt(each)[0] != "Permission denied: shell"] == []


@pytest.mark.parametrize(
    ("command", "resources"),
    [
        ("cd a && A=1 make > f 2>&1 | cat; id $(date)", "A=1 make > f 2>&1,cat,id $(date),date"),
        ("X=1; export Y=2; env ls; sh -c 'ls -l'", "env ls,sh -c 'ls -l'"),
        ("(ls; pwd) > g", "ls,> g,pwd"),
        ("cd a > f; cd $WHERE", "cd a > f,cd $WHERE"),
        ("X=1", "X=1"),
    ],
)
def test_permission_is_asked_command_by_command(attempt, command, resources):
    assert attempt(command)[1] == [("shell", *resources.split(","))]


def test_text_that_is_not_understood_is_also_asked_for_whole(attempt):
    ((_, *resources),) = attempt("ls; if (( ")[1]

    assert "ls; if (( " in resources


@pytest.mark.parametrize(
    ("command", "cwd"), [("ls", ".."), ("cd .. && ls", "."), ("ls", "link"), ("cd link; ls", ".")]
)
def test_a_directory_outside_the_project_is_asked_for_first(attempt, tmp_path, command, cwd):
    (tmp_path / "link").symlink_to("..")

    _, asked = attempt(command, cwd=cwd)

    assert asked == [("external_directory", f"{tmp_path.parent}/*"), ("shell", "ls")]


def test_safety_judges_a_task_before_anyone_is_asked(attempt):
    text, asked = attempt("make && git reset --hard")

    assert "Refused by the safety rule" in text
    assert not asked


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"command": " \n"}, "empty"),
        ({"command": "x" * 100_001}, "too long"),
        ({"command": "echo a\0b"}, "null byte"),
        ({"cwd": "missing"}, "no directory 'missing'"),
        ({"cwd": "a\0b"}, "no directory"),
        ({"timeout": -1}, "timeout"),
        ({"workdir": "sub"}, "'workdir' was unexpected"),
    ],
)
def test_bad_arguments_get_a_clear_error_and_leave_no_record(session, arguments, message):
    result = session.call("run", **{"command": "true", "description": "a job", **arguments})

    assert result.is_error
    assert message in result.text
    assert session.call("status").text == "No background tasks."


@pytest.mark.parametrize("tool", ["status", "output", "kill"])
def test_an_unknown_id_is_an_error(session, tool):
    result = session.call(tool, id="../other")

    assert result.is_error
    assert "no task '../other'" in result.text


def test_nothing_runs_that_cannot_be_recorded(make_session, home, tmp_path):
    (home / "state").write_text("a file in the way")

    result = make_session().call("run", command="touch ran", description="a job")

    assert result.is_error
    assert str(home / "state") in result.text
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("key", ["maxTasks", "stallThresholdMs", "stallCheckIntervalMs"])
def test_an_amount_must_be_positive(make_session, key):
    with pytest.raises(OptionsError, match=key):
        make_session(**{key: 0})
