"""The file that a tool call names, as far as plainhook will examine it."""

import errno
import os
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

import attrs

from plainhook import AgentHost, BeforeTool, Context, FileChange, Note, Replacement, Surface
from plainhook_ascii._text_files import MOST_BYTES, TOO_LARGE, Unexamined, decode, read

_MOST_PENDING = 32
_SAMPLE = 10_000

_Pending = tuple[tuple[str, str, Path], str, Callable[[str], str]]
_pending: WeakKeyDictionary[AgentHost, deque[_Pending]] = WeakKeyDictionary()


@attrs.frozen
class File:
    """A file's `text`: None if it is not there, or if there is a reason to leave it alone."""

    path: Path
    text: str | None = None
    unexamined: str = ""


def guarded(context: Context) -> bool:
    """Whether any guard is on. With none, every payload and result is substituted."""
    return any(context.options_of(name) is not None for name in ("restore", "preserve", "syntax"))


def rewritable(context: Context, text: str, surface: Surface) -> bool:
    """Whether a rewrite would change the text. The first lines of a long one mostly tell."""
    head = text[: max(text.find("\n", _SAMPLE), 0)]
    return any(context.rewrite(part, surface) != part for part in (head, text) if part)


def resolve(context: Context, name: str) -> Path:
    return Path.home() / name[2:] if name.startswith("~/") else _joined(context.root, name)


def within(root: Path, path: Path) -> Path:
    """A path less the folders above its project, whose names say nothing about the file."""
    return path.relative_to(root) if path.is_relative_to(root) else path


@lru_cache(maxsize=16)  # Each plugin asks for the same path, and pathlib is slow to build one.
def _joined(root: Path, name: str) -> Path:
    return root / name


def examine(context: Context, name: object) -> File:
    """Read the file behind a tool's `path`, which may be anything the model sent."""
    path = resolve(context, name if isinstance(name, str) else "")
    if not name or not isinstance(name, str) or not context.agent_host.local_files:
        return File(path)
    try:
        return File(path, decode(read(path)))
    except Unexamined as error:
        return File(path, unexamined=str(error))
    except ValueError:
        return File(path, unexamined="not a valid path")
    except (FileNotFoundError, NotADirectoryError):
        return File(path)
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            return File(path)
        return File(path, unexamined=error.strerror or "not readable")


def is_unexamined(context: Context, path: Path) -> bool:
    """Whether a path is a file that is there, but whose text is out of reach."""
    is_folder = os.path.isdir(path)  # noqa: PTH112 (pathlib's own raises on a bad name)
    return not is_folder and bool(examine(context, os.fspath(path)).unexamined)


def allowed(
    context: Context, event: BeforeTool, file: File, change: FileChange
) -> list[Replacement]:
    """The replacements that may be made in a change: none in a file that is not examined."""
    reason = file.unexamined
    if len(change.after.encode(errors="surrogatepass")) > MOST_BYTES:
        reason = reason or TOO_LARGE
    if reason and guarded(context):
        event.notes.append(Note(str(file.path), "unexamined", reason=reason))
        return []
    return context.review(change).replacements


def expect(context: Context, event: BeforeTool, change: Callable[[str], str]) -> None:
    """Remember what a call will do to its file, for the other calls of the same message."""
    if isinstance(name := event.input.get("path"), str):
        calls = _pending.setdefault(context.agent_host, deque(maxlen=_MOST_PENDING))
        calls.append(
            ((event.session_id, event.message_id, resolve(context, name)), event.id, change)
        )


def expected(context: Context, event: BeforeTool, file: File) -> str:
    """A file's text once the earlier calls of this message have run.

    An agent host fires their before hooks all at once, and one edit may build on another.
    """
    text = file.text or ""
    for place, call, change in tuple(_pending.get(context.agent_host, ())):
        if place == (event.session_id, event.message_id, file.path) and call != event.id:
            text = change(text)
    return text
