"""`.gitattributes`: files that are off limits, and clean and smudge filters."""

import pytest

DASH = "\N{EM DASH}"
OLD, NEW, FIXED = f"old {DASH} text\n", f"new {DASH} text\n", "new - text\n"
OFF_LIMITS = [
    "binary",
    "-text",
    "-diff",
    "filter=lfs",
    "linguist-generated",
    "linguist-vendored=true",
    "working-tree-encoding=ISO-8859-1",
]


@pytest.mark.parametrize("scope", [[], ["--staged"], ["--since=HEAD"], ["sub"], ["sub/a.md"]])
def test_a_marked_file_is_left_and_the_reason_is_told(repo, scope):
    names = ["sub/a.md", *(f"sub/{number}.md" for number in range(1, len(OFF_LIMITS)))]
    rules = (f"/{name} {attribute}\n" for name, attribute in zip(names, OFF_LIMITS, strict=True))
    repo.commit({".gitattributes": "".join(rules)})
    for name in names:
        repo.write(name, NEW)
    repo.git("add", ".")
    done = repo.run("fix", *scope)
    assert (done.returncode, {repo.read(name) for name in names}) == (0, {NEW})
    assert "skipped: binary in .gitattributes" in done.stderr
    assert repo.places(*scope) == []


def test_attributes_that_forbid_nothing_change_nothing(repo):
    harmless = "text=auto eol=lf diff=markdown -linguist-generated linguist-vendored=false"
    repo.write(".gitattributes", f"* binary\na.md -binary {harmless} working-tree-encoding=UTF-8\n")
    repo.write("a.md", NEW)
    assert repo.places() == ["a.md:1:5"]


def test_a_path_in_another_repository_takes_that_ones_attributes(repo, monkeypatch):
    repo.write(".gitattributes", "a.md binary\n")
    repo.write("a.md", NEW)
    repo.write("b.md", NEW)
    monkeypatch.chdir("..")
    assert repo.places() == ["project/b.md:1:5"]


def test_no_pattern_covers_a_commit_message(repo):
    repo.write(".gitattributes", "* -text\n")
    repo.write(".git/COMMIT_EDITMSG", NEW)
    repo.run("fix", ".git/COMMIT_EDITMSG")
    assert repo.read(".git/COMMIT_EDITMSG") == FIXED


@pytest.mark.parametrize("scope", ["--staged", "--since=HEAD"])
def test_a_filtered_file_is_judged_as_it_is_checked_out(repo, scope):
    repo.git("config", "filter.coded.clean", "base64")
    repo.git("config", "filter.coded.smudge", "base64 -d")
    repo.commit({".gitattributes": "*.md filter=coded\n", "a.md": OLD})
    repo.write("a.md", OLD + NEW)
    repo.git("add", "a.md")
    assert repo.places(scope) == ["a.md:2:5"]
    assert repo.run("fix", scope).returncode == 0
    assert repo.read("a.md") == OLD + FIXED
    staged = FIXED if scope == "--staged" else NEW
    assert repo.git("cat-file", "--filters", ":a.md") == OLD + staged


def test_what_a_clean_filter_keeps_from_git_is_not_added(repo):
    repo.git("config", "filter.local.clean", "sed /^old/d")
    repo.commit({".gitattributes": "*.md filter=local\n", "a.md": OLD})
    repo.write("a.md", OLD + NEW)
    objects = repo.git("count-objects")
    repo.run("fix", "--since=HEAD")
    assert (repo.read("a.md"), repo.git("count-objects")) == (OLD + FIXED, objects)


def test_a_filter_that_fails_costs_only_its_own_file(repo):
    repo.commit({".gitattributes": "a.md filter=broken\n", "a.md": OLD, "b.md": OLD})
    for name in ("a.md", "b.md"):
        repo.write(name, OLD + NEW)
    repo.git("add", ".")
    for key, value in {"clean": "cat", "smudge": "false", "required": "true"}.items():
        repo.git("config", f"filter.broken.{key}", value)
    done = repo.run("fix", "--staged")
    assert (done.returncode, repo.read("a.md"), repo.read("b.md")) == (2, OLD + NEW, OLD + FIXED)
    assert "a.md: git cat-file" in done.stderr
