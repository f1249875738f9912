"""Takes a call's files through permission and the engine, a batch at a time."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any

import attrs

from plainhook import Context, Refused, ToolCall
from plainhook_ast import worktree
from plainhook_ast.discovery import Discovery, Listing
from plainhook_ast.display import counted
from plainhook_ast.engine import Engine, Found, Match, too_dense
from plainhook_ast.errors import AstError
from plainhook_ast.languages import checked_language, extensions_of, is_script_in
from plainhook_ast.lookalikes import AsciiSource
from plainhook_ast.pattern import Pattern, hint
from plainhook_ast.worktree import SourceFile

# Small batches first, so that a search for something common stops early.
_FIRST_BATCH_BYTES, _MAX_BATCH_BYTES = 128 * 1024, 4 * 1024 * 1024
_MAX_ARGUMENT_CHARACTERS = 16 * 1024  # A command line on Windows holds 32 Ki.

Hit = tuple[SourceFile, dict[Pattern, list[Match]]]


@attrs.define
class Scan:
    """One call's pass over its scope. Use `Scan.of`."""

    engine: Engine
    language: str
    patterns: list[Pattern]
    listing: Listing
    _named: list[str]
    _context: Context
    _call: ToolCall
    _clock: asyncio.Timeout
    _skipped: dict[str, AstError] = attrs.field(factory=dict)
    _denied: int = 0

    @staticmethod
    @asynccontextmanager
    async def of(
        context: Context, call: ToolCall, wanted: Sequence[Mapping[str, Any]], seconds: float
    ) -> AsyncIterator["Scan"]:
        """Check the arguments and list the files. The block has `seconds` to finish.

        Each of `wanted` has a `pattern`, and may have constraints.
        """
        given, options, root = call.arguments, context.options, context.root
        language = checked_language(given["language"])
        scopes = [worktree.real_name(root, path) for path in given["paths"]]
        include, exclude = given.get("include", ()), given.get("exclude", ())
        ignoring = options.respect_gitignore and not (options.allow_ignored_files and include)
        discovery = Discovery(root, language, include, exclude, ignoring)
        await context.ask(call, "read", given["paths"])
        try:
            async with asyncio.timeout(seconds) as clock:
                engine = await Engine.checked(root)
                parsed = [await Pattern.parsed(engine, language, each) for each in wanted]
                listing = await asyncio.to_thread(discovery.listing, scopes)
                yield Scan(engine, language, parsed, listing, scopes, context, call, clock)
        except TimeoutError:
            reason = f"it took more than {seconds:g} s; narrow `paths` or `include`"
            raise AstError("ENGINE_TIMEOUT", reason) from None

    @property
    def warnings(self) -> list[str]:
        """A sentence for each file or folder that was not searched."""
        denied = f"read permission was denied for {counted(self._denied, 'file')}, not searched"
        skipped = [f"skipped: {error.reason}" for _, error in sorted(self._skipped.items())]
        return [*([denied] if self._denied else []), *self.listing.warnings, *skipped]

    @property
    def summary(self) -> dict[str, object]:
        """The `discovery` entry of a result's metadata."""
        return {"eligibleFiles": len(self.listing.sizes), "truncated": self.listing.truncated}

    @property
    def hint(self) -> str:
        """Advice for a call that matched nothing."""
        if self.listing.sizes:
            return hint(self.language)
        extensions = " ".join(extensions_of(self.language))
        return f"No {self.language} file ({extensions}) is in scope. Check the paths and globs."

    def require_named_files(self) -> None:
        """Raise if a file that the caller asked for by name was skipped."""
        for name in self._named:
            if name in self._skipped:
                raise self._skipped[name]

    async def hits(self, limit: int) -> AsyncGenerator[Hit]:
        """The files that match, in order, each with at most `limit` matches of each pattern."""
        running: deque[asyncio.Task[list[Hit]]] = deque()
        try:
            for batch in self._batches():
                names = await self._readable(batch)
                running.append(asyncio.create_task(self._search(names, limit)))
                if len(running) > 1:  # The next batch runs meanwhile, so that no core waits.
                    for hit in await running.popleft():
                        yield hit
            for hit in await running.popleft() if running else ():
                yield hit
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    def _batches(self) -> Iterator[list[str]]:
        batch: list[str] = []
        room, weight, length = _FIRST_BATCH_BYTES, 0, 0
        for name, size in self.listing.sizes.items():
            batch.append(name)
            weight, length = weight + size, length + len(name) + 3
            if weight > room or length > _MAX_ARGUMENT_CHARACTERS:
                yield batch
                batch, room, weight, length = [], min(room * 2, _MAX_BATCH_BYTES), 0, 0
        if batch:
            yield batch

    async def _readable(self, names: list[str]) -> list[str]:
        """The files that may be read. Asking comes first, so a denied file is never opened."""
        deadline, now = self._clock.when(), asyncio.get_running_loop().time
        assert deadline is not None
        left = deadline - now()
        self._clock.reschedule(None)  # The user may take their time.
        if not await self._may_read(names):
            allowed = [name for name in names if len(names) > 1 and await self._may_read([name])]
            self._denied += len(names) - len(allowed)
            names = allowed
        self._clock.reschedule(now() + left)
        return names

    async def _may_read(self, names: list[str]) -> bool:
        if unasked := [name for name in names if name not in self._named]:
            try:
                await self._context.ask(self._call, "read", unasked)
            except Refused:
                return False
        return True

    async def _search(self, names: list[str], limit: int) -> list[Hit]:
        sources = await asyncio.to_thread(self._read, names)
        hits: dict[str, Hit] = {source.name: (source, {}) for source in sources}
        for pattern in self.patterns:
            for name, matches in (await self._find(pattern, sources, limit)).items():
                if matches:
                    hits[name][1][pattern] = matches
        return [hit for hit in hits.values() if hit[1]]

    async def _find(self, pattern: Pattern, sources: list[SourceFile], limit: int) -> Found:
        likely = [source for source in sources if pattern.could_match(source.data)]
        found = await self.engine.find(pattern.query, likely, limit)
        self._skipped |= {s.name: too_dense(s, "search") for s in likely if s.name not in found}
        if pattern.for_generators:
            query, variable = pattern.for_generators
            with_for = [each for each in likely if each.name in found and b"for " in each.data]
            for name, matches in (await self.engine.find_in_memory(query, with_for, limit)).items():
                for match in matches:  # The capture takes in the call's brackets.
                    start, end = match.captures[variable]
                    match.captures[variable] = start + 1, end - 1
                found[name] = sorted(found[name] + matches, key=Match.position)[:limit]
        if self._context.read_view():
            views = await asyncio.to_thread(self._views, pattern, sources)
            shown = [view.shown for view in views.values()]
            seen = await self.engine.find_in_memory(pattern.query, shown, limit)
            for name, matches in seen.items():
                found[name] = views[name].merged(found.get(name, []), matches)[:limit]
        return found

    def _views(self, pattern: Pattern, sources: list[SourceFile]) -> dict[str, AsciiSource]:
        views = (AsciiSource.of(self._context, source, pattern.text) for source in sources)
        return {v.shown.name: v for v in views if v and pattern.could_match(v.shown.data)}

    def _read(self, names: list[str]) -> list[SourceFile]:
        sources = []
        for name in names:
            needs_shebang = "." not in name.rpartition("/")[2] and name not in self._named
            try:
                source = worktree.read(self.engine.root, name)
            except AstError as error:
                if not needs_shebang:
                    self._skipped[name] = error
                continue
            if not needs_shebang or is_script_in(self.language, source.data):
                sources.append(source)
        return sources
