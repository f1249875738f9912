"""The one way to replace a file's content, so that the file keeps everything else.

The new content goes into a draft beside the file. If the draft can take on the file's owner, mode,
ACL and extended attributes, it is renamed over the file, which is atomic. If a rename would lose
something, such as a second hard link, the content is written into the file itself.
"""

import os
import signal
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

import attrs

DRAFT_PREFIX = ".plainhook-draft-"
"""How the name of a draft starts, unless the caller chose the name."""

_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")


class FileChangedError(OSError):
    """Another program changed the file after it was read. Nothing was written."""


@attrs.frozen
class Draft:
    """New content for the file `target`, waiting at `path`. `stage_file` makes one."""

    target: Path
    path: Path
    in_place: bool
    """Whether `commit` writes into the target, because a rename would lose something."""

    def commit(self, expected: bytes) -> None:
        """Give the target the new content, and remove the draft.

        Raises `FileChangedError` unless the target still holds `expected`. After any error the
        target is as it was and the draft is still there. A draft is removed last, so one that a
        crash left behind may belong to a target that was partly written `in_place`.
        """
        with deferred_signals():
            if self.in_place:
                _overwrite(self.target, expected, self.path.read_bytes())
                self.path.unlink()
            else:
                with self.target.open("rb", buffering=0) as file:
                    _require(file, expected)
                self.path.replace(self.target)

    def discard(self) -> None:
        """Remove the draft if it is still there."""
        self.path.unlink(missing_ok=True)


def replace_file(path: Path, old: bytes, new: bytes) -> None:
    """Change a file's content from `old` to `new`. An interrupt waits until that is done.

    Raises `FileChangedError` if the file no longer holds `old`, and `PermissionError` if it is
    read-only. No error leaves a draft or half a file.
    """
    # A rename needs no permission to write the file, so it would override the user's wish.
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError("read-only, so not changed")
    with deferred_signals():
        draft = stage_file(path, new)
        try:
            draft.commit(old)
        finally:
            draft.discard()


def write_file(path: Path, content: bytes, *, private: bool = False) -> None:
    """Create a file and its folders, or replace its content as `replace_file` does.

    No error leaves half a file. A new file that is `private` can be read by its owner alone.
    """
    target = path.resolve()
    if target.exists():
        replace_file(target, target.read_bytes(), content)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(_draft_name())
    with deferred_signals():
        try:
            draft.touch(0o600 if private else 0o666, exist_ok=False)
            with draft.open("wb", buffering=0) as file:
                _write_whole(file, content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def stage_file(path: Path, content: bytes, *, name: str | None = None) -> Draft:
    """Write a draft of an existing file, in the same directory, and leave the file as it is.

    The caller then calls `commit` or `discard`. A caller that keeps a journal chooses the draft's
    `name`, which must be unused. A symbolic link stays a link: the target is the file it leads to.
    """
    target = path.resolve(strict=True)
    draft = target.with_name(name or _draft_name())
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        try:
            file.write(content)
            file.flush()
            can_rename = target.stat().st_nlink == 1 and _copy_metadata(target, file.fileno())
            os.fsync(file.fileno())
        except BaseException:
            draft.unlink()
            raise
    return Draft(target, draft, in_place=not can_rename)


@contextmanager
def deferred_signals() -> Iterator[None]:
    """Hold back the signals that end a process, such as Ctrl-C's, until the block is over.

    Python lets only the main thread handle signals, so in another thread this does nothing.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    numbers = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
    handlers = {
        number: signal.signal(number, lambda number, frame: received.append(number))
        for number in numbers
        if signal.getsignal(number) is not None  # A handler set from C cannot be put back.
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in received:
            signal.raise_signal(number)


def _draft_name() -> str:
    return DRAFT_PREFIX + os.urandom(8).hex()


def _copy_metadata(source: Path, draft: int) -> bool:
    """Give an open draft the owner, mode and extended attributes of `source`, if all can be given.

    Linux keeps an ACL as an extended attribute. On other systems Python can read neither.
    """
    if sys.platform != "linux":
        return False
    try:
        status, names = source.stat(), os.listxattr(source)
        os.fchown(draft, status.st_uid, status.st_gid)
        for name in set(os.listxattr(draft)).difference(names):  # A directory's default ACL.
            os.removexattr(draft, name)
        for name in names:
            os.setxattr(draft, name, os.getxattr(source, name))
        os.fchmod(draft, stat.S_IMODE(status.st_mode))
    except OSError:
        return False
    return True


def _overwrite(target: Path, old: bytes, new: bytes) -> None:
    """Write into the file itself, and put the old content back if that fails."""
    mode = target.stat().st_mode
    with target.open("r+b", buffering=0) as file:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # Some network file systems have no locks.
                fcntl.flock(file, fcntl.LOCK_EX)
        _require(file, old)
        try:
            _write_whole(file, new)
        except OSError:
            _write_whole(file, old)
            raise
    if target.stat().st_mode != mode:  # A write clears the set-user-ID bit.
        with suppress(PermissionError):
            target.chmod(stat.S_IMODE(mode))


def _write_whole(file: FileIO, content: bytes) -> None:
    file.seek(0)
    written = 0
    while written < len(content):
        written += file.write(content[written:])
    file.truncate()
    os.fsync(file.fileno())


def _require(file: FileIO, expected: bytes) -> None:
    if file.readall() != expected:
        raise FileChangedError("changed by another program meanwhile, so not written")
