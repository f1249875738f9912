"""The rules that `rm` and `find -delete` break."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath

from plainhook.files import repository_top
from plainhook_suite._shared.queries import output_of
from plainhook_suite.safety import losses
from plainhook_suite.safety.places import CommandPlace
from plainhook_suite.safety.repository import GitRepository, UnknownState
from plainhook_suite.safety.rules import Risk

_CHECKOUT_DEPTH = 2  # How far below a folder to look for clones and worktrees.
# The parts of a `find` expression that only select, with each word ended by a NUL.
_SELECTS = re.compile(
    r"(?:(?:[()!]|-(?:a|and|o|or|not|empty|depth|prune|xdev|print))\0"
    r"|-(?:i?name|i?path|i?regex|regextype|type|m(?:in|ax)depth|[acm](?:time|min)|newer|size)"
    r"\0[^\0]*\0)*"
)
_DELETES = re.compile(r"-delete\0|-exec(?:dir)?\0rm\0((?:-[^\0]*\0)*)\{\}\0[+;]\0")
_TAKES_EVERY_FILE = re.compile(r"(?:-(?:depth|print|xdev|type\0f|mindepth\0[01])\0)*")


def _broken_by_rm(words: list[str], place: CommandPlace, root: Path) -> Iterator[str]:
    options = [word for word in words[1:] if word.startswith("-")]
    recursive = any(re.match(r"-\w*[rR]|--r", option) for option in options)
    for operand in (word for word in words[1:] if word not in options):
        names_it = recursive and PurePosixPath(operand).name == ".git"
        if recursive and Risk("", names_it, partial(_ends_history, operand, root)).is_real(place):
            yield "repository-delete"
        elif Risk("", False, partial(_takes_work, operand, root, recursive)).is_real(place):
            yield "discard-all-worktree"


def _broken_by_find(words: list[str], place: CommandPlace, root: Path) -> Iterator[str]:
    """The rules that `find -delete` breaks. The search is run with `-print0` in its place."""
    tops = [*takewhile(lambda word: not word.startswith(("-", "(", "!")), words[1:])]
    expression = "".join(f"{word}\0" for word in words[1 + len(tops) :])
    deletion, tests = _DELETES.search(expression), _DELETES.sub("", expression)
    if not (deletion and _SELECTS.fullmatch(tests)):
        return
    if _TAKES_EVERY_FILE.fullmatch(tests):
        yield from _broken_by_rm(["rm", "-r", *(tops or ["."])], place, root)
        return
    search = _DELETES.sub("-print0\0", expression.replace("-print\0", "")).split("\0")[:-1]
    for folder in place.folders:
        names = output_of(["find", *(tops or ["."]), *search], folder, statuses=(0, 1))
        found = [folder / name for name in (names or "").split("\0")[:-1]]
        here = CommandPlace((folder,), place.is_current, place.done)
        if deletion[1]:  # Only `rm`, with its options, removes a folder that is not empty.
            folders = [glob.escape(os.fspath(path)) for path in found if path.is_dir()]
            yield from _broken_by_rm(["rm", *deletion[1].split("\0")[:-1], *folders], here, root)
        files = [path for path in found if path.is_file() and path.resolve().is_relative_to(root)]
        with suppress(UnknownState):
            if losses.by_deleting_files(files):
                yield "discard-all-worktree"


REMOVERS = {"rm": _broken_by_rm, "find": _broken_by_find}


def _ends_history(operand: str, root: Path, here: GitRepository) -> bool:
    """Whether `rm -r` deletes the project's repository, or another with work of its own."""
    paths = losses.expanded(here.folder.resolve(), operand)
    own_top = repository_top(root)
    own = own_top / ".git" if own_top else None
    for path in (path for path in paths if path.is_dir() and not path.is_symlink()):
        if own and (own.is_relative_to(path) or path in (own / "objects", own / "refs")):
            return True
        top = path.parent if path.name == ".git" else path
        is_ours = top.is_relative_to(root) or path.name == ".git"
        if is_ours and any(map(_has_work_of_its_own, _checkouts_in(top, _CHECKOUT_DEPTH))):
            return True
    return not paths and PurePosixPath(operand).name == ".git"


def _checkouts_in(folder: Path, depth: int) -> Iterator[Path]:
    if os.path.lexists(folder / ".git"):
        yield folder
    elif depth and folder.name != "node_modules":
        with suppress(OSError):
            for entry in [*os.scandir(folder)]:
                if entry.is_dir(follow_symlinks=False):
                    yield from _checkouts_in(Path(entry), depth - 1)


def _has_work_of_its_own(checkout: Path) -> bool:
    """Whether deleting a checkout loses work. A worktree's commits are kept elsewhere."""
    repository = GitRepository(checkout)
    is_clone = (checkout / ".git").is_dir()
    return repository.is_only_here() if is_clone else losses.by_removing_worktree(repository)


def _takes_work(operand: str, root: Path, recursive: bool, here: GitRepository) -> bool:
    """Whether `rm` loses uncommitted work in the project. Other places are not checked."""
    paths = losses.expanded(here.folder.resolve(), operand)
    inside = any(path.is_relative_to(root) for path in paths)
    return inside and losses.by_removing(here.folder, operand, recursive=recursive)
