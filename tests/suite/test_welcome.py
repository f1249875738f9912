"""The user is told once what the agent can now do."""

from plainhook import AgentHost


def test_the_first_run_speaks_for_every_module_and_later_runs_are_silent(make_host, caplog):
    options = {"tasks": True, "sched": True, "usage": True}

    make_host(options)
    make_host(options)

    (message,) = caplog.messages
    assert all(f"`plainhook {name}`" in message for name in ("tasks", "schedules", "usage"))


def test_a_module_that_is_switched_on_later_is_news_too(make_host, caplog):
    make_host({"usage": True})
    make_host({"usage": True, "tasks": True})

    assert ["shell commands" in message for message in caplog.messages] == [False, True]
    assert "usage" not in caplog.messages[1]


def test_each_project_has_a_first_run_and_a_command_is_not_it(make_host, tmp_path, caplog):
    make_host({"tasks": True}, agent_host=AgentHost("command", lasting=False))
    assert not caplog.messages

    make_host({"tasks": True})
    make_host({"tasks": True}, root=tmp_path / "other")
    assert len(caplog.messages) == 2
