import subprocess

import pytest


@pytest.fixture
def succeeds(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    (tmp_path / "config").write_text("[user]\nname = a\nemail = a@example.com\n")
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):  # Set inside a git hook.
        monkeypatch.delenv(name, raising=False)

    def succeeds(script, folder):
        done = subprocess.run(["bash", "-ec", script], cwd=folder, input=b"", capture_output=True)
        return done.returncode == 0

    return succeeds
