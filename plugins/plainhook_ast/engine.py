"""Runs ast-grep: the `ast-grep-cli` package's own executable, and `parser_process.py` beside it."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from importlib import metadata
from itertools import pairwise
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any, Self

import attrs

from plainhook import needs_extra
from plainhook_ast.errors import AstError
from plainhook_ast.languages import EXTENSIONS, grammar_of
from plainhook_ast.worktree import SourceFile

VERSION = "0.51.3"
_MAX_RECORD_BYTES = 8 * 1024 * 1024
_LONG_LINE = 300

Span = tuple[int, int]


@attrs.frozen
class Match:
    """A piece of code that fits a pattern, in byte offsets. A `$$$` capture spans its nodes."""

    start: int
    end: int
    captures: dict[str, Span]
    lookalike: bool = False
    """The code fits the pattern only once it has been rewritten to ASCII."""

    def position(self) -> tuple[int, int]:
        """A sort key: by start, with an outer match before those inside it."""
        return self.start, -self.end


Found = dict[str, list[Match]]
"""The matches in each file, by its name."""


@attrs.frozen
class Query:
    """A pattern as ast-grep takes it. `selector` is the kind of node to pick out of it."""

    language: str
    pattern: str
    selector: str | None = None
    constraints: str = ""
    """More of an ast-grep rule, as JSON."""

    @property
    def arguments(self) -> list[str]:
        """The command line that makes the executable run this query."""
        # Without `--config`, any sgconfig.yml in the project or above it would be loaded.
        given = {"config": os.devnull, "lang": self.language, "pattern": self.pattern}
        given |= {"selector": self.selector} if self.selector else {}
        return ["run", *(f"--{flag}={value}" for flag, value in given.items())]


@attrs.frozen
class Outline:
    """A file's syntax errors, strings and comments, which a rewrite must take care over."""

    has_errors: bool
    strings: list[Span]
    """The string literals that span lines."""
    contents: list[str]
    """The text of those, and of YAML's blocks."""
    comments: list[Span]
    """The comments that run to the end of their line, in order."""


