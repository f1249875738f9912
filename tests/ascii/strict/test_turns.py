"""What a command adds to the project is handed back to the model once, when its turn ends."""

import shutil

import pytest

from support import IDS
from support.workbench import Project

SESSION = IDS["sessionID"]
FILES = {"old.md": "A café — open.\n", ".gitignore": "build/\n"}
ADD = r"printf 'At 20\302\260.\n' >> "


class Turn(Project):
    """Each hook meets a new host, as in an agent host that runs a command for each."""

    def __init__(self, make_host, **options):
        self._make_host, self._options = make_host, {"strict": True, **options}
        super().__init__(self.host, FILES)

    @property
    def host(self):
        host = self._make_host(self._options)
        host.agent_host.lasting = False
        return host

    @host.setter
    def host(self, _):
        pass

    def shell(self, command):
        return self.call("shell", command=command)

    def event(self, kind):
        event = {"type": f"session.execution.{kind}", "data": {"sessionID": SESSION}}
        self.host.dispatch("event", event)

    def end(self):
        """The places that the model is told of."""
        self.host.dispatch("experimental.idle", {"sessionID": SESSION})
        posts = self.host.sessions.collect(SESSION, idle=True)
        assert all(map(str.isascii, posts))
        return [line.split(' "')[0] for post in posts for line in post.splitlines()[1:]]


@pytest.mark.parametrize("has_git", [True, False])
def test_new_text_is_handed_back_once_even_if_the_model_read_it(make_host, has_git):
    turn = Turn(make_host)
    if not has_git:
        shutil.rmtree(turn.root / ".git")
    turn.shell(f"mkdir d; {ADD}old.md; {ADD}d/new.md")
    turn.call("read", path="old.md")
    turn.call("write", path="old.md", content=turn["old.md"] + "The end.\n")
    assert turn.end() == ["d/new.md:1", "old.md:2"]
    turn.shell(f"{ADD}more.md")
    assert turn.end() == []
    turn.shell(r"printf 'x = \042\303\274\042' > next.py")
    assert turn.end() == ["next.py:1"]


def test_text_that_the_command_also_committed_is_new(make_host):
    turn = Turn(make_host)
    turn.shell(f"{ADD}new.md; git add -A; git commit -qm more")
    assert turn.end() == ["new.md:1"]


def test_a_commit_message_that_no_review_saw_is_handed_back(make_host):
    turn = Turn(make_host)
    turn.call("read", path="old.md")
    turn.shell("git commit -q --allow-empty -m 'Open the café'")
    turn.shell(r"printf 'At 20\302\260' | git commit -q --allow-empty -F -")
    assert turn.end() == [
        f"message of commit {turn.run('git log -1 --format=%h').stdout.strip()}:1"
    ]


def test_the_users_text_is_not_handed_back(make_host):
    turn = Turn(make_host, exclude=["vendor"], asciiOnly={"allow": ["ü"]})
    turn.put("draft.md", "Señor — my draft.\nAnd ½ of this.\n")
    turn.run(
        r"git switch -qc other; printf '\303\270\n' > theirs.md; git add theirs.md;"
        "GIT_COMMITTER_DATE='1 Jan 2020 12:00' git commit -qm theirs; git switch -q -"
    )
    turn.call("read", path="old.md")
    turn.call("write", path="copy.md", content="Our café is near.\n")
    turn.shell(
        "git merge -q --no-ff other -m merge; cp draft.md moved.md; sed -i s/this/that/ draft.md;"
        "sed 's/^/  /' old.md > indented.md; sed -i s/open/shut/ old.md; mkdir build vendor;"
        rf"{ADD}build/a.md; {ADD}vendor/a.md; printf '\303\274' > allowed.md;"
        r"printf '\302\260 # plainhook: ignore' > marked.py; printf '\0\302\260' > a.bin"
    )
    assert (turn.root / "theirs.md").exists()
    assert turn.end() == []


@pytest.mark.parametrize("kind", ["interrupted", "started"])
def test_what_the_user_writes_after_stopping_a_turn_is_theirs(make_host, kind):
    turn = Turn(make_host)
    turn.shell("true")
    turn.event(kind)
    turn.put("mine.md", "5°\n")
    turn.shell("true")
    assert turn.end() == []


def test_a_broken_repository_is_logged_and_blocks_no_command(make_host, caplog):
    turn = Turn(make_host)
    turn.put(".git/index", "damaged")
    assert turn.shell("echo ran") == "ran\n"
    assert "will not be checked: git diff failed" in caplog.text
    assert turn.end() == []


def test_the_message_of_a_projects_first_commit_is_handed_back(make_host):
    turn = Turn(make_host)
    shutil.rmtree(turn.root / ".git")
    commit = "git -c user.name=a -c user.email=a@example.invalid commit --allow-empty -qF -"
    turn.shell(rf"git init -q; printf 'At 20\302\260' | {commit}")
    assert [place[:17] for place in turn.end()] == ["message of commit"]
