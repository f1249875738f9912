"""What git knows of a project's files. Without git, or outside a repository, it knows nothing."""

import re
from pathlib import Path

from plainhook_suite._shared.queries import git_output

_HUNK = re.compile(r"^@@ -\S+ \+(?P<start>\d+)(?:,(?P<count>\d+))? @@", re.MULTILINE)


def unignored_files(folder: Path) -> list[str]:
    """The tracked and untracked files under `folder`. A nested repository is one entry."""
    listing = _git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return listing.split("\0")[:-1]


def changed_lines(root: Path, file: str) -> list[range]:
    """Where a file differs from the last commit. Empty if that is unknown, as for a new file."""
    diff = _git(root, "diff-index", "--unified=0", "HEAD", "--", file)
    hunks = [(int(hunk["start"]), int(hunk["count"] or 1)) for hunk in _HUNK.finditer(diff)]
    return [range(start, start + max(count, 1)) for start, count in hunks]


def _git(folder: Path, *arguments: str) -> str:
    return git_output(["--literal-pathspecs", *arguments], folder) or ""
