"""Under the scope `all`, results keep their JSON and show no file text that cannot be put back."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plainhook import AgentHost, Host, RewritePass
from plainhook_ascii.output.results import NOTICE
from support import EVERY_RESULT, Agent, plugin

words = st.text('a-">\\\n\u2014\u2013\u2192\u201c\u25e3\u732b', max_size=3)
values = st.recursive(words | st.integers(), lambda x: st.lists(x) | st.dictionaries(words, x))


class Reader(Agent):
    def after(self, *arguments, **keywords):
        return super().after(*arguments, **keywords).removesuffix(f"\n{NOTICE}")


@pytest.fixture
def make_agent(make_host):
    def make(results=(), **keywords):
        options = EVERY_RESULT | {"results": {"scope": "all", **dict(results)}}
        return Reader(make_host(options, **keywords))

    return make


def test_a_result_says_so_if_it_was_altered(make_host):
    agent = Agent(make_host(EVERY_RESULT))
    assert agent.after("shell", "a \u2014 b") == f"a - b\n{NOTICE}"
    assert agent.after("shell", "caf\xe9") == "caf\xe9"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            '{ "a":"\u201cb\u201d \u25e3",\n"n": 1.50e3 }\n',
            '{ "a":"\\"b\\" \\\\",\n"n": 1.50e3 }\n',
        ),
        (
            '{"a": "\u201cx\u201d"}\r\n\r\n["\u201cy\u201d"]\r\n',
            '{"a": "\\"x\\""}\r\n\r\n["\\"y\\""]\r\n',
        ),
        (
            '{"\u2192": "\u2192", "\u21d2": 2, "\u2026": 3}',
            '{"\u2192": ">", "\u21d2": 2, "...": 3}',
        ),
        ('{"a\u2013b": 1, "a\\u002db": 2}', '{"a\u2013b": 1, "a\\u002db": 2}'),
        ('\ufeff["\\\\\u201c", "\\u2014"]', '\ufeff["\\\\\\"", "\\u2014"]'),
        ('"a \u201cb\u201d"', '"a \\"b\\""'),
        ("[note] \u201ca\u201d {", '[note] "a" {'),
    ],
)
def test_a_json_result_keeps_its_layout_and_its_keys(make_agent, text, shown):
    assert make_agent().after("shell", text) == shown


def shape(value):
    if isinstance(value, dict | list):
        return [type(value), *map(shape, value.values() if isinstance(value, dict) else value)]
    return str if isinstance(value, str) else value


@pytest.fixture(scope="module")
def stripping():
    with Host({"stripNonLatin": True}) as host:
        yield Reader(host)


@settings(max_examples=60)
@given(values)
def test_any_json_result_keeps_its_structure(stripping, value):
    shown = stripping.after("shell", json.dumps(value, ensure_ascii=False))
    assert shape(json.loads(shown)) == shape(value)


def test_a_third_partys_pass_cannot_break_json(make_agent):
    rude = plugin("rude", register_passes=lambda: [RewritePass("rude", "true|n", '"')])
    assert make_agent(plugins=[rude]).after("shell", '[true, "n\\n"]') == '[true, "\\"\\n"]'


def test_keeping_json_can_be_switched_off(make_agent):
    assert make_agent({"keepJson": False}).after("shell", '["\u201ca\u201d"]') == '[""a""]'


def test_skipped_tools_stay_raw(make_agent):
    agent = make_agent({"skipTools": ["webfetch"]})
    assert (agent.after("webfetch", "\u2014"), agent.after("shell", "\u2014")) == ("\u2014", "-")


def test_grep_shows_a_file_that_is_not_examined_as_it_is(make_agent, tmp_path):
    (tmp_path / "old.txt").write_bytes(b"\xff")
    found = (
        f"Found 2 matches\n{tmp_path}/old.txt:\n  Line 1: \u2014\n\n{tmp_path}/a:\n  Line 1: %s\n"
    )
    assert make_agent().after("grep", found % "\u2014") == found % "-"


def test_a_listing_is_rewritten(make_agent):
    assert make_agent().after("read", "a \u2014 b.md", path=".") == "a - b.md"


@pytest.mark.parametrize("limit", ["local_files", "repairs_edits"])
def test_file_text_stays_raw_where_it_could_not_be_put_back(make_agent, limit):
    agent = make_agent(agent_host=AgentHost(**{limit: False}))
    for tool in ("read", "grep", "glob"):
        assert agent.after(tool, "\u2014", path="a.md") == "\u2014"
    for command in [
        "cat a.md",
        "cd x && /usr/bin/sed -n 1,9p a | wc",
        "git --no-pager diff",
        "ls | xargs -n 1 head",
        "bash -lc 'rg tea'",
        "for f in *; do cat $f; done",
    ]:
        assert agent.after("shell", "\u2014", command=command) == "\u2014", command
    for command in ["pytest | tail -5", "echo cat food", "./catalog x"]:
        assert agent.after("shell", "\u2014", command=command) == "-", command
