import asyncio

import pytest


class Project:
    """A worktree, and the three tools as a model calls them."""

    def __init__(self, host):
        self.host, self.root = host, host.root

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else content.encode()
            (self.root / name).write_bytes(data)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def snapshot(self):
        files = sorted(file for file in self.root.rglob("*") if file.is_file())
        return {file.relative_to(self.root).as_posix(): file.read_bytes() for file in files}

    def call(self, tool, session="s1", **arguments):
        return asyncio.run(self.host.call_tool(f"ast_grep_{tool}", arguments, session_id=session))

    def search(self, pattern="f($A)", language="python", **arguments):
        return self.call("search", pattern=pattern, language=language, **arguments)

    def found(self, *given, **arguments):
        """The file of each match."""
        result = self.search(*given, **arguments)
        assert not result.is_error, result.text
        return [match["file"] for match in result.metadata["matches"]]

    def preview(self, pattern="f($A)", replacement="g($A)", language="python", also=(), **more):
        pairs = [(pattern, replacement), *also]
        operations = [{"pattern": old, "replacement": new} for old, new in pairs]
        return self.call("replace", operations=operations, language=language, **more)

    def apply(self, preview, session="s1"):
        assert "planId" in preview.metadata, preview.text
        return self.call("apply", session, planId=preview.metadata["planId"])

    def rewrite(self, *given, **arguments):
        """Preview and apply, and give the preview."""
        preview = self.preview(*given, **arguments)
        applied = self.apply(preview)
        assert not applied.is_error, applied.text
        return preview


@pytest.fixture
def project(make_host):
    """Builds a `Project` with these files. `ast` is the plugin's own options."""

    def make(files=None, ast=True, options=None, **keywords):
        made = Project(make_host({"ast": ast, **(options or {})}, **keywords))
        made.write(files or {})
        return made

    return make
