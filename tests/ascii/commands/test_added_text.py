"""`--staged` and `--since`."""

import pytest

DASH = "\N{EM DASH}"
OLD = "".join(f"old {n} {DASH} kept\n" for n in range(5))
NEW = f"new {DASH} text\n"
FIXED = "new - text\n"


def stage(repo, name, text):
    repo.write(name, text)
    repo.git("add", "--", name)


@pytest.mark.parametrize("options", [[], ["--set", "blind=true"]])
def test_staged_judges_what_the_index_adds(repo, options):
    repo.commit({"a.md": OLD, "b.md": OLD})
    stage(repo, "a.md", OLD + NEW)
    repo.write("a.md", "all gone\n")
    repo.write("b.md", NEW)
    done = repo.run("check", "--staged", *options)
    assert (done.returncode, done.stdout) == (1, "a.md:6:5: U+2014 EM DASH -> '-'\n")


def test_an_old_dash_on_a_changed_line_is_not_added(repo):
    repo.commit({"a.md": f"Mon{DASH}Fri: 8 seats\n"})
    stage(repo, "a.md", f"Mon{DASH}Fri: 9 seats {DASH} full\n")
    assert repo.places("--staged") == ["a.md:1:18"]


def test_old_text_is_not_listed_as_staying_either(repo):
    repo.commit({"locale/fr.md": OLD})
    stage(repo, "locale/fr.md", OLD + "plain\n")
    assert repo.run("check", "--staged", "--set", "keepTranslations=true").stdout == ""


def test_fix_staged_keeps_unstaged_work_unstaged(repo):
    repo.commit({"a.md": OLD})
    repo.write("a.md", OLD + NEW).chmod(0o755)
    repo.git("add", "a.md")
    repo.write("a.md", f"draft {DASH} 1\n{OLD}{NEW}draft {DASH} 2\n")
    assert repo.run("fix", "--staged").returncode == 0
    assert repo.git("show", ":a.md") == OLD + FIXED
    assert repo.git("ls-files", "-s").startswith("100755")
    assert repo.read("a.md") == f"draft {DASH} 1\n{OLD}{FIXED}draft {DASH} 2\n"
    assert repo.places("--staged") == []


def test_fix_staged_leaves_a_deleted_working_file_deleted(repo):
    stage(repo, "a.md", NEW)
    (repo.root / "a.md").unlink()
    assert repo.run("fix", "--staged", "a.md").returncode == 0
    assert (repo.git("show", ":a.md"), (repo.root / "a.md").exists()) == (FIXED, False)


def test_a_staged_preview_changes_nothing(repo):
    stage(repo, "a.md", NEW)
    assert f"+{FIXED}" in repo.run("fix", "--staged", "--diff").stdout
    assert repo.git("show", ":a.md") == repo.read("a.md") == NEW


@pytest.mark.parametrize("scope", ["--staged", "--since=HEAD"])
def test_line_ends_that_git_converts_stay_as_they_are(repo, scope):
    repo.git("config", "core.autocrlf", "true")
    repo.commit({"a.md": ("\ufeff" + OLD).replace("\n", "\r\n")})
    stage(repo, "a.md", ("\ufeff" + OLD + NEW).replace("\n", "\r\n"))
    repo.run("fix", scope)
    assert repo.read("a.md") == ("\ufeff" + OLD + FIXED).replace("\n", "\r\n")
    assert "\r" not in repo.git("show", ":a.md")


@pytest.mark.parametrize("scope", ["--staged", "--since=HEAD"])
def test_a_renamed_file_adds_only_its_new_text(repo, scope):
    repo.git("config", "diff.renames", "false")
    repo.commit({"a.md": OLD, "gone.md": "x\n"})
    repo.git("mv", "a.md", "b.md")
    repo.git("rm", "gone.md")
    stage(repo, "b.md", OLD + NEW)
    assert repo.places(scope, "b.md") == ["b.md:6:5"]


def test_since_sees_a_move_that_git_was_not_told_of(repo):
    repo.commit({"a.md": OLD})
    (repo.root / "a.md").unlink()
    repo.write("b.md", OLD + NEW)
    status = repo.git("status", "--short")
    assert repo.places("--since=HEAD") == ["b.md:6:5"]
    assert repo.git("status", "--short") == status


