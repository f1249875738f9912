"""Conformance cases that share a session, because a real program takes seconds to start.

A case is a generator function. It puts files in a folder of its own, yields the model's replies
once, and is resumed with a `Played` after the session has ended:

    def a_write_is_substituted(folder):
        played = yield [use("write", path="a.md", content="a \N{RIGHTWARDS ARROW} b")]
        assert folder["a.md"] == "a -> b"

Paths and commands are relative to that folder. The `seen` plugin remembers the whole session, so
no two cases may have the same words around a non-ASCII character.
"""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import pytest

from support.script import Reply
from support.workbench import Folder

LAST_REPLY = Reply("That is all \N{EM DASH} goodbye.")
"""What the model says to end each session."""


@dataclass(frozen=True, eq=False)
class Setup:
    """What the cases of one session have in common."""

    name: str
    options: dict
    patches: bool = False
    """Whether the model writes with `patch`, which most hosts offer instead of `write`."""


@dataclass(frozen=True)
class Case:
    name: str
    steps: Callable
    setup: Setup
    needs: frozenset
    overwrites: bool = False
    """Whether the model writes a file that exists."""


@dataclass
class Played:
    """One case's part of a session."""

    answers: list
    """For each reply, what the model was told next: a tool's result and any message after it."""
    requests: list
    """For each reply, the request that followed it."""
    output: str
    """What the user was shown of the model's text, which ends with `LAST_REPLY`."""


def parameters(drivers, cases):
    """Each driver with each case, marked so that pytest-xdist keeps a session in one process."""
    for driver in drivers:
        for case in cases:
            marks = driver.marks(case.needs)
            if case.setup.patches and not driver.patches:
                marks.append(pytest.mark.skip(reason=f"{driver.name} has no patch tool"))
            if case.overwrites and not driver.overwrites:
                marks.append(pytest.mark.skip(reason=f"{driver.name} cannot overwrite a file"))
            if driver.program:
                marks.append(pytest.mark.xdist_group(f"{driver.name}-{case.setup.name}"))
            yield pytest.param(driver, case, id=f"{driver.name}-{case.name}", marks=marks)


class Sessions:
    """Plays a session when the first of its cases is checked, with all those among `items`."""

    def __init__(self, items, make_folder):
        runnable = [item for item in items if not item.get_closest_marker("skip")]
        given = [item.callspec.params for item in runnable if hasattr(item, "callspec")]
        self._selected = [
            (each["driver"], each["case"]) for each in given if isinstance(each.get("case"), Case)
        ]
        self._make_folder = make_folder
        self._sessions = {}

    def check(self, driver, case):
        """Run the assertions of `case`. A framework starts at once, so there it plays alone."""
        together = [c for d, c in self._selected if d is driver and c.setup is case.setup]
        cases = tuple(together) if driver.program else (case,)
        key = driver.name, cases
        if key not in self._sessions:
            self._sessions[key] = _Session(driver, cases, self._make_folder("project"))
        self._sessions[key].check(case)


class _Session:
    def __init__(self, driver, cases, root):
        self._paused, self._failure = {}, None
        try:
            self._outcome = self._play(driver, cases, root.resolve())
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as failure:
            self._failure = failure  # Each case reports it, and none starts the program again.

    def _play(self, driver, cases, root):
        Folder(root).run("git init -q")
        script = []
        for case in cases:
            folder = root / case.name
            folder.mkdir()
            steps = case.steps(Folder(folder))
            replies = [_moved_into(folder, reply) for reply in next(steps)]
            self._paused[case] = steps, len(script), len(replies)
            script += replies
        return driver.run(cases[0].setup.options, [*script, LAST_REPLY], root=root)

    def check(self, case):
        if self._failure:
            raise self._failure
        steps, start, count = self._paused[case]
        requests = self._outcome.requests[start : start + count + 1]
        assert len(requests) == count + 1, f"the session ended early: {self._outcome.output}"
        answers = [
            "\n".join(after.results[len(before.results) :] + after.user[len(before.user) :])
            for before, after in pairwise(requests)
        ]
        with pytest.raises(StopIteration):
            steps.send(Played(answers, requests[1:], self._outcome.output))


def _moved_into(folder, reply):
    """`reply`, with the paths and the command of its call pointed at a folder of the project."""
    arguments = dict(reply.arguments)
    if "path" in arguments:
        arguments["path"] = f"{folder.name}/{arguments['path']}"
    if "paths" in arguments:
        arguments["paths"] = [f"{folder.name}/{path}" for path in arguments["paths"]]
    if "patchText" in arguments:
        heading = r"(?m)^\*\*\* \w+ File: "
        arguments["patchText"] = re.sub(heading, rf"\g<0>{folder.name}/", arguments["patchText"])
    if "command" in arguments:
        arguments["command"] = f"cd {shlex.quote(str(folder))} && {arguments['command']}"
    return replace(reply, arguments=arguments)