@attrs.frozen
class Engine:
    """Runs queries in the project `root`. Build it with `Engine.checked`."""

    executable: Path
    root: Path
    _parser_lock: asyncio.Lock = attrs.field(factory=asyncio.Lock)
    """Trees are large, so only one process makes them at a time."""

    @classmethod
    async def checked(cls, root: Path) -> Self:
        """The installed engine. Raises `AstError` unless its version is `VERSION`."""
        with needs_extra("ast"):
            files = metadata.files("ast-grep-cli") or ()
        found = [file.locate() for file in files if file.name in ("ast-grep", "ast-grep.exe")]
        engine = cls(Path(found[0]), root) if found else None
        version = (await engine._run_cli("--version"))[1].strip() if engine else "nothing"
        if engine is None or version != f"ast-grep {VERSION}":
            raise AstError(
                "ENGINE_OUTPUT_INVALID",
                f"ast-grep {VERSION} is needed, but {version:.80} is installed; "
                "reinstall plainhook with its ast extra",
            )
        return engine

    async def describe(self, query: Query) -> tuple[bool, str]:
        """Whether ast-grep accepts a pattern, with the pattern's tree or else the reason."""
        status, output = await self._run_cli(*query.arguments, "--debug-query=pattern", "--stdin")
        return status in (0, 1), output

    async def find(self, query: Query, sources: Sequence[SourceFile], limit: int) -> Found:
        """The first `limit` matches in each file, outer ones before those inside them.

        A file that is `too_dense` to search has no entry.
        """
        plain = {source.name: source for source in sources if _suits_cli(query, source)}
        found: Found = {name: [] for name in plain}
        if plain:  # Given no file, it would search the whole directory.
            argv = [str(self.executable), *query.arguments, "--json=stream", "--", *plain]
            async with self._records(argv) as records:
                async for record in records:
                    source = plain[record["file"]]
                    if len(found[source.name]) < limit:
                        found[source.name].append(_match(record, source))
        others = [source for source in sources if source.name not in plain]
        return found | await self.find_in_memory(query, others, limit)

    async def find_in_memory(
        self, query: Query, sources: Sequence[SourceFile], limit: int
    ) -> Found:
        """As `find`, but search the sources' bytes and not the files. This is slower."""
        jobs = [attrs.asdict(query) | _job(query.language, s) | {"limit": limit} for s in sources]
        answers = zip(sources, await self._run_parser("find", jobs), strict=True)
        return {s.name: [Match(*m) for m in found] for s, found in answers if found is not None}

    async def outline(self, language: str, sources: Sequence[SourceFile]) -> list[Outline]:
        """Each source's `Outline`. Raises `AstError` for one that is too large to parse."""
        answers = await self._run_parser("outline", [_job(language, each) for each in sources])
        if None in answers:
            raise too_dense(sources[answers.index(None)], "rewrite; exclude it")
        return [Outline(**answer) for answer in answers]

    async def constraint_error(self, query: Query) -> str:
        """ast-grep's complaint about a query's constraints, or "" if they are valid."""
        return str((await self._run_parser("constraint_error", [attrs.asdict(query)]))[0])

    async def fit(
        self, language: str, files: Sequence[tuple[SourceFile, Sequence[tuple[Span, str]]]]
    ) -> list[list[tuple[str, str]]]:
        """For each file's spans and marked replacements, the `(text, fault)` of `Fitting`."""
        jobs = []
        for source, edits in files:
            edges = [0, *(edge for span, _ in edits for edge in span), len(source.data)]
            texts = [source.text(*span) for span in pairwise(edges)]
            job = {"gaps": texts[::2], "olds": texts[1::2], "news": [new for _, new in edits]}
            jobs.append({"language": grammar_of(language, source.name), **job})
        return await self._run_parser("fit", jobs)

    async def _run_parser(self, task: str, jobs: list[dict[str, Any]]) -> list[Any]:
        if not jobs:
            return []
        flags = ["-P", "-E"] if sys.flags.ignore_environment else ["-P"]
        argv = [sys.executable, *flags, str(Path(__file__).with_name("parser_process.py")), task]
        async with self._parser_lock, self._records(argv, json.dumps(jobs).encode()) as records:
            answers = [record async for record in records]
        if len(answers) != len(jobs):
            raise AstError("ENGINE_OUTPUT_INVALID", "the parser ended without an answer")
        return answers

    async def _run_cli(self, *arguments: str) -> tuple[int, str]:
        async with self._running([self.executable, *arguments], DEVNULL) as process:
            output = b"".join(await process.communicate())
            return await process.wait(), output.decode(errors="replace")

    @asynccontextmanager
    async def _records(
        self, argv: Sequence[str | Path], given: bytes = b""
    ) -> AsyncIterator[AsyncIterator[Any]]:
        """Run a program and yield its JSON lines. Any other output is an error, not "no match"."""
        async with self._running(argv, PIPE) as process:
            assert process.stdin and process.stdout and process.stderr
            process.stdin.write(given)
            process.stdin.close()
            errors = asyncio.create_task(process.stderr.read())
            try:
                yield (json.loads(line) async for line in process.stdout)
                output = (await errors).decode(errors="replace").strip()
            except (ValueError, LookupError, TypeError) as error:
                reason = f"ast-grep's output cannot be read: {error!r:.200}"
                raise AstError("ENGINE_OUTPUT_INVALID", reason) from None
            finally:
                errors.cancel()
            # 1 means no match, unless a message comes with it.
            if (status := await process.wait()) and (status != 1 or output):
                reason = f"ast-grep failed ({status}): {output[-300:]}"
                raise AstError("ENGINE_OUTPUT_INVALID", reason)

    @asynccontextmanager
    async def _running(
        self, argv: Sequence[str | Path], stdin: int
    ) -> AsyncIterator[asyncio.subprocess.Process]:
        try:
            process = await asyncio.create_subprocess_exec(
                *argv, stdin=stdin, stdout=PIPE, stderr=PIPE, cwd=self.root, limit=_MAX_RECORD_BYTES
            )
        except OSError as error:
            raise AstError("ENGINE_OUTPUT_INVALID", f"ast-grep cannot be run: {error}") from None
        try:
            yield process
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    process.kill()
            assert process.stdout
            await process.stdout.read()  # `wait` never returns while the pipe is full.
            await process.wait()


def too_dense(source: SourceFile, purpose: str) -> AstError:
    """The error for minified code that is too large for a `purpose`, such as "search"."""
    return AstError("LIMIT_EXCEEDED", f"{source.name} is minified, and too large to {purpose}")


def _job(language: str, source: SourceFile) -> dict[str, Any]:
    return {"language": grammar_of(language, source.name), "text": source.data.decode()}


def _suits_cli(query: Query, source: SourceFile) -> bool:
    """Whether the executable can search a file. It needs a known extension and no constraints."""
    is_its_own = Path(source.name).suffix in EXTENSIONS[query.language]
    return is_its_own and not query.constraints and not _overloads_cli(source)


def _overloads_cli(source: SourceFile) -> bool:
    """Whether the executable would skip a file in silence, or run out of memory on it.

    It holds all of a file's matches at once, each with a copy of its whole line: gigabytes, for a
    minified file. It also passes over very large files.
    """
    if len(source.data) > 2**20:
        return True
    copied = start = 0
    while start + _LONG_LINE < len(source.data):  # It hops over short lines, several at a time.
        if not (end := source.data.rfind(b"\n", start, start + _LONG_LINE) + 1):
            end = source.line_end(start)
            copied += (end - start) ** 2
        start = end
    return copied > 2**26


def _match(record: dict[str, Any], source: SourceFile) -> Match:
    def span(first: dict[str, Any], last: dict[str, Any]) -> Span:
        return first["range"]["byteOffset"]["start"], last["range"]["byteOffset"]["end"]

    start, end = span(record, record)
    if source.text(start, end) != record["text"]:
        raise AstError("STALE_PLAN", f"{source.name} changed while it was searched; try again")
    variables = record.get("metaVariables", {"single": {}, "multi": {}})
    nodes = {name: [node] for name, node in variables["single"].items()} | variables["multi"]
    return Match(start, end, {name: span(n[0], n[-1]) for name, n in nodes.items() if n})
