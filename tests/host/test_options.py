from contextlib import suppress
from pathlib import Path
from typing import Literal

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plainhook import Host, OptionsError
from support import plugin

ARROW = "\N{RIGHTWARDS ARROW}"


@attrs.frozen
class Rule:
    name: str
    weight: float = attrs.field(default=1, validator=attrs.validators.gt(0))


class Probe:
    name = "probe"
    seen = None

    @attrs.frozen
    class Options:
        max_lines: int = 3
        mode: Literal["soft", "hard"] = "soft"
        rules: tuple[Rule, ...] = ()
        floor: bool | Rule = False
        labels: dict[str, str] = attrs.field(factory=dict)
        folder: Path | None = None

    def __init__(self, context):
        Probe.seen = context.options


def probed(setting, *others):
    Host(setting, plugins=[Probe, *others]).close()
    return Probe.seen


def test_a_table_becomes_the_plugins_own_class():
    table = {"maxLines": 9, "rules": [{"name": "a"}], "floor": {"name": "b", "weight": 2}}
    expected = Probe.Options(9, "soft", (Rule("a"),), Rule("b", 2), {}, Path("x"))
    assert probed({"probe": {**table, "folder": "x"}}) == expected
    assert probed({"probe": True}) == probed({}) == Probe.Options()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"emoji": False}, "unknown option 'emoji'; the nearest is 'emojis'"),
        ({"stripnonlatin": True}, "the nearest is 'stripNonLatin'"),
        ({"toolName": {}}, "the nearest is 'toolNames'"),
        ({"probe": {"maxLine": 1}}, "'probe.maxLine'; the nearest is 'probe.maxLines'"),
        ({"arrows": {"x": 1}}, "'arrows.x': 'arrows' is only true or false"),
        ({"arrows": "false"}, "'arrows' must be true or false, not 'false'"),
        ({"arrows": 0}, "'arrows' must be true or false, not 0"),
        ({"arrows": None}, "'arrows' must be true or false, not None"),
        ({"probe": []}, "'probe' must be a table"),
        ({"probe": {"maxLines": True}}, "'probe.maxLines' must be a whole number"),
        ({"probe": {"maxLines": "3"}}, "'probe.maxLines' must be a whole number"),
        ({"probe": {"mode": "loud"}}, "must be one of 'soft', 'hard'"),
        ({"probe": {"rules": "abc"}}, "'probe.rules' must be a list"),
        ({"probe": {"rules": [{}]}}, "'probe.rules[0].name' is required"),
        ({"probe": {"rules": [{"name": "a", "weight": 0}]}}, "'probe.rules[0]': 'weight' must be"),
        ({"probe": {"floor": 1}}, "must be true or false or a table"),
        ({"probe": {"labels": {"a": 1}}}, "'probe.labels.a' must be a string"),
        (["arrows"], "options must be a table"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(OptionsError) as caught:
        probed(options)
    assert message in str(caught.value)


def test_an_explicit_key_beats_a_preset():
    preset = plugin("calm", defaults={"arrows": False, "probe": {"maxLines": 5, "mode": "hard"}})
    assert Host(plugins=[preset, Probe]).rewrite(ARROW) == ARROW
    assert Host({"arrows": True}, plugins=[preset, Probe]).rewrite(ARROW) == "->"
    assert Host({"calm": False}, plugins=[preset, Probe]).rewrite(ARROW) == "->"
    assert probed({"probe": {"maxLines": 7}}, preset) == Probe.Options(7, "hard")
    assert probed({"probe": True}, preset) == Probe.Options(5, "hard")


def test_a_preset_may_switch_on_another():
    host = Host(plugins=[plugin("mine", defaults={"blind": True})])
    assert "syntax" not in [each.name for each in host.plugins]


def test_a_host_reads_no_config_file(tmp_path):
    (tmp_path / "plainhook.toml").write_text("arrows = false\n")
    assert Host(root=tmp_path).rewrite(ARROW) == "->"


KEYS = st.sampled_from(["maxLines", "mode", "rules", "floor", "labels", "folder", "name", "", "x"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@settings(max_examples=80)
@given(VALUES)
def test_any_json_is_either_accepted_or_an_options_error(value):
    Probe.seen = None
    with suppress(OptionsError):
        probed({"probe": value})
        assert value is False or isinstance(Probe.seen, Probe.Options)
