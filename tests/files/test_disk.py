import errno
import os
import signal
import struct
import subprocess
import sys

import pytest

from plainhook.files import FileChangedError, replace_file, stage_file

ACCESS_ACL, DEFAULT_ACL = "system.posix_acl_access", "system.posix_acl_default"
NOBODY = 0xFFFFFFFF
# user::rw- user:1234:rw- group::r-- mask::rw- other::---, as the kernel stores it.
ENTRIES = [(1, 6, NOBODY), (2, 6, 1234), (4, 4, NOBODY), (16, 6, NOBODY), (32, 0, NOBODY)]
ACL = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in ENTRIES)


@pytest.fixture(params=["one name", "two names"])
def file(request, tmp_path):
    (tmp_path / "folder").mkdir()
    path = tmp_path / "folder" / "file"
    path.write_bytes(b"the old content")
    if request.param == "two names":
        (tmp_path / "link").hardlink_to(path)
    return path


def metadata(path):
    status = path.stat()
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return status.st_mode, status.st_uid, status.st_gid, status.st_nlink, attributes


def is_alone(path):
    return list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("new", [b"", b"short", b"longer than the old content"])
def test_only_the_content_changes(file, new):
    if os.geteuid() == 0:
        os.chown(file, 4321, 4321)
    os.setxattr(file, "user.origin", b"somewhere")
    os.setxattr(file, ACCESS_ACL, ACL)
    file.chmod(file.stat().st_mode | 0o4100)
    before = metadata(file)
    replace_file(file, b"the old content", new)
    assert (file.read_bytes(), metadata(file)) == (new, before)
    assert is_alone(file)


def test_a_directorys_default_acl_is_not_gained(file):
    os.setxattr(file.parent, DEFAULT_ACL, ACL)
    before = metadata(file)
    replace_file(file, b"the old content", b"new")
    assert metadata(file) == before


def test_an_owner_that_cannot_be_given_is_kept_by_writing_in_place(file, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "fchown", refuse)
    inode = file.stat().st_ino
    replace_file(file, b"the old content", b"new")
    assert (file.read_bytes(), file.stat().st_ino) == (b"new", inode)


def test_a_symbolic_link_stays_a_link(file, tmp_path):
    (link := tmp_path / "symbolic").symlink_to(file)
    replace_file(link, b"the old content", b"new")
    assert link.is_symlink() and file.read_bytes() == b"new"


def test_another_programs_change_is_not_overwritten(file):
    with pytest.raises(FileChangedError):
        replace_file(file, b"what was read earlier", b"new")
    assert file.read_bytes() == b"the old content" and is_alone(file)


def test_a_read_only_file_is_refused(file):
    file.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        replace_file(file, b"the old content", b"new")


def test_staging_changes_nothing_until_the_commit(file):
    draft = stage_file(file, b"new", name="chosen.tmp")
    assert (file.read_bytes(), draft.path) == (b"the old content", file.with_name("chosen.tmp"))
    draft.commit(b"the old content")
    assert file.read_bytes() == b"new" and is_alone(file)


def test_a_full_disk_leaves_the_old_content(file, monkeypatch):
    failing_call, calls = file.stat().st_nlink, []  # The draft's, or the write in place.

    def fsync(descriptor):
        calls.append(descriptor)
        if len(calls) == failing_call:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        replace_file(file, b"the old content", b"new")
    assert file.read_bytes() == b"the old content" and is_alone(file)


INTERRUPTED = """
import os, pathlib, sys
from plainhook.files import replace_file
os.fsync = lambda descriptor: os.kill(os.getpid(), int(sys.argv[2]))
replace_file(pathlib.Path(sys.argv[1]), b"the old content", b"new")
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_ends_the_process_once_the_file_is_whole(file, number):
    done = subprocess.run(
        [sys.executable, "-c", INTERRUPTED, file, str(number.value)],
        capture_output=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # Under nohup it is ignored.
    )
    assert done.returncode == -number
    assert file.read_bytes() == b"new" and is_alone(file)