@pytest.mark.parametrize("scope", ["--staged", "--since=HEAD"])
@pytest.mark.parametrize("left_behind", ["the rest\n", None])
def test_text_that_moved_from_another_file_is_not_added(repo, scope, left_behind):
    repo.commit({"a.md": f"the rest\n{OLD}", "b.md": "other\n"})
    repo.git("rm", "-q", "a.md")
    if left_behind:
        stage(repo, "a.md", left_behind)
    moved = "other\n" + OLD.replace("old", "  old")
    stage(repo, "b.md", moved + NEW)
    assert repo.places(scope, "b.md") == ["b.md:7:5"]
    repo.run("fix", scope)
    assert repo.read("b.md") == moved + FIXED


def test_a_copy_of_a_line_that_stays_is_added(repo):
    repo.commit({"a.md": NEW})
    stage(repo, "a.md", f"{NEW}more\n")
    stage(repo, "b.md", f"Quite\nanother\nfile\nwith many other words in it\n{NEW}")
    assert repo.places("--staged") == ["b.md:5:5"]


def test_a_merge_adds_only_what_neither_branch_has(repo):
    repo.commit({"a.md": OLD})
    repo.git("branch", "topic")
    repo.commit({"a.md": f"their {DASH} line\n{OLD}"})
    repo.git("switch", "-q", "topic")
    repo.commit({"a.md": f"{OLD}our {DASH} line\n"})
    repo.git("merge", "--no-commit", "main")
    stage(repo, "a.md", repo.read("a.md") + NEW)
    assert repo.places("--staged") == ["a.md:8:5"]


@pytest.mark.parametrize("scope", ["--staged", "--since=HEAD"])
def test_before_the_first_commit_everything_is_added(repo, scope):
    stage(repo, "a.md", NEW)
    assert repo.places(scope) == ["a.md:1:5"]


def test_since_covers_commits_edits_and_untracked_files(repo):
    repo.commit({"a.md": OLD, "b.md": OLD, ".gitignore": "ignored.md"})
    repo.commit({"a.md": OLD + NEW})
    for name, text in {"b.md": NEW + OLD, "c.md": NEW, "ignored.md": NEW}.items():
        repo.write(name, text)
    assert repo.places("--since", "HEAD~") == ["a.md:6:5", "b.md:1:5", "c.md:1:5"]
    assert repo.places("--since", "HEAD~", "--staged") == ["a.md:6:5"]
    repo.run("fix", "--since", "HEAD~")
    assert [repo.read(f"{stem}.md") for stem in "abc"] == [OLD + FIXED, FIXED + OLD, FIXED]


def test_what_another_branch_did_is_not_ours(repo):
    repo.commit({"a.md": OLD})
    repo.git("branch", "topic")
    repo.commit({"a.md": "emptied\n", "theirs.md": NEW})
    repo.git("switch", "-q", "topic")
    repo.commit({"b.md": NEW})
    assert repo.places("--since=main") == ["b.md:1:5"]
    repo.git("merge", "--no-commit", "main")
    assert repo.places("--staged") == []


@pytest.mark.parametrize("scope", ["--staged", "--since=HEAD"])
def test_paths_are_names_from_the_working_directory(repo, monkeypatch, scope):
    repo.commit({"first.md": ""})
    for name in ("a.md", "sub/-b.md", "sub/[c], \u732b*.md"):
        stage(repo, name, NEW)
    monkeypatch.chdir("sub")
    assert repo.places(scope) == ["../a.md:1:5", "-b.md:1:5", "[c], \u732b*.md:1:5"]
    assert repo.places(scope, "--", "-b.md") == ["-b.md:1:5"]
    assert repo.run("fix", scope, ".").returncode == 0
    assert repo.places(scope) == ["../a.md:1:5"]


def test_staged_links_binaries_and_large_files_are_passed_over(repo):
    (repo.root / "a-link").symlink_to(f"x {DASH} y")
    repo.write("b.md", NEW * 500_000)
    repo.write("c.bin", f"\0{NEW}")
    repo.write("d.md", NEW)
    repo.git("add", "-A")
    done = repo.run("check", "--staged")
    assert done.stdout == "d.md:1:5: U+2014 EM DASH -> '-'\n"
    assert "b.md: skipped: over 5 MiB" in done.stderr


@pytest.mark.parametrize("revision", ["nowhere", "--output=made", "-p", ""])
def test_a_revision_is_never_an_option(repo, revision):
    repo.commit({"a.md": OLD})
    done = repo.run("check", f"--since={revision}")
    assert (done.returncode, repo.git("status", "--short")) == (2, "")
    assert f"{revision!r} names no commit" in done.stderr


@pytest.mark.parametrize("path", ["missing.md", ".."])
def test_a_path_that_can_match_nothing_is_an_error(repo, path):
    assert repo.run("check", "--staged", path).returncode == 2
