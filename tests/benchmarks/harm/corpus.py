"""A folder of projects and of collections of documents, as its `corpus.toml` describes them."""

import shutil
import tempfile
import tomllib
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import attrs

from plainhook import rewrite

MAX_BYTES = 2**20
DEPENDENCY_FOLDERS = {".git", ".venv", "node_modules"}


@attrs.frozen
class Project:
    """Source code with a shell command that runs its tests."""

    folder: Path
    version: str
    language: str
    test: str
    environment: dict[str, str]


@attrs.frozen
class Collection:
    """The documents of one repository."""

    folder: Path
    version: str
    model_written: bool = False


def load(corpus):
    """The projects and the collections. Raises `ValueError` for a manifest that does not fit."""
    file = corpus.resolve() / "corpus.toml"
    try:
        manifest = tomllib.loads(file.read_text("utf-8-sig"))
        environment = manifest.get("environment", {})
        projects = [
            Project(file.parent / "projects" / name, environment=environment, **entry)
            for name, entry in manifest.get("projects", {}).items()
        ]
        collections = [
            Collection(file.parent / "documents" / name, **entry)
            for name, entry in manifest.get("documents", {}).items()
        ]
    except (OSError, TypeError, tomllib.TOMLDecodeError) as error:
        raise ValueError(f"{file}: {error}") from None
    for member in (*projects, *collections):
        if not member.folder.is_dir():
            raise ValueError(f"{file}: there is no folder {member.folder}")
    return projects, collections


def texts(folder):
    """The UTF-8 files below a folder, by their relative names."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if DEPENDENCY_FOLDERS.intersection(name.parts) or path.is_symlink() or not path.is_file():
            continue
        if path.stat().st_size <= MAX_BYTES and b"\0" not in (data := path.read_bytes()):
            with suppress(UnicodeDecodeError):
                found[name] = data.decode()
    return found


@contextmanager
def copy_of(folder):
    with tempfile.TemporaryDirectory() as scratch:
        yield shutil.copytree(folder, Path(scratch, folder.name), symlinks=True)


@cache
def is_rewritable(character):
    return rewrite(character) != character


def rewritable(text):
    """The characters of a text that the default tables would replace."""
    return [c for c in text if not c.isascii() and is_rewritable(c)] if not text.isascii() else []
