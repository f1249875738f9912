"""`ast_grep_search` on the standard library, beside bare `ast-grep run`, and its memory."""

import asyncio
import shutil
import subprocess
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
COMMON = "self.assertEqual($$$A)"
RARE = {
    "a full search": "os.getlogin()",
    # With no word to look for first, every file has to be parsed.
    "a full search for a pattern with no word": "$A[$B] = $A[$B] * $C",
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
        peak = peak_megabytes(tree, "python", RARE["a full search for a pattern with no word"])
        yield Figure("memory of all processes in a full search", peak, "<", 200, "MB")

    for kilobytes in (23, 500, 5000):
        with tempfile.TemporaryDirectory() as tree:
            code = "function a(b,c){return f(b)+f(c.length)||{key:'some text'}};"
            Path(tree, "app.min.js").write_text(code * (kilobytes * 1000 // len(code)))
            peak = peak_megabytes(tree, "javascript", "f($A)")
        yield Figure(f"the same on a minified file of {kilobytes:,} kB", peak, "<", 200, "MB")


def copy_library(tree):
    library = Path(sysconfig.get_path("stdlib"))
    for file in library.rglob("*.py"):
        if "site-packages" not in (name := file.relative_to(library)).parts:
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, tree / name)


def peak_megabytes(tree, language, pattern):
    """The most that the command and its children were seen to hold together."""
    argv = [PROGRAMS / "plainhook", "ast", "search", pattern, "-l", language]
    peak = 0
    with psutil.Popen(argv, cwd=tree, stdout=subprocess.DEVNULL) as search:
        while search.poll() is None:
            with suppress(psutil.Error):
                family = [search, *search.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.005)
    assert search.returncode == 0
    return peak / 1e6
