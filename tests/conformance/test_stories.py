"""The stories of tests/ascii, in every agent host."""

import json
import re
from pathlib import Path

import pytest

from support.script import DONE, use
from support.workbench import Project

pytestmark = pytest.mark.in_any_process
STORIES = json.loads((Path(__file__).parents[1] / "ascii" / "stories.json").read_bytes())
EVERYWHERE = [s for s in STORIES if not s["options"] and not any("result" in t for t in s["steps"])]
# Starting an agent host is slow, so stories share a run unless one's text would be seen by another.
RUNS = {
    "first": [s for s in EVERYWHERE if s["id"] not in ("test-then-source", "move-a-file")],
    "second": [s for s in EVERYWHERE if s["id"] in ("test-then-source", "move-a-file")],
}


def steps_of(story):
    """Each call, in the story's own folder, and what its result must show."""
    folder, shown = story["id"], ""
    for step in story["steps"]:
        arguments = {key: value.replace("$shown", shown) for key, value in step["input"].items()}
        if "path" in arguments:
            shown = story["files"].get(arguments["path"], "")
            arguments["path"] = f"{folder}/{arguments['path']}"
        else:
            shown = story["files"].get(arguments["command"].removeprefix("cat "), "")
            # A subshell would hide the report, and Claude Code keeps the folder from call to call.
            arguments["command"] = f"cd $ROOT/{folder} && PATH=bin:$PATH {arguments['command']}"
        yield step["tool"], arguments, step.get("shows", "") or shown * (step["tool"] == "read")


def play_stories(play, project, stories, options=None):
    script, expected = [], []
    for story in stories:
        for name, text in story["files"].items():
            project.put(f"{story['id']}/{name}", text)
        (project.root / story["id"]).mkdir(exist_ok=True)
        for tool, arguments, shows in steps_of(story):
            if tool == "shell":
                arguments["command"] = arguments["command"].replace("$ROOT", str(project.root))
            script.append(use(tool, **arguments))
            expected.append(shows)
            if tool == "shell":
                script.append(use("shell", command=f"cd {project.root}"))
                expected.append("")
    project.run("chmod -R +x */bin")

    results = play(options, [*script, DONE]).results

    for result, shows in zip(results, expected, strict=True):
        assert all(line in result for line in re.findall(".+", shows)), (shows, result)
    for story in stories:
        for name, accepted in story.get("accept", {}).items():
            assert project[f"{story['id']}/{name}"] in accepted, story["id"]
        if "passes" in story:
            done = project.run(f"cd {story['id']} && {story['passes']}")
            assert done.returncode == 0, (story["id"], done.stdout)


@pytest.mark.parametrize("run", RUNS)
def test_stories_end_well_under_the_defaults(play, driver, make_host, run):
    # Claude Code rejects an edit that does not match before any hook can mend it.
    stories = [s for s in RUNS[run] if "reads" in driver.can or s["id"] != "own-write-then-edit"]
    play_stories(play, Project(make_host()), stories)


@pytest.mark.needs("reads")
def test_reads_are_rewritten_on_request_and_an_edit_still_lands(play, make_host):
    (story,) = (story for story in STORIES if story["id"] == "reads-on-request")
    play_stories(play, Project(make_host()), [story], story["options"])
