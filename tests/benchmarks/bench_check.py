"""`plainhook check` on a mostly ASCII tree, beside texthooks' smart-quote fixer."""

import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from harness import Figure, command, race

PROGRAMS = Path(sys.executable).parent


def measure():
    library = Path(sysconfig.get_path("stdlib"))
    with tempfile.TemporaryDirectory() as tree:
        names = []
        for file in sorted(library.rglob("*.py")):
            name = file.relative_to(library)
            if "site-packages" not in name.parts and is_utf8(file):  # texthooks stops at others.
                (tree / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, tree / name)
                names.append(name)
        where = {"cwd": tree, "statuses": (0, 1)}
        ours, theirs = race(
            command(PROGRAMS / "plainhook", "check", ".", **where),
            command(PROGRAMS / "fix-smartquotes", "--check", *names, **where),
            rounds=3,
        )
    what = f"check on {len(names):,} files of the standard library, beside fix-smartquotes"
    yield Figure(what, ours / theirs, "<", 1)


def is_utf8(file):
    data = file.read_bytes()
    return data.decode(errors="replace").encode() == data
