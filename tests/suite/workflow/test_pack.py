import re

import pytest
import yaml

from support import plainhook

COMMANDS = {"define", "plan", "build", "diagnose", "ship"}
SKILLS = {
    *("tdd", "grilling", "domain-modeling", "to-spec", "to-tickets", "codebase-design"),
    *("diagnosing-bugs", "doubt", "source-discipline", "ui-verify"),
}
WRITERS = {"craftsman", "doc-writer"}
ADVISERS = {"engineering-coach", "design-explorer", "codebase-researcher", "doubt-reviewer"}
AUDITORS = {
    *("standards-reviewer", "spec-reviewer", "security-auditor", "test-engineer"),
    "performance-auditor",
}
AGENTS = WRITERS | ADVISERS | AUDITORS
OWN_SKILL = "---\nname: tdd\ndescription: >\n  Our way:\n  caf\xe9 style.\n---\n\nOne.\n---\nTwo.\n"


def names(records):
    return {record.name for record in records}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (True, (COMMANDS, SKILLS, AGENTS)),
        ({"commands": False}, (set(), SKILLS, AGENTS)),
        ({"subagents": False}, (COMMANDS, SKILLS, set())),
        ({"enabled": False}, (set(), set(), set())),
        (False, (set(), set(), set())),
    ],
)
def test_the_options_choose_what_is_registered(make_host, options, expected):
    catalog = make_host({"workflow": options}).catalog
    assert (names(catalog.commands), names(catalog.skills), names(catalog.agents)) == expected


def test_only_two_agents_write_and_auditors_are_only_subagents(make_host):
    agents = make_host({"workflow": True}).catalog.agents
    assert {agent.name for agent in agents if not agent.read_only} == WRITERS
    assert {agent.name for agent in agents if agent.mode == "subagent"} == AUDITORS
    assert {agent.name for agent in agents if agent.mode == "all"} == WRITERS | ADVISERS


def test_every_text_is_short_ascii_says_when_to_stop_and_names_only_what_exists(make_host):
    catalog = make_host({"workflow": True}).catalog
    templates = [command.template for command in catalog.commands]
    assert [template.count("$") for template in templates] == [1] * 5
    texts = [*(s.content for s in catalog.skills), *(a.prompt for a in catalog.agents)]
    for text in templates + texts:
        assert text.isascii()
        assert len(text.split()) < 500
        assert re.search(r"\b[Ss]top (when|at|after|early)", text)
        assert set(re.findall(r"`/(\w+)`", text)) <= COMMANDS
        assert set(re.findall(r"`([\w-]+)`\s+skill", text)) <= SKILLS
        assert set(re.findall(r"`(\w+-(?:reviewer|auditor|engineer|explorer))`", text)) <= AGENTS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("SKILL.md", OWN_SKILL),
        ("SKILL.md", "\ufeff" + OWN_SKILL.replace("\n", "\r\n")),
        ("skill.MD", OWN_SKILL.strip()),
    ],
)
def test_skills_path_adds_skills_and_replaces_by_name(make_host, tmp_path, name, text):
    for skill in ("tdd", "deploy"):
        (tmp_path / "ours" / skill).mkdir(parents=True)
        (tmp_path / "ours" / skill / name).write_bytes(text.encode())
    skills = make_host({"workflow": {"skillsPath": "ours"}}).catalog.skills
    (tdd,) = (skill for skill in skills if skill.name == "tdd")
    assert names(skills) == SKILLS | {"deploy"}
    assert (tdd.description, tdd.content) == ("Our way: caf\xe9 style.", "One.\n---\nTwo.")


@pytest.mark.parametrize(
    "data", [b"", b"# No front matter", b"---\nname: x\n---\n", b"---\na: [\n---\n", b"\xff\xfe"]
)
def test_a_bad_skill_is_named_and_costs_no_other(make_host, tmp_path, caplog, data):
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad/SKILL.md").write_bytes(data)
    assert names(make_host({"workflow": {"skillsPath": "."}}).catalog.skills) == SKILLS
    assert str(tmp_path / "bad/SKILL.md") in caplog.text


@pytest.mark.parametrize("path", ["typo", "~no-such-user/typo"])
def test_a_skills_path_that_is_not_there_is_named(make_host, caplog, path):
    assert names(make_host({"workflow": {"skillsPath": path}}).catalog.skills) == SKILLS
    assert "typo has no NAME/SKILL.md" in caplog.text


def export(folder, *flags):
    return plainhook("workflow", "export", ".claude", *flags, cwd=folder)


def test_export_writes_claude_codes_layout(tmp_path):
    assert export(tmp_path).stdout == ".claude: 27 written, 0 unchanged, 0 kept\n"

    def front(path):
        return yaml.safe_load((tmp_path / ".claude" / path).read_text().split("---\n")[1])

    assert all(front(f"commands/{name}.md")["description"] for name in COMMANDS)
    assert all(front(f"skills/{name}/SKILL.md")["name"] == name for name in SKILLS)
    assert all(front(f"agents/{name}.md").keys() == {"name", "description"} for name in WRITERS)
    assert {front(f"agents/{name}.md")["tools"] for name in ADVISERS | AUDITORS} == {
        "Read, Grep, Glob, WebFetch, WebSearch, Skill"
    }
    assert "$ARGUMENTS" in (tmp_path / ".claude/commands/plan.md").read_text()
    assert (tmp_path / ".claude/skills/domain-modeling/ADR-FORMAT.md").is_file()


def test_export_keeps_a_users_file_unless_forced_and_never_writes_through_a_link(tmp_path):
    export(tmp_path)
    plan, ship, build = (tmp_path / f".claude/commands/{n}.md" for n in ("plan", "ship", "build"))
    ours = plan.read_text()
    plan.write_text("mine")
    ship.write_bytes(b"\xef\xbb\xbf" + ship.read_bytes().replace(b"\n", b"\r\n").strip())
    build.unlink()
    build.symlink_to(tmp_path / "elsewhere")

    done = export(tmp_path)
    assert (done.returncode, done.stdout) == (0, ".claude: 0 written, 25 unchanged, 2 kept\n")
    assert "plan.md, which differs; --force" in done.stderr
    assert plan.read_text() == "mine"

    assert "replacing .claude/commands/plan.md" in export(tmp_path, "--force").stderr
    assert plan.read_text() == ours
    assert not (tmp_path / "elsewhere").exists()


def test_export_follows_the_options_and_names_a_path_that_it_cannot_write(tmp_path):
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude/agents").write_text("a file")
    done = export(tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot write .claude/agents/" in done.stderr
    assert export(tmp_path, "--set", "workflow.subagents=false").returncode == 0
