"""The manual stays true: its samples run, and its links and options exist."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support import plainhook

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def samples(language):
    for page in PAGES:
        blocks = re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)
        for number, block in enumerate(blocks, 1):
            yield pytest.param(block, id=f"{page.relative_to(ROOT)}-{number}")


@pytest.mark.parametrize("sample", list(samples("python")))
def test_a_python_sample_runs(tmp_path, sample):
    (tmp_path / "sample.py").write_text(sample, "utf-8")
    offline = {"PYDANTIC_AI_NO_VERSION_CHECK": "1", "OPENAI_AGENTS_DISABLE_TRACING": "1"}
    done = subprocess.run(
        [sys.executable, "sample.py"], cwd=tmp_path, env=os.environ | offline, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("sample", list(samples("toml")))
def test_a_toml_sample_holds_valid_options(tmp_path, sample):
    is_pyproject = not {"project", "tool"}.isdisjoint(tomllib.loads(sample))
    file = tmp_path / "given" / ("pyproject.toml" if is_pyproject else "options.toml")
    file.parent.mkdir()
    file.write_text(sample, "utf-8")
    done = plainhook("rewrite", "--config", file, cwd=tmp_path)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [p for p in PAGES[1:] if f"({p.relative_to(ROOT).as_posix()})" not in readme] == []
