"""Background tasks in real OpenCode."""

import json

import psutil

from support.rig import both_versions, wait_for

RECORDER = """import fs from "node:fs"
export default { id: "recorder", async setup(ctx) {
  const file = `${ctx.location.directory}/asked`
  await ctx.permission.hook("evaluate", ({ action, resources }) =>
    fs.appendFileSync(file, JSON.stringify([action, resources]) + "\\n"))
} }"""


def task_run(command):
    return {"tools": [("task_run", {"command": command, "description": "a job"})]}


@both_versions
def test_a_task_ends_and_wakes_an_idle_session_under_the_same_agent(shared_opencode):
    rig = shared_opencode(
        [task_run("until [ -e go ]; do sleep 0.05; done; echo built; exit 2")],
        options={"tasks": True},
        config={"agents": {"pirate": {"mode": "primary", "system": "You are a pirate."}}},
    )
    rig.say(agent="pirate")
    assert len(rig.requests) == 2
    assert "You will get a message" in rig.tool_results()[0]

    (rig.project / "go").touch()

    wait_for(lambda: len(rig.requests) == 3)
    system, *_, notice = rig.requests[-1]["messages"]
    assert "You are a pirate." in system["content"]
    assert str(rig.requests[-1]["messages"]).count("The agent can now run shell commands") == 1
    assert notice["role"] == "user"
    assert notice["content"].endswith("[exited 2] a job\nThe end of its output:\nbuilt")


@both_versions
def test_shell_rules_and_safety_apply_and_the_end_of_a_run_ends_its_tasks(opencode):
    compound = "cd sub && A=1 echo a > f 2>&1 | cat; export B=$(date); cd ../../home; sh -c 'pwd'"
    rig = opencode(
        [
            {"tools": [("shell", {"command": compound})]},
            task_run(compound),
            task_run("echo a && touch forbidden"),
            task_run("git reset --hard"),
            task_run("echo $$ > pid; exec sleep 600"),
            lambda _: wait_for((rig.project / "pid").exists) and {"text": "done"},
        ],
        options={"tasks": True, "safety": True},
        files={"sub/a": "", ".opencode/plugins/recorder.js": RECORDER},
        config={"permissions": [{"action": "shell", "resource": "touch *", "effect": "deny"}]},
    )

    done = rig.run("go", "--auto")

    assert done.returncode == 0
    assert "[killed] a job (the agent host closed)" in done.stderr

    _, _, denied, unsafe, started = rig.tool_results()
    assert "Permission denied: shell" in denied
    assert not (rig.project / "forbidden").exists()
    assert "Refused by the safety rule" in unsafe
    assert started.startswith("Started task t-")
    assert "This run exits when you end your turn" in started
    if rig.version == 2:  # V1 has no hook that sees every check.
        asked = [json.loads(line) for line in (rig.project / "asked").read_text().splitlines()]
        own, ours = [resources for action, resources in asked if action == "shell"][:2]
        assert ours == own
        assert ["external_directory", [f"{rig.home}/*"]] in asked
    wait_for(lambda: not psutil.pid_exists(int((rig.project / "pid").read_text())))
