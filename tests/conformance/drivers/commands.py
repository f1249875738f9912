"""Agent hosts that run plainhook as a process: OpenCode V2 and V1, and Claude Code's command."""

import json
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from conformance.drivers import claude
from support.rig import Model, Network, OpenCode, OpenCodeV1, Sandbox
from support.rig.claude import Claude
from support.script import Driver, Outcome, Request


@contextmanager
def sandbox_with(root, *install):
    with (
        tempfile.TemporaryDirectory() as folder,
        Network() as network,
        Sandbox(Path(folder), network) as sandbox,
    ):
        sandbox.project = root
        done = sandbox.run(
            [sys.executable, "-P", "-m", "plainhook", "install", *install], cwd=folder
        )
        assert done.returncode == 0, done.stderr
        yield sandbox


def run_opencode(rig, options, script, *, root):
    turns = [
        {"text": reply.text, "tools": [(reply.tool, reply.arguments)] if reply.tool else []}
        for reply in script
    ]
    with sandbox_with(root, "opencode", "--dir", "plugin") as sandbox:
        model = Model(sandbox.network, turns)
        done = rig(sandbox, model, plugin=sandbox.root / "plugin", options=options).run(timeout=240)
    assert done.returncode == 0, done.stderr
    return Outcome([Request(results=model.tool_results())], done.stdout, Request(), [], [])


def run_claude(options, script, *, root):
    flags = [f"--set={key}={as_toml(value)}" for key, value in (options or {}).items()]
    with sandbox_with(root, "claude", *flags) as sandbox:
        agent = Claude(sandbox, map(claude.turn, script))
        messages = agent.run("--allowedTools", ",".join(claude.BUILT_IN.values()))
    return Outcome([*map(claude.seen, agent.requests)], messages[-1]["result"], Request(), [], [])


def as_toml(value):
    return json.dumps(value, separators=(",", "="))


DRIVERS = [
    Driver("opencode-v2", partial(run_opencode, OpenCode), frozenset({"reads"}), embedded=False),
    Driver("opencode-v1", partial(run_opencode, OpenCodeV1), frozenset({"reads"}), embedded=False),
    Driver("claude-command", run_claude, frozenset(), embedded=False),
]
