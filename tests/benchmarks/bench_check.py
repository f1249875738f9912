"""`plainhook check`: its speed beside texthooks and ruff, and its peak memory."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from harness import Figure, command, race

from plainhook.files import MAX_FILE_BYTES

PROGRAMS = Path(sys.executable).parent
CHECK = (PROGRAMS / "plainhook", "check")
RUFF = (PROGRAMS / "ruff", "check", "--no-cache", "--select", "RUF001,RUF002,RUF003")

DASH = "\N{EM DASH}"
FRAME = "\u250c\u2500\u2510\n\u2502a\u2502\n\u2514\u2500\u2518\n\n"
SENTENCE = "It is done, or nearly so, as far as we know.\n"
FUNCTION = 'def f(a, b):\n    return g("it is done", a + b)\n'
LARGEST = {
    # Each file's first text, the text that is repeated up to the size limit, and its last text.
    "numbers.json": (f'["one {DASH} two", ', "1,2,3,4,5,6,7,8,9,0,\n", "0]"),
    "frames.md": ("", FRAME, ""),
    # These two have nearly as many characters to replace as a review takes.
    "prose.md": ("", f"One {DASH} two.\n{SENTENCE * 5}\n", ""),
    "code.py": ("", f'print("one {DASH} two")\n{FUNCTION * 5}', ""),
    "chinese.json": ("[", '"\u732b\u72d7\u9c7c\u9e1f\u9a6c\u725b",\n', "0]"),
}
# A child starts with its parent's peak, so a small process must be the one that starts it.
PRINT_PEAK = """
import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
assert done.returncode in (0, 1)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure():
    yield beside_texthooks()
    yield from beside_ruff()
    for preset in ("recommended", "strict"):
        peak, name = max((peak_mb(name, preset), name) for name in LARGEST)
        what = f"peak memory of check under {preset} on {len(LARGEST)} files of 5 MiB ({name})"
        yield Figure(what, peak, "<=", 300, " MB")


def beside_texthooks():
    def wanted(name, data):  # texthooks stops at a file that is not UTF-8.
        is_utf8 = data.decode(errors="replace").encode() == data
        return is_utf8 and "site-packages" not in name.parts

    with tempfile.TemporaryDirectory() as tree:
        names = copy_files("stdlib", {".py"}, wanted, tree)
        where = {"cwd": tree, "statuses": (0, 1)}
        ours, theirs = race(
            command(*CHECK, "--no-cache", **where),
            command(PROGRAMS / "fix-smartquotes", "--check", *names, **where),
            rounds=3,
        )
    what = f"check on {len(names):,} files of the standard library, beside fix-smartquotes"
    return Figure(what, ours / theirs, "<", 1)


def beside_ruff():
    """The tree is every source file and document of the installed packages that is not ASCII."""
    with tempfile.TemporaryDirectory() as tree, tempfile.TemporaryDirectory() as cache:
        names = copy_files(
            "purelib", {".py", ".md", ".rst"}, lambda _, data: not data.isascii(), tree
        )
        where = {
            "cwd": tree,
            "statuses": (0, 1),
            "env": os.environ | {"PLAINHOOK_CACHE_DIR": cache},
        }
        cold, cached, ruff = race(
            command(*CHECK, "--no-cache", **where),
            command(*CHECK, **where),  # The first round fills the cache.
            command(*RUFF, **where),
            rounds=3,
        )
    yield Figure(f"check on {len(names):,} files with Unicode, beside ruff", cold / ruff, "<=", 10)
    yield Figure("the same with nothing changed", cached / ruff, "<=", 1.5)


def peak_mb(name, preset):
    """The largest resident size of the command or of its worker."""
    first, repeated, last = LARGEST[name]
    count = (MAX_FILE_BYTES - len(f"{first}{last}".encode())) // len(repeated.encode())
    with tempfile.TemporaryDirectory() as tree:
        Path(tree, name).write_bytes((first + repeated * count + last).encode())
        argv = [sys.executable, "-c", PRINT_PEAK, *CHECK, "--no-cache", f"--set={preset}=true"]
        return int(subprocess.check_output(argv, cwd=tree)) * 1024 / 1e6


def copy_files(library, suffixes, wanted, tree):
    """Copy files from one of Python's folders, and return their names."""
    folder, names = Path(sysconfig.get_path(library)), []
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder)
        if file.suffix in suffixes and file.is_file() and wanted(name, data := file.read_bytes()):
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_bytes(data)
            names.append(name)
    return names
