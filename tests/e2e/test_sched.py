"""Schedules in real OpenCode."""

import json

from support.rig import both_versions, wait_for


def schedules(rig, *arguments):
    return rig.sandbox.plainhook("schedules", *arguments)


def fired(rig, prompt):
    return [each for each in rig.requests if each["messages"][-1]["content"].endswith(prompt)]


@both_versions
def test_schedules_outlast_their_worker_and_keep_their_agent(shared_opencode):
    calls = [
        ("schedule_create", {"spec": "5s", "prompt": "look here"}),
        ("schedule_create", {"spec": "*/5 * * * * *", "prompt": "afresh", "target": "new-session"}),
        ("schedule_create", {"spec": "30d", "prompt": "much later"}),
    ]
    config = {"agents": {"pirate": {"mode": "primary", "system": "You are a pirate."}}}
    rig = shared_opencode([{"tools": calls}], options={"sched": True}, config=config)
    session = rig.say(agent="pirate")
    rig.unload()
    before = {each["prompt"]: each for each in json.loads(schedules(rig, "--json"))}
    assert len(before) == 3
    rig.requests.clear()

    rig.say("something else")  # OpenCode loads a directory when it is first used.

    here = wait_for(lambda: fired(rig, "look here"), 60)[0]["messages"]
    fresh = wait_for(lambda: fired(rig, "afresh"), 60)[0]["messages"]
    assert here[-1]["content"] == f"[schedule {before['look here']['id']} fired]\nlook here"
    assert "look here" in json.dumps(rig.stored(session)[-3:])
    assert "assistant" not in [message["role"] for message in fresh]
    assert "pirate" in here[0]["content"] and "pirate" in fresh[0]["content"]
    assert before["much later"] in json.loads(schedules(rig, "--json"))
    assert not fired(rig, "much later")
