"""By default a result is evidence, and only the decoration of a successful report changes."""

import pytest

REPORT = "✓ a — b\n└── c → d.md\n"
PLAIN = "[OK] a — b\n+-- c → d.md\n"


@pytest.mark.parametrize(
    "command",
    [
        "tree src",
        "cd web && npm test 2>&1 | tail -n 20",
        "CI=1 .venv/bin/python -m pytest -q",
        "npx vitest",
        "cargo build; cargo test",
    ],
)
def test_a_report_loses_the_decoration_that_leads_its_lines(make_agent, command):
    assert make_agent().after("shell", REPORT, {"exit": 0}, command=command) == PLAIN


@pytest.mark.parametrize(
    "command",
    [
        "cat a.md",
        "npm run test",
        "make test",
        "pytest -s",
        "pytest && cat a.md",
        "pytest | grep a",
        "tree $(cat dirs)",
        "tree 'open",
    ],
)
def test_any_other_command_is_shown_as_it_is(make_agent, command):
    assert make_agent().after("shell", REPORT, {"exit": 0}, command=command) == REPORT


@pytest.mark.parametrize(("ending", "status"), [("", 1), ("1 failed, 2 passed\n", 0)])
def test_a_failure_is_shown_as_it_is_even_behind_a_pipe(make_agent, ending, status):
    text = REPORT + ending
    assert make_agent().after("shell", text, {"exit": status}, command="pytest | tail") == text


@pytest.mark.parametrize("tool", ["read", "grep", "glob", "webfetch", "mcp_files_read"])
def test_other_tools_are_shown_as_they_are(make_agent, tool):
    assert make_agent().after(tool, REPORT, path="a.md", command="tree") == REPORT


def test_a_box_is_not_half_converted(make_agent):
    box = "┌────┐\n│ ok │\n└────┘\n"
    assert make_agent().after("shell", box, command="npm install") == box


def test_more_programs_can_be_named(make_agent):
    agent = make_agent({"results": {"programs": ["just check"]}})
    assert agent.after("shell", REPORT, command="just check --all") == PLAIN
    assert agent.after("shell", REPORT, command="just show") == REPORT
