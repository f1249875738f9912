"""The example in each hookspec is a plugin that works."""

import inspect
import json
import logging
import textwrap
import types
from datetime import date
from pathlib import Path

import pytest

import plainhook
from plainhook import FileChange, Host, hookspecs
from plainhook.adapters.kit.process import HOOKS

SPECS = {name: spec for name, spec in vars(hookspecs).items() if hasattr(spec, "plainhook_spec")}
EVENTS = Path(__file__).with_name("events")


@pytest.mark.parametrize("name", SPECS)
def test_the_example_runs(name, tmp_path, caplog):
    (tmp_path / "SKILL.md").touch()
    example = types.ModuleType("example")
    vars(example).update({each: getattr(plainhook, each) for each in plainhook.__all__})
    vars(example).update(Path=Path, date=date, log=logging.getLogger("example"), WORD_LIST=tmp_path)
    example.__file__ = tmp_path / "example.py"
    text = inspect.getdoc(SPECS[name])
    exec(textwrap.dedent(text[text.index("    @hookimpl") :]), vars(example))

    class KeepsContext:
        def __init__(self, context):
            example.context = context

    with Host(root=tmp_path, plugins=[example, KeepsContext]) as host:
        for hook in HOOKS:
            recorded = next(EVENTS.glob(f"{hook}*.json"), None)
            host.dispatch(hook, json.loads(recorded.read_bytes()) if recorded else {})
        for path in ("AUTHORS", "a.snap", "a.rtf"):
            host.review(FileChange(path, "", "caf\N{LATIN SMALL LETTER E WITH ACUTE} \u2014 bar"))
        example.context.review_reply("Poem: a \u2014 b", "display", [(0, 11)])
        _ = host.catalog, host.views, host.sprite(), host.diagnose(), host.read_view(Path("a.po"))

    assert hasattr(example, name)
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []
