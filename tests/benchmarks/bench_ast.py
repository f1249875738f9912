"""`ast_grep_search` on the standard library, beside bare `ast-grep run`, and its memory."""

import asyncio
import re
import shutil
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from harness import Figure, command, race

from plainhook import Host

PROGRAMS = Path(sys.executable).parent
SEARCH = (PROGRAMS / "plainhook", "ast", "search")
COMMON = "self.assertEqual($$$A)"
WORDLESS = "$A = $A * $B"
RARE = {
    "a full search": "os.getlogin()",
    # With no word to look for first, every file has to be parsed.
    "a full search for a pattern with no word": WORDLESS,
}


def measure():
    with tempfile.TemporaryDirectory() as tree, Host({"ast": True}, root=tree) as host:
        copy_library(Path(tree))

        def beside_bare(pattern, most, truncated):
            def ours():
                arguments = {"pattern": pattern, "language": "python", "maxResults": most}
                result = asyncio.run(host.call_tool("ast_grep_search", arguments))
                assert result.metadata["matches"], result.text
                assert result.metadata["truncated"] == truncated

            bare = command(PROGRAMS / "ast-grep", "run", "-l", "python", "-p", pattern, cwd=tree)
            mine, theirs = race(ours, bare, rounds=3)
            return mine / theirs

        for what, pattern in RARE.items():
            yield Figure(
                f"{what}, beside ast-grep run", beside_bare(pattern, 200, False), "<=", 1.2
            )
        what = "the first 50 of a very common pattern, beside ast-grep run"
        yield Figure(what, beside_bare(COMMON, 50, True), "<", 0.25)
        peak = peak_megabytes(tree, *SEARCH, WORDLESS, "-l", "python")
        yield Figure("memory of all processes in a full search", peak, "<", 200, "MB")

    yield from minified()


def minified():
    """The last is one statement, nearly as large as can be searched."""
    code = "function a(b,c){return f(b)+f(c.length)||{key:'some text'}};"
    for kilobytes, frame in ((23, "%s"), (1000, "%s"), (5000, "%s"), (650, "(()=>{%s})()")):
        with tempfile.TemporaryDirectory() as tree:
            Path(tree, "app.min.js").write_text(frame % (code * (kilobytes * 1000 // len(code))))
            peak = peak_megabytes(tree, *SEARCH, "f($A)", "-l", "javascript")
        what = f"{kilobytes:,} kB" + ("" if frame == "%s" else ", in one statement")
        yield Figure(f"memory on a minified file of {what}", peak, "<", 200, "MB")


def copy_library(tree):
    library = Path(sysconfig.get_path("stdlib"))
    for file in library.rglob("*.py"):
        if "site-packages" not in (name := file.relative_to(library)).parts:
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, tree / name)


def peak_megabytes(tree, *argv):
    """The most that a command and its children were seen to hold together."""
    peak = 0
    with (
        tempfile.TemporaryFile() as output,
        psutil.Popen(argv, cwd=tree, stdout=output) as search,
    ):
        while search.poll() is None:
            with suppress(psutil.Error):
                family = [search, *search.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.005)
        output.seek(0)
        assert re.match(rb"Found [1-9]", output.read())
    return peak / 1e6
